// Every formula and reduction, in DOUBLE.
#include "map.cuh"
#include "reduce.cuh"

KERNEL(map_f64, MapArguments, map<double>)
KERNEL(reduce_f64, ReduceArguments, reduce<double, double>)
