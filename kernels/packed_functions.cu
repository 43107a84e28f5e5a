// Activations and functions of real numbers on dense FLOAT arrays.
#include "packed.cuh"

FORMULAS_OF_activation(PACKED_KERNEL)
FORMULAS_OF_math(PACKED_KERNEL)
