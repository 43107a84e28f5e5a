// A formula of one output on arrays of any strides, at the speed of memory. There is a kernel for each number of inputs.
#pragma once

#include "evaluate.cuh"
#include "runs.cuh"

constexpr int MOST_INPUTS = 6;
constexpr int RUNS_PER_THREAD = 2;

struct RunsArguments {
    i64 formula;
    i64 count;
    Params params;
    Runs output;
    Runs inputs[MOST_INPUTS];
};

template <class Formula, int INPUTS, class T> inline void apply(Run<T> (&runs)[INPUTS], const Params& params) {
    if constexpr (Formula::INPUTS == INPUTS && Formula::OUTPUTS == 1) {
#pragma unroll
        for (int place = 0; place < RUN; place++) {
            Values<T> values;
#pragma unroll
            for (int i = 0; i < INPUTS; i++) values[i] = runs[i][place];
            runs[0][place] = T(Formula::at(values, params));
        }
    }
}

#define RUNS_CASE(number, Formula) \
    case number: apply<Formula>(runs, params); break;

// Leaves the result in the first run. The subjects are those that rust/cuda/src/kernels/formulas.rs names.
template <class T, int INPUTS> inline void apply_by_number(int formula, Run<T> (&runs)[INPUTS], const Params& params) {
    if constexpr (DTYPE_OF<T> == F32) {
        switch (formula) {
            FORMULAS_OF_activation(RUNS_CASE) FORMULAS_OF_arithmetic(RUNS_CASE) FORMULAS_OF_comparison(RUNS_CASE)
            FORMULAS_OF_gate(RUNS_CASE) FORMULAS_OF_gradient(RUNS_CASE) FORMULAS_OF_layer(RUNS_CASE)
            FORMULAS_OF_math(RUNS_CASE)
        }
    } else {
        switch (formula) { FORMULAS_OF_arithmetic(RUNS_CASE) }
    }
}

// `compute` leaves the result in the first of the runs that it is given.
template <class T, int INPUTS, class Compute> inline void for_each_run(const RunsArguments& arguments, Compute compute) {
    const u32 end = arguments.count, step = blockDim.x * RUN;
    const u32 first = blockIdx.x * RUNS_PER_THREAD * step + threadIdx.x * RUN;
    Run<T> runs[INPUTS], next[INPUTS];
#pragma unroll
    for (int i = 0; i < INPUTS; i++) {
        runs[i] = arguments.inputs[i].fetch<T>(first, end);
        next[i] = arguments.inputs[i].fetch<T>(first + step, end);
    }
    // One copy of the formulas serves both runs.
#pragma unroll 1
    for (u32 index = first; index <= first + step && index < end; index += step) {
#pragma unroll
        for (int i = 0; i < INPUTS; i++) runs[i] = arguments.inputs[i].widened(runs[i], index, end);
        compute(runs);
        arguments.output.write(index, end, runs[0]);
#pragma unroll
        for (int i = 0; i < INPUTS; i++) runs[i] = next[i];
    }
}

template <class T, int INPUTS> inline void map_runs(const RunsArguments& arguments) {
    for_each_run<T, INPUTS>(arguments, [&](Run<T> (&runs)[INPUTS]) { apply_by_number(arguments.formula, runs, arguments.params); });
}
