//! The ops between sparse and dense arrays. Being ops, they get the checks of every dense operand.
//! The sparse operand is a handle in the first integer argument, and an op that makes a sparse
//! array returns its handle as a LONG scalar.

mod blas;
mod convert;
pub mod handles;

use std::sync::Arc;

use nd4rs_core::{DType, Result, View};
use nd4rs_dispatch::Context;
use nd4rs_op::{Behaviour, Call, Op, Plan, Spec, Traits};
use nd4rs_sparse::{Entries, SparseArray};

pub static TABLES: &[&[Op]] = &[blas::OPS, convert::OPS];

/// Each kernel checks its own operands before it writes, so the outputs keep their values until
/// then.
struct SparseOp(fn(Call) -> Result<Plan>);

impl Behaviour for SparseOp {
    fn plan<'a>(&'a self, call: Call<'a>) -> Result<Plan<'a>> {
        self.0(call)
    }

    fn traits(&self, _: &Call) -> Traits {
        Traits { reads_outputs: true, ..Traits::default() }
    }
}

fn array(call: Call) -> Result<Arc<SparseArray>> {
    let [handle] = call.first_ints()?;
    handles::array(handle)
}

fn entries(cx: &Context, array: &SparseArray) -> Result<Arc<Entries>> {
    array.entries(cx.on_host(&[], &[])?)
}

fn like_array(array: &SparseArray) -> Spec {
    Spec::new(array.dtype(), array.shape())
}

/// The plan of an op that makes a sparse array.
fn making<'a>(make: impl FnOnce(&Context) -> Result<Entries> + 'a) -> Result<Plan<'a>> {
    Plan::one(Spec::new(DType::I64, &[]), |cx, output| {
        cx.copy(View::scalar(&handles::hold_new(make(cx)?)), output)
    })
}
