// The copy, arithmetic and the updaters on dense FLOAT arrays.
#include "packed.cuh"

struct copy {
    static constexpr int INPUTS = 1, OUTPUTS = 1;

    static float at(const Values<float>& values, const Params&) { return values[0]; }
};

PACKED_KERNEL(COPY, copy)
FORMULAS_OF_arithmetic(PACKED_KERNEL)
FORMULAS_OF_updater(PACKED_KERNEL)
