// Elements that follow from their indices.
#include "number.cuh"

// The space gives each element's offset, and a sum over its index of a step for each axis.
struct IndexArguments {
    Operand output;
    i64 whole_start;
    double start, step;
    Space<2> space;
};

template <class Visit> inline void for_each_element(const IndexArguments& arguments, Visit visit) {
    FOR_EACH_INDEX(index, arguments.space.count) {
        const auto offsets = arguments.space.offsets(index);
        visit(offsets[0], offsets[1]);
    }
}

inline void floats(const IndexArguments& arguments) {
    for_each_element(arguments, [&](i64 at, i64 sum) { store(arguments.output, at, arguments.start + sum * arguments.step); });
}

inline void integers(const IndexArguments& arguments) {
    for_each_element(arguments, [&](i64 at, i64 sum) { store(arguments.output, at, rust::plus(arguments.whole_start, sum)); });
}

inline void zeros_where_positive(const IndexArguments& arguments) {
    for_each_element(arguments, [&](i64 at, i64 sum) {
        if (sum > 0) store(arguments.output, at, 0.0f);
    });
}

KERNEL(count_floats, IndexArguments, floats)
KERNEL(count_integers, IndexArguments, integers)
KERNEL(clear_triangle, IndexArguments, zeros_where_positive)
