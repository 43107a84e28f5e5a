// Reductions along any axes: a formula, one of four folds, and a last step on the total.
#pragma once

#include "evaluate.cuh"
#include "rescue.cuh"

enum Fold : i64 { SUM, PRODUCT, MAX, MIN };

// A block works on `across` results at once, and on one of `splits` shares of their lanes. With more than one share,
// the output holds a total for each, `split_stride` apart, and a second launch folds those.
struct ReduceArguments {
    i64 formula;
    Fold fold;
    i64 finish;
    RescuePass rescue_pass;
    Term term;
    i64 is_rooted;
    double count;
    i64 across;
    i64 splits;
    i64 split_stride;
    Params params;
    Operand x, y, output, scales;
    Space<3> results;
    Space<2> lane;
};

template <class T> inline T identity_of(Fold fold) {
    return fold == SUM ? T(0) : fold == PRODUCT ? T(1) : fold == MAX ? rust::lowest<T>() : rust::highest<T>();
}

template <class T> inline T combine(Fold fold, T a, T b) {
    using namespace rust;
    return fold == SUM ? plus(a, b) : fold == PRODUCT ? times(a, b) : fold == MAX ? larger(a, b) : smaller(a, b);
}

// The formulas of the common norms, without a call.
template <class T> inline T map_simply(i64 formula, T x, T least_normal) {
    if (formula == norm_LASTING_SQUARE::NUMBER) return x * x + rust::only_if(least_normal, x != 0);
    return formula == arithmetic_SQUARE::NUMBER ? rust::times(x, x) : formula == COPY ? x : rust::magnitude(x);
}

// Folds the elements from `at` on, `step` apart, of the lane that starts at `starts`.
template <class T, class Total>
__forceinline__ Total fold_lane(const ReduceArguments& arguments, Array<i64, 3> starts, i64 at, i64 step) {
    const i64 formula = arguments.formula;
    const Fold fold = arguments.fold;
    const Space<2>& lane = arguments.lane;
    Total total = identity_of<Total>(fold);
    const bool is_simple = formula == COPY || formula == arithmetic_SQUARE::NUMBER || formula == arithmetic_ABS::NUMBER ||
                           formula == norm_LASTING_SQUARE::NUMBER;
    const T least_normal = convert<T>(arguments.params[0]);
    if (is_simple && lane.rank == 1 && arguments.x.first != nullptr && arguments.x.dtype == DTYPE_OF<T>) {
        // Loads that do not wait for each other fill the bus, and one wide addition for all of them spares cards
        // that are slow in DOUBLE.
        constexpr int BATCH = 8;
        for (; at + (BATCH - 1) * step < lane.count; at += BATCH * step) {
            T values[BATCH];
#pragma unroll
            for (int i = 0; i < BATCH; i++) {
                values[i] = element<T>(arguments.x.first, starts[0] + (at + i * step) * lane.strides[0][0]);
            }
            T part = identity_of<T>(fold);
#pragma unroll
            for (T value : values) part = combine(fold, part, map_simply(formula, value, least_normal));
            total = combine(fold, total, Total(part));
        }
    }
#pragma unroll 1
    for (; at < lane.count; at += step) {
        const auto offsets = lane.offsets(at);
        Values<T> values = {{load<T>(arguments.x, starts[0] + offsets[0]), load<T>(arguments.y, starts[1] + offsets[1])}};
        const T value = is_simple ? map_simply(formula, values[0], least_normal)
                                  : evaluate(formula, values, arguments.params)[0];
        total = combine(fold, total, Total(value));
    }
    return total;
}

// As `fold_lane`, for a sum that may be out of range.
template <class T> inline Scaled sum_with_care(const ReduceArguments& arguments, Array<i64, 3> starts, i64 at, i64 step) {
    const bool merges = arguments.rescue_pass == MERGE;
    Scaled sum = {0, 1};
    if (!merges) {
        const double quick = fold_lane<T, double>(arguments, starts, at, step);
        sum.scale = scale_for<T>(quick, arguments.count, arguments.is_rooted);
        if (sum.scale == 0) return {quick, 1};
    }
#pragma unroll 1
    for (; at < arguments.lane.count; at += step) {
        const auto offsets = arguments.lane.offsets(at);
        const double x = load<T>(arguments.x, starts[0] + offsets[0]), y = load<T>(arguments.y, starts[1] + offsets[1]);
        const Scaled next = merges ? Scaled{x, y} : Scaled{rescaled_term(arguments.term, x, y, sum.scale), sum.scale};
        sum = merged(arguments.term, sum, next);
    }
    return sum;
}

// Takes the last step on a total and stores the result, or stores a share of a rescued sum.
inline void store_scaled(const ReduceArguments& arguments, i64 to, Scaled sum) {
    if (arguments.finish == COPY) {
        if (arguments.scales.first != nullptr) store(arguments.scales, to, sum.scale);
        return store(arguments.output, to, sum.total);
    }
    const double scaled = finish_total(arguments.finish, sum.total, arguments.count);
    const double result = scaled / sum.scale / (arguments.term == SQUARE && !arguments.is_rooted ? sum.scale : 1);
    const bool overflows = arguments.output.dtype == F32 ? rust::is_infinite(float(result)) : rust::is_infinite(result);
    const bool is_rooted_instead = arguments.finish == totals_MEAN_OR_MINUS_ROOT::NUMBER && overflows;
    store(arguments.output, to, is_rooted_instead ? -rust::sqrt(scaled) / sum.scale : result);
}

template <class T, class Total> inline void reduce(const ReduceArguments& arguments) {
    const int across = arguments.across, along = blockDim.x / across;
    const i64 groups = (arguments.results.count + across - 1) / across;
    for (i64 task = blockIdx.x; task < groups * arguments.splits; task += gridDim.x) {
        const i64 split = task / groups, result = task % groups * across + threadIdx.x % across;
        const bool exists = result < arguments.results.count;
        const auto starts = arguments.results.offsets(exists ? result : 0);
        const i64 first = exists ? split * along + threadIdx.x / across : arguments.lane.count;
        const i64 step = arguments.splits * along, to = starts[2] + split * arguments.split_stride;
        const bool stores = exists && int(threadIdx.x) < across;
        if constexpr (IS_REAL<T>) {
            if (arguments.rescue_pass != NO_RESCUE) {
                Scaled sum = sum_with_care<T>(arguments, starts, first, step);
                if (along > 1) sum = fold_block(sum, [&](Scaled a, Scaled b) { return merged(arguments.term, a, b); }, across);
                if (stores) store_scaled(arguments, to, sum);
                continue;
            }
        }
        Total total = fold_lane<T, Total>(arguments, starts, first, step);
        if (along > 1) total = fold_block(total, [&](Total a, Total b) { return combine(arguments.fold, a, b); }, across);
        if (stores && arguments.finish == COPY) {
            store(arguments.output, to, total);
        } else if (stores) {
            store_scaled(arguments, to, {double(total), 1});
        }
    }
}
