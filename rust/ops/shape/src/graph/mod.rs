//! The ops that only make sense in a graph: lists, branches, calls and printing.

mod print;

use nd4rs_core::{Result, invalid};
use nd4rs_op::plan::Planned;
use nd4rs_op::{Call, Op, Plan, Text};

/// SameDiff runs these in Java, on values that are no arrays. It asks the backend only for their
/// counts and hashes.
const IN_SESSION: &Planned = &Planned(refuse);

pub static OPS: &[Op] = &[
    Op::custom("create_list", IN_SESSION)
        .inputs(Op::OPTIONAL)
        .outputs(2)
        .ints(Op::OPTIONAL)
        .also(&["TensorArrayV3", "tensorarrayv3", "TensorArrayCreateV3", "tensorarraycreatev3"]),
    Op::custom("clone_list", IN_SESSION).also(&["TensorArrayIdentityV3", "tensorarrayidentityv3"]),
    Op::custom("size_list", IN_SESSION).also(&["TensorArraySizeV3", "tensorarraysizev3"]),
    Op::custom("read_list", IN_SESSION).also(&["TensorArrayReadV3", "tensorarrayreadv3"]),
    Op::custom("write_list", IN_SESSION)
        .inputs(2)
        .ints(Op::OPTIONAL)
        .also(&["TensorArrayWriteV3", "tensorarraywritev3"]),
    Op::custom("gather_list", IN_SESSION)
        .inputs(2)
        .ints(Op::OPTIONAL)
        .also(&["TensorArrayGatherV3", "tensorarraygatherv3"]),
    Op::custom("scatter_list", IN_SESSION)
        .ints(Op::OPTIONAL)
        .also(&["TensorArrayScatterV3", "tensorarrayscatterv3"]),
    Op::custom("split_list", IN_SESSION)
        .inputs(2)
        .ints(Op::OPTIONAL)
        .also(&["TensorArraySplitV3", "tensorarraysplitv3"]),
    Op::custom("stack_list", IN_SESSION).also(&["TensorArrayConcatV3", "tensorarrayconcatv3"]),
    Op::custom("unstack_list", IN_SESSION),
    Op::custom("pick_list", IN_SESSION).ints(Op::OPTIONAL),
    Op::custom("delete_list", IN_SESSION).inputs(Op::OPTIONAL).ints(Op::OPTIONAL),
    Op::custom("Switch", IN_SESSION).inputs(2).outputs(2).in_place().also(&["switch", "if"]),
    Op::custom("invoke", IN_SESSION).inputs(2).outputs(2),
    Op::custom("print_variable", &Planned(print::values)).in_place().text(Text::Messages),
    Op::custom("print_affinity", &Planned(print::place)).in_place().text(Text::FIRST_INPUT),
];

fn refuse(_: Call) -> Result<Plan> {
    Err(invalid!("this op runs only inside a SameDiff graph"))
}
