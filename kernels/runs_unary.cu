// Copies, and formulas of one input.
#include "map_runs.cuh"

KERNEL(runs1_f32, RunsArguments, map_runs<float, 1>)
KERNEL(runs1_f64, RunsArguments, map_runs<double, 1>)
