//! Every op table, and the one path from a call's operands to a kernel.

pub mod census;
mod evaluate;
mod execute;
mod operand;
mod placement;
#[cfg(feature = "samples")]
pub mod samples;
mod temporary;
pub mod text;

use std::sync::LazyLock;

use nd4rs_core::{Result, invalid};
use nd4rs_op::{Behaviour, Call, Op, Plan};

pub use evaluate::{evaluate, shape_of_result};
pub use execute::{execute, execute_supplied, output_specs};
pub use operand::Operand;

static OWN: &[Op] = &[Op::internal("self_test_panic", &Panic)];

static OPS: LazyLock<Vec<&'static Op>> = LazyLock::new(|| {
    [
        nd4rs_ops_array::TABLES,
        nd4rs_ops_codec::TABLES,
        nd4rs_ops_embedding::TABLES,
        nd4rs_ops_image::TABLES,
        nd4rs_ops_linalg::TABLES,
        nd4rs_ops_loss::TABLES,
        nd4rs_ops_math::TABLES,
        nd4rs_ops_nn::TABLES,
        nd4rs_ops_sequence::TABLES,
        nd4rs_ops_shape::TABLES,
        nd4rs_ops_sparse::TABLES,
        &[OWN],
    ]
    .concat()
    .into_iter()
    .flatten()
    .collect()
});

/// An op's place here is its id for the life of the process.
pub fn all() -> &'static [&'static Op] {
    &OPS
}

#[inline]
pub fn by_id(id: usize) -> Result<&'static Op> {
    OPS.get(id).copied().ok_or_else(|| invalid!("there is no op with id {id}"))
}

/// Lets a test show, on the library as it ships, that a panic in a kernel arrives as an exception.
struct Panic;

impl Behaviour for Panic {
    fn plan<'a>(&'a self, _: Call<'a>) -> Result<Plan<'a>> {
        Plan::many([], |_, _| panic!("the self-test asked for a panic"))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use nd4rs_op::Identity;

    #[test]
    fn no_two_rows_have_one_identity() {
        let mut seen = HashSet::new();
        for op in super::all() {
            let keys = match op.identity {
                Identity::Legacy(family, number) => vec![format!("{family:?} {number}")],
                _ => op.synonyms.iter().chain([&op.name]).map(ToString::to_string).collect(),
            };
            for key in keys {
                assert!(seen.insert(key.clone()), "{key} stands twice");
            }
        }
    }
}
