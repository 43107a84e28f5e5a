// A formula at every index.
#pragma once

#include "evaluate.cuh"

// The outputs come first among the operands.
struct MapArguments {
    i64 formula;
    i64 outputs;
    i64 inputs;
    Params params;
    Operand operands[MOST_OPERANDS];
    Space<MOST_OPERANDS> space;
};

// For any types and strides.
template <class T> inline void map(const MapArguments& arguments) {
    FOR_EACH_INDEX(index, arguments.space.count) {
        const auto offsets = arguments.space.offsets(index);
        Values<T> values = {};
        // Every index is a constant once unrolled, which keeps both arrays in registers. So the inputs are shifted
        // in, last first.
#pragma unroll
        for (int i = MOST_OPERANDS - 1; i > 0; i--) {
            if (i >= arguments.outputs && i < arguments.outputs + arguments.inputs) {
#pragma unroll
                for (int later = MOST_OPERANDS - 1; later > 0; later--) values[later] = values[later - 1];
                values[0] = load<T>(arguments.operands[i], offsets[i]);
            }
        }
        if (arguments.formula != COPY) values = evaluate(arguments.formula, values, arguments.params);
#pragma unroll
        for (int i = 0; i < MOST_OPERANDS - 1; i++) {
            if (i < arguments.outputs) store(arguments.operands[i], offsets[i], values[i]);
        }
    }
}
