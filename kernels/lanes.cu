// Kernels that need a whole lane at once, as in rust/cpu/src/lanes.rs and search.rs. A block takes a lane. No element
// is written before the last barrier or by another thread than reads it, so the output may coincide with an input.
//
// A long lane is split among blocks, which cannot wait for each other. The kernel is then launched once for each fold
// of its task, and once more to write. Each launch goes through the task from its start, with the earlier folds'
// results from the shares that their launches left.
#include "formulas.cuh"
#include "rescue.cuh"
#include "runs.cuh"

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
    i64 splits;
    // The number of the fold that this launch does. If that is `folds`, it writes.
    i64 round, folds;
    // Sixteen bytes for each lane, fold and split.
    Vector<u64>* shares;
    // x again, lane after lane, for `search_runs`.
    Runs runs;
};

template <class T> struct Lane {
    const LaneArguments& arguments;
    i64 number, split;
    Array<i64, 3> starts;
    mutable int folds_done;

    bool writes() const { return arguments.round == arguments.folds; }

    // Visits this thread's elements, with their places in the lane and their offsets.
    template <class Visit> void for_each(Visit visit) const {
#pragma unroll 1
        for (i64 at = split * blockDim.x + threadIdx.x; at < arguments.lane.count; at += arguments.splits * blockDim.x) {
            const auto offsets = arguments.lane.offsets(at);
            const T x = load<T>(arguments.x, starts[0] + offsets[0]);
            visit(at, x, load<T>(arguments.gradient, starts[1] + offsets[1]), starts[2] + offsets[2]);
        }
    }

    // Combines what `own` gives each thread of the lane. Before its round is over, the result is of no use.
    template <class V, class Own, class Combine> V fold(V identity, Own own, Combine combine) const {
        const int turn = folds_done++, splits = arguments.splits;
        if (splits > 1 && turn > arguments.round) return identity;
        Vector<u64>* shares = arguments.shares + (number * arguments.folds + turn) * splits;
        V value = identity;
        if (splits == 1 || turn == arguments.round) {
            value = own();
        } else {
#pragma unroll 1
            for (int i = threadIdx.x; i < splits; i += blockDim.x) value = combine(value, bits_as<V>(shares[i]));
        }
        value = fold_neighbours(value, combine, blockDim.x);
        if (turn == arguments.round && threadIdx.x == 0) *reinterpret_cast<V*>(shares + split) = value;
        return value;
    }

    template <class V, class Term, class Combine> V fold_terms(V identity, Term term, Combine combine) const {
        const auto own = [&] {
            V total = identity;
            for_each([&](i64, T x, T gradient, i64) { total = combine(total, V(term(x, gradient))); });
            return total;
        };
        return fold(identity, own, combine);
    }

    template <class Summand> double wide_sum(Summand term) const {
        return fold_terms(0.0, term, [](double a, double b) { return a + b; });
    }

    template <class Summand> T sum(Summand term) const { return wide_sum(term); }

    template <class Summand> double mean(Summand term) const { return wide_sum(term) / arguments.lane.count; }

    // A fold, since another block may be writing there in the last round.
    double first() const {
        const bool has_it = split == 0 && threadIdx.x == 0 && arguments.lane.count > 0;
        const auto own = [&] { return has_it ? double(load<T>(arguments.x, starts[0])) : 0; };
        return fold(0.0, own, [](double a, double b) { return a + b; });
    }

    template <class Formula> void write(Formula formula) const {
        if (writes()) for_each([&](i64, T x, T gradient, i64 to) { store(arguments.output, to, formula(x, gradient)); });
    }
};

template <class T> inline void softmax(const Lane<T>& lane, bool is_gradient) {
    const T largest = lane.fold_terms(rust::lowest<T>(), [](T x, T) { return x; }, [](T a, T b) { return rust::larger(a, b); });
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
    const double first = lane.first();
    const double peak = lane.fold_terms(0.0, [](T x, T) { return rust::abs(x); }, [](double a, double b) { return rust::max(a, b); });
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

inline bool is_by_magnitude(LaneTask task) { return task == LARGEST_MAGNITUDE || task == SMALLEST_MAGNITUDE; }

template <class T> inline Candidate<T> own_best(const Lane<T>& lane, LaneTask task) {
    Candidate<T> best = {-1, 0};
    lane.for_each([&](i64 at, T x, T, i64) {
        const bool is_out = (task == FIRST_MATCH || task == LAST_MATCH) && !comparison_holds(x, lane.arguments.params);
        best = better(task, best, Candidate<T>{is_out ? -1 : at, is_by_magnitude(task) ? rust::magnitude(x) : x});
    });
    return best;
}

// As `own_best`, for a task that seeks an extreme.
inline Candidate<float> own_best_of_runs(const Lane<float>& lane, LaneTask task) {
    const LaneArguments& arguments = lane.arguments;
    const u32 start = lane.number * arguments.lane.count, end = start + arguments.lane.count, step = blockDim.x * RUN;
    const u32 first = start + lane.split * RUNS_HELD * step + threadIdx.x * RUN;
    const float sign = task == SMALLEST || task == SMALLEST_MAGNITUDE ? -1 : 1;
    const bool by_magnitude = is_by_magnitude(task);
    float best = rust::lowest<float>();
    u32 best_index = first;
#pragma unroll 1
    for (u32 index = first; index < end; index += arguments.splits * RUNS_HELD * step) {
        const Held runs = arguments.runs.read(index, step, end);
#pragma unroll
        for (int i = 0; i < RUNS_HELD * RUN; i++) {
            const u32 at = index + i / RUN * step + i % RUN;
            const float x = runs[i / RUN][i % RUN], key = sign * (by_magnitude ? rust::abs(x) : x);
            if (at < end && !(key <= best) && best == best) best = key, best_index = at;
        }
    }
    return {first < end ? i64(best_index - start) : -1, sign * best};
}

template <class T, class Own> inline void search(const Lane<T>& lane, LaneTask task, Own own) {
    if (lane.writes() && lane.split > 0 && task != MARK_LARGEST) return;
    const auto combine = [=](Candidate<T> a, Candidate<T> b) { return better(task, a, b); };
    const Candidate<T> best = lane.fold(Candidate<T>{-1, 0}, [&] { return own(lane, task); }, combine);
    if (lane.writes() && task == MARK_LARGEST) {
        lane.for_each([&](i64 at, T, T, i64 to) { store(lane.arguments.output, to, T(at == best.place)); });
    } else if (lane.writes() && threadIdx.x == 0) {
        store(lane.arguments.output, lane.starts[2], best.place);
    }
}

template <class T, class Work> inline void for_each_lane(const LaneArguments& arguments, Work work) {
    for (i64 share = blockIdx.x; share < arguments.lanes.count * arguments.splits; share += gridDim.x) {
        const i64 number = share / arguments.splits;
        work(Lane<T>{arguments, number, share % arguments.splits, arguments.lanes.offsets(number), 0});
    }
}

template <class T> inline void lanes(const LaneArguments& arguments) {
    const LaneTask task = arguments.task;
    for_each_lane<T>(arguments, [=](const Lane<T>& lane) {
        if (task >= LARGEST) {
            search(lane, task, [](const Lane<T>& lane, LaneTask task) { return own_best(lane, task); });
        } else if constexpr (IS_REAL<T>) {
            if (task >= STANDARDISE) standardise(lane, task == STANDARDISE_GRADIENT);
            else softmax(lane, task == SOFTMAX_GRADIENT);
        }
    });
}

inline void search_in_runs(const LaneArguments& arguments) {
    for_each_lane<float>(arguments, [&](const Lane<float>& lane) {
        search(lane, arguments.task, [](const Lane<float>& lane, LaneTask task) { return own_best_of_runs(lane, task); });
    });
}

KERNEL(search_runs, LaneArguments, search_in_runs)
KERNEL(lanes_f32, LaneArguments, lanes<float>)
KERNEL(lanes_f64, LaneArguments, lanes<double>)
KERNEL(lanes_i64, LaneArguments, lanes<i64>)
KERNEL(lanes_u64, LaneArguments, lanes<u64>)
