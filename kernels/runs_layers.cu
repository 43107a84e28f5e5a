// The formulas of more inputs that layers use, and a whole epilogue in one pass.
#include "map_runs.cuh"

// The inputs are the product, the scale, the bias and the residual. The formula is an activation, or a copy.
inline void finish_product(const RunsArguments& arguments) {
    for_each_run<float, 4>(arguments, [&](Run<float> (&steps)[4]) {
        Run<float> runs[1];
#pragma unroll
        for (int i = 0; i < RUN; i++) runs[0][i] = steps[0][i] * steps[1][i] + steps[2][i] + steps[3][i];
        const Params& params = arguments.params;
        switch (arguments.formula) { FORMULAS_OF_activation(RUNS_CASE) FORMULAS_OF_arithmetic(RUNS_CASE) }
        steps[0] = runs[0];
    });
}

KERNEL(runs3_f32, RunsArguments, map_runs<float, 3>)
KERNEL(runs4_f32, RunsArguments, map_runs<float, 4>)
KERNEL(runs6_f32, RunsArguments, map_runs<float, 6>)
KERNEL(epilogue_f32, RunsArguments, finish_product)
