//! The ops that only make sense in a graph: lists, branches, calls and printing.

mod print;

use nd4rs_core::{Result, invalid};
use nd4rs_op::{Call, Op};

use crate::plan::{Plan, Planned};

/// SameDiff runs these in Java, on values that are no arrays. It asks the backend only for their counts and hashes.
const IN_SESSION: &Planned = &Planned(refuse);

pub static OPS: &[Op] = &[
    Op::custom("create_list", [-2, 2, 0, -2], IN_SESSION).also(&[
        "TensorArrayV3",
        "tensorarrayv3",
        "TensorArrayCreateV3",
        "tensorarraycreatev3",
    ]),
    Op::custom("clone_list", [1, 1, 0, 0], IN_SESSION).also(&["TensorArrayIdentityV3", "tensorarrayidentityv3"]),
    Op::custom("size_list", [1, 1, 0, 0], IN_SESSION).also(&["TensorArraySizeV3", "tensorarraysizev3"]),
    Op::custom("read_list", [1, 1, 0, 0], IN_SESSION).also(&["TensorArrayReadV3", "tensorarrayreadv3"]),
    Op::custom("write_list", [2, 1, 0, -2], IN_SESSION).also(&["TensorArrayWriteV3", "tensorarraywritev3"]),
    Op::custom("gather_list", [2, 1, 0, -2], IN_SESSION).also(&["TensorArrayGatherV3", "tensorarraygatherv3"]),
    Op::custom("scatter_list", [1, 1, 0, -2], IN_SESSION).also(&["TensorArrayScatterV3", "tensorarrayscatterv3"]),
    Op::custom("split_list", [2, 1, 0, -2], IN_SESSION).also(&["TensorArraySplitV3", "tensorarraysplitv3"]),
    Op::custom("stack_list", [1, 1, 0, 0], IN_SESSION).also(&["TensorArrayConcatV3", "tensorarrayconcatv3"]),
    Op::custom("unstack_list", [1, 1, 0, 0], IN_SESSION),
    Op::custom("pick_list", [1, 1, 0, -2], IN_SESSION),
    Op::custom("delete_list", [-2, 1, 0, -2], IN_SESSION),
    Op::custom("Switch", [2, 2, 0, 0], IN_SESSION).in_place().also(&["switch", "if"]),
    Op::custom("invoke", [2, 2, 0, 0], IN_SESSION),
    Op::custom("print_variable", [1, 1, 0, 0], &Planned(print::values)).in_place(),
    Op::custom("print_affinity", [1, 1, 0, 0], &Planned(print::place)).in_place(),
];

fn refuse(_: Call) -> Result<Plan> {
    Err(invalid!("this op runs only inside a SameDiff graph"))
}
