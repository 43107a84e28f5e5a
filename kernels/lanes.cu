// Kernels that need a whole lane at once, as in rust/cpu/src/lanes.rs and search.rs. A block takes a lane. No element
// is written before the last barrier or by another thread than reads it, so the output may coincide with an input.
#include "formulas.cuh"
#include "rescue.cuh"

enum LaneTask : i64 {
    SOFTMAX, SOFTMAX_GRADIENT, STANDARDISE, STANDARDISE_GRADIENT,
    LARGEST, SMALLEST, LARGEST_MAGNITUDE, SMALLEST_MAGNITUDE, FIRST_MATCH, LAST_MATCH, MARK_LARGEST,
};

// The operands of both spaces are x, the gradient and the output.
struct LaneArguments {
    LaneTask task;
    Params params;
    Operand x, gradient, output;
    Space<3> lanes;
    Space<3> lane;
};

template <class T> struct Lane {
    const LaneArguments& arguments;
    Array<i64, 3> starts;

    // Visits this thread's elements, with their places in the lane and their offsets.
    template <class Visit> void for_each(Visit visit) const {
#pragma unroll 1
        for (i64 at = threadIdx.x; at < arguments.lane.count; at += blockDim.x) {
            const auto offsets = arguments.lane.offsets(at);
            const T x = load<T>(arguments.x, starts[0] + offsets[0]);
            visit(at, x, load<T>(arguments.gradient, starts[1] + offsets[1]), starts[2] + offsets[2]);
        }
    }

    template <class Summand> double wide_sum(Summand term) const {
        double total = 0;
        for_each([&](i64, T x, T gradient, i64) { total += term(x, gradient); });
        return sum_block(total);
    }

    template <class Summand> T sum(Summand term) const { return wide_sum(term); }

    template <class Summand> double mean(Summand term) const { return wide_sum(term) / arguments.lane.count; }

    template <class Formula> void write(Formula formula) const {
        for_each([&](i64, T x, T gradient, i64 to) { store(arguments.output, to, formula(x, gradient)); });
    }
};

template <class T> inline void softmax(const Lane<T>& lane, bool is_gradient) {
    T largest = rust::lowest<T>();
    lane.for_each([&](i64, T x, T, i64) { largest = rust::larger(largest, x); });
    largest = fold_block(largest, [](T a, T b) { return rust::larger(a, b); });
    const T total = lane.sum([=](T x, T) { return rust::exp(x - largest); });
    const auto share = [=](T x) { return rust::exp(x - largest) / total; };
    const T expected = is_gradient ? lane.sum([=](T x, T gradient) { return share(x) * gradient; }) : 0;
    lane.write([=](T x, T gradient) { return is_gradient ? share(x) * (gradient - expected) : share(x); });
}

// `standard` gives the standardised value of an element.
template <class T, class Standard>
inline void write_standardised(const Lane<T>& lane, bool is_gradient, T deviation, Standard standard) {
    if (!is_gradient) return lane.write([=](T x, T) { return standard(x); });
    const T shift = lane.mean([](T, T gradient) { return gradient; });
    const T tilt = lane.mean([=](T x, T gradient) { return standard(x) * gradient; });
    lane.write([=](T x, T gradient) { return deviation == 0 ? 0 : (gradient - shift - standard(x) * tilt) / deviation; });
}

// In DOUBLE, on the distances from the first value, at a scale where their squares are in range.
template <class T> inline void standardise_rescaled(const Lane<T>& lane, bool is_gradient) {
    const double first = lane.arguments.lane.count == 0 ? 0 : load<T>(lane.arguments.x, lane.starts[0]);
    double peak = 0;
    lane.for_each([&](i64, T x, T, i64) { peak = rust::max(peak, rust::abs(double(x))); });
    peak = fold_block(peak, [](double a, double b) { return rust::max(a, b); });
    const double scale = peak < 1e-100 ? MAGNIFIER : peak >= 1e100 ? 1 / MAGNIFIER : 1;
    const auto moved = [=](T x) { return x * scale - first * scale; };
    const double mean = lane.mean([=](T x, T) { return moved(x); });
    const double deviation = rust::sqrt(lane.mean([=](T x, T) { return (moved(x) - mean) * (moved(x) - mean); }));
    const auto standard = [=](T x) { return T(deviation == 0 ? 0 : (moved(x) - mean) / deviation); };
    write_standardised(lane, is_gradient, T(deviation / scale), standard);
}

// The first param is the share of the mean below which a deviation may be the mean's own rounding.
template <class T> inline void standardise(const Lane<T>& lane, bool is_gradient) {
    const T mean = lane.mean([](T x, T) { return x; });
    const T variance = lane.mean([=](T x, T) { return (x - mean) * (x - mean); }), deviation = rust::sqrt(variance);
    const bool is_in_range = rust::is_finite(variance) && variance >= T(least_safe_total<T>(1));
    if (is_in_range && deviation > T(lane.arguments.params[0]) * rust::abs(mean)) {
        write_standardised(lane, is_gradient, deviation, [=](T x) { return (x - mean) / deviation; });
    } else {
        standardise_rescaled(lane, is_gradient);
    }
}

// A place of -1 stands for none.
template <class T> struct Candidate {
    i64 place;
    T value;
};

template <class T> inline Candidate<T> better(LaneTask task, Candidate<T> a, Candidate<T> b) {
    if (a.place < 0 || b.place < 0) return a.place < 0 ? b : a;
    const Candidate<T> first = a.place < b.place ? a : b, second = a.place < b.place ? b : a;
    if (task == FIRST_MATCH || task == LAST_MATCH) return task == FIRST_MATCH ? first : second;
    const bool seeks_least = task == SMALLEST || task == SMALLEST_MAGNITUDE;
    const bool beats = seeks_least ? second.value < first.value : second.value > first.value;
    return !rust::is_unordered(first.value) && (beats || rust::is_unordered(second.value)) ? second : first;
}

template <class T> inline void search(const Lane<T>& lane, LaneTask task) {
    Candidate<T> best = {-1, 0};
    lane.for_each([&](i64 at, T x, T, i64) {
        const bool is_out = (task == FIRST_MATCH || task == LAST_MATCH) && !comparison_holds(x, lane.arguments.params);
        const bool by_magnitude = task == LARGEST_MAGNITUDE || task == SMALLEST_MAGNITUDE;
        best = better(task, best, Candidate<T>{is_out ? -1 : at, by_magnitude ? rust::magnitude(x) : x});
    });
    best = fold_block(best, [=](Candidate<T> a, Candidate<T> b) { return better(task, a, b); });
    if (task == MARK_LARGEST) {
        lane.for_each([&](i64 at, T, T, i64 to) { store(lane.arguments.output, to, T(at == best.place)); });
    } else if (threadIdx.x == 0) {
        store(lane.arguments.output, lane.starts[2], best.place);
    }
}

template <class T> inline void lanes(const LaneArguments& arguments) {
    const LaneTask task = arguments.task;
    for (i64 number = blockIdx.x; number < arguments.lanes.count; number += gridDim.x) {
        const Lane<T> lane = {arguments, arguments.lanes.offsets(number)};
        if (task >= LARGEST) {
            search(lane, task);
        } else if constexpr (IS_REAL<T>) {
            if (task >= STANDARDISE) standardise(lane, task == STANDARDISE_GRADIENT);
            else softmax(lane, task == SOFTMAX_GRADIENT);
        }
    }
}

KERNEL(lanes_f32, LaneArguments, lanes<float>)
KERNEL(lanes_f64, LaneArguments, lanes<double>)
KERNEL(lanes_i64, LaneArguments, lanes<i64>)
KERNEL(lanes_u64, LaneArguments, lanes<u64>)
