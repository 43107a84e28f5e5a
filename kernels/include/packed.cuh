// One formula on FLOAT arrays that are dense alike and start at multiples of 16 bytes, which is where bandwidth is won.
#pragma once

#include "evaluate.cuh"

// The outputs come first among the operands.
struct PackedArguments {
    i64 count;
    Params params;
    Operand operands[MOST_OPERANDS];
};

// `Run` is a Vector<float>, or a Single for what is left over.
template <class Formula, class Run> inline void map_run(const PackedArguments& arguments, i64 index) {
    Values<float> values[Run::LANES];
#pragma unroll
    for (int i = 0; i < Formula::INPUTS; i++) {
        const Operand& input = arguments.operands[Formula::OUTPUTS + i];
        Run run;
#pragma unroll
        for (float& lane : run.lanes) lane = bits_as<float>(input.immediate);
        if (input.first != nullptr) run = element<Run>(input.first, index);
#pragma unroll
        for (int lane = 0; lane < Run::LANES; lane++) values[lane][i] = run.lanes[lane];
    }
#pragma unroll
    for (auto& lane : values) set_outputs(lane, Formula::at(lane, arguments.params));
#pragma unroll
    for (int i = 0; i < Formula::OUTPUTS; i++) {
        Run run;
#pragma unroll
        for (int lane = 0; lane < Run::LANES; lane++) run.lanes[lane] = values[lane][i];
        element<Run>(arguments.operands[i].first, index) = run;
    }
}

struct Single {
    static constexpr int LANES = 1;
    float lanes[LANES];
};

template <class Formula> inline void map_packed(const PackedArguments& arguments) {
    constexpr int LANES = Vector<float>::LANES;
    const i64 vectors = u64(arguments.count) / LANES;
#pragma unroll 1
    FOR_EACH_INDEX(index, vectors) map_run<Formula, Vector<float>>(arguments, index);
    const i64 rest = vectors * LANES + first_index();
    if (rest < arguments.count) map_run<Formula, Single>(arguments, rest);
}

#define PACKED_KERNEL(number, Formula) KERNEL(packed_##Formula, PackedArguments, map_packed<Formula>)
