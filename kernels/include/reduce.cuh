// Reductions along any axes: a formula, one of four folds, and a last step on the total.
#pragma once

#include "evaluate.cuh"

enum Fold : i64 { SUM, PRODUCT, MAX, MIN };

// A block works on `across` results at once, and on one of `splits` shares of their lanes. With more than one share,
// the output holds a total for each, `split_stride` apart, and a second launch folds those.
struct ReduceArguments {
    i64 formula;
    Fold fold;
    i64 finish;
    double count;
    i64 across;
    i64 splits;
    i64 split_stride;
    Params params;
    Operand x, y, output;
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
template <class T> inline T map_simply(i64 formula, T x) {
    return formula == arithmetic_SQUARE::NUMBER ? rust::times(x, x) : formula == COPY ? x : rust::magnitude(x);
}

// Folds the elements from `at` on, `step` apart, of the lane that starts at `starts`.
template <class T, class Total>
inline Total fold_lane(const ReduceArguments& arguments, Array<i64, 3> starts, i64 at, i64 step) {
    const i64 formula = arguments.formula;
    const Fold fold = arguments.fold;
    const Space<2>& lane = arguments.lane;
    Total total = identity_of<Total>(fold);
    const bool is_simple = formula == COPY || formula == arithmetic_SQUARE::NUMBER || formula == arithmetic_ABS::NUMBER;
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
            for (T value : values) part = combine(fold, part, map_simply(formula, value));
            total = combine(fold, total, Total(part));
        }
    }
#pragma unroll 1
    for (; at < lane.count; at += step) {
        const auto offsets = lane.offsets(at);
        Values<T> values = {{load<T>(arguments.x, starts[0] + offsets[0]), load<T>(arguments.y, starts[1] + offsets[1])}};
        const T value = is_simple ? map_simply(formula, values[0]) : evaluate(formula, values, arguments.params)[0];
        total = combine(fold, total, Total(value));
    }
    return total;
}

template <class T, class Total> inline void reduce(const ReduceArguments& arguments) {
    const int across = arguments.across, along = blockDim.x / across;
    const i64 groups = (arguments.results.count + across - 1) / across;
    for (i64 task = blockIdx.x; task < groups * arguments.splits; task += gridDim.x) {
        const i64 split = task / groups, result = task % groups * across + threadIdx.x % across;
        const bool exists = result < arguments.results.count;
        const auto starts = arguments.results.offsets(exists ? result : 0);
        const i64 first = exists ? split * along + threadIdx.x / across : arguments.lane.count;
        Total total = fold_lane<T, Total>(arguments, starts, first, arguments.splits * along);
        if (along > 1) total = fold_block(total, [&](Total a, Total b) { return combine(arguments.fold, a, b); }, across);
        if (exists && int(threadIdx.x) < across) {
            if (arguments.finish != COPY) total = convert<Total>(finish_total(arguments.finish, total, arguments.count));
            store(arguments.output, starts[2] + split * arguments.split_stride, total);
        }
    }
}
