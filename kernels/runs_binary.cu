// Formulas of two inputs.
#include "map_runs.cuh"

KERNEL(runs2_f32, RunsArguments, map_runs<float, 2>)
KERNEL(runs2_f64, RunsArguments, map_runs<double, 2>)
