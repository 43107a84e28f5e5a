// Every formula and reduction that integers have.
#include "map.cuh"
#include "reduce.cuh"

KERNEL(map_i32, MapArguments, map<i32>)
KERNEL(map_i64, MapArguments, map<i64>)
KERNEL(map_u64, MapArguments, map<u64>)
KERNEL(reduce_i64, ReduceArguments, reduce<i64, i64>)
KERNEL(reduce_u64, ReduceArguments, reduce<u64, u64>)
