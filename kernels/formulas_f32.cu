// Every formula and reduction, in FLOAT.
#include "map.cuh"
#include "reduce.cuh"

KERNEL(map_f32, MapArguments, map<float>)
KERNEL(reduce_f32, ReduceArguments, reduce<float, double>)
