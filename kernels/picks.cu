// Gathers and scatters, as in rust/cpu/src/picks.rs. The slices that share a target form a group, which one thread
// combines first to last.
#include "number.cuh"

enum Combine : i64 { REPLACE, ADD, SUBTRACT, MULTIPLY, DIVIDE, REVERSE_SUBTRACT, REVERSE_DIVIDE, LARGER, SMALLER };

// `table` holds each group's target, then each group's end among the sources, then the sources. All count elements.
struct PickArguments {
    Combine combine;
    i64 groups;
    const i64* table;
    Operand target, source;
    Space<2> slice;
};

template <class T> inline T combined(Combine combine, T old, T update) {
    using namespace rust;
    switch (combine) {
        case REPLACE: return update;
        case ADD: return plus(old, update);
        case SUBTRACT: return minus(old, update);
        case MULTIPLY: return times(old, update);
        case DIVIDE: return over(old, update);
        case REVERSE_SUBTRACT: return minus(update, old);
        case REVERSE_DIVIDE: return over(update, old);
        case LARGER: return larger(old, update);
        default: return smaller(old, update);
    }
}

template <class T> inline void move_slices(const PickArguments& arguments) {
    const i64 *targets = arguments.table, *ends = targets + arguments.groups, *sources = ends + arguments.groups;
    FOR_EACH_INDEX(index, arguments.groups * arguments.slice.count) {
        const i64 group = index / arguments.slice.count;
        const auto offsets = arguments.slice.offsets(index % arguments.slice.count);
        T value = arguments.combine == REPLACE ? 0 : load<T>(arguments.target, targets[group] + offsets[0]);
#pragma unroll 1
        for (i64 i = group > 0 ? ends[group - 1] : 0; i < ends[group]; i++) {
            value = combined(arguments.combine, value, load<T>(arguments.source, sources[i] + offsets[1]));
        }
        store(arguments.target, targets[group] + offsets[0], value);
    }
}

KERNEL(picks_f32, PickArguments, move_slices<float>)
KERNEL(picks_f64, PickArguments, move_slices<double>)
KERNEL(picks_i64, PickArguments, move_slices<i64>)
KERNEL(picks_u64, PickArguments, move_slices<u64>)
