//! Ops that join arrays, or cut one into several.

mod concat;
mod split;

use nd4rs_op::plan::Planned;
use nd4rs_op::{Op, Text};

pub static OPS: &[Op] = &[
    Op::custom("concat", &Planned(concat::concat))
        .inputs(Op::VARIABLE)
        .also(&["ParallelConcat", "concat_v2", "concatv2"])
        .text(Text::AnyInputs),
    Op::custom("concat_bp", &Planned(concat::concat_gradient))
        .inputs(Op::VARIABLE)
        .outputs(Op::VARIABLE),
    Op::custom("stack", &Planned(concat::stack))
        .inputs(Op::VARIABLE)
        .also(&["Pack", "pack"])
        .text(Text::AnyInputs),
    Op::custom("parallel_stack", &Planned(concat::stack))
        .inputs(Op::VARIABLE)
        .text(Text::AnyInputs),
    Op::custom("flatten", &Planned(concat::flatten))
        .inputs(Op::VARIABLE)
        .ints(1)
        .text(Text::AnyInputs),
    Op::custom("unstack", &Planned(split::unstack))
        .outputs(Op::VARIABLE)
        .ints(1)
        .also(&["unpack"])
        .text(Text::FIRST_INPUT),
    Op::custom("split", &Planned(split::evenly))
        .outputs(Op::VARIABLE)
        .ints(1)
        .text(Text::FIRST_INPUT),
    Op::custom("split_v", &Planned(split::by_sizes))
        .inputs(2)
        .outputs(Op::VARIABLE)
        .ints(Op::OPTIONAL)
        .text(Text::FIRST_INPUT),
    Op::custom("tear", &Planned(split::tear))
        .outputs(Op::VARIABLE)
        .ints(Op::VARIABLE)
        .text(Text::FIRST_INPUT),
];
