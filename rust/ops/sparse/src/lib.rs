//! The ops between sparse and dense arrays. Being ops, they get the checks of every dense operand. The sparse operand is
//! a handle in the first integer argument, and an op that makes a sparse array returns its handle as a LONG scalar.

mod blas;
mod convert;
pub mod handles;

use std::sync::Arc;

use nd4rs_core::{Element, Result, View};
use nd4rs_cpu::copy::copy;
use nd4rs_op::{Behaviour, Call, Op, Spec, Specs, Traits};
use nd4rs_sparse::{Entries, SparseArray};

pub static TABLES: &[&[Op]] = &[blas::OPS, convert::OPS];

/// Another thread may change a sparse operand between `shapes` and the kernel, so each kernel checks its own operands
/// before it writes.
struct SparseOp {
    /// Nothing, if the op has no output.
    output: fn(&Call) -> Result<Option<Spec>>,
    run: fn(&Call) -> Result<()>,
}

impl Behaviour for SparseOp {
    fn shapes(&self, call: &Call) -> Result<Specs> {
        Ok((self.output)(call)?.into_iter().collect())
    }

    fn run_kernels(&self, call: &Call) -> Result<()> {
        (self.run)(call)
    }

    fn traits(&self, _: &Call) -> Traits {
        Traits { reads_outputs: true, ..Traits::default() }
    }
}

fn array(call: &Call) -> Result<Arc<SparseArray>> {
    handles::array(call.first_ints::<1>()?[0])
}

fn entries(call: &Call) -> Result<Arc<Entries>> {
    array(call)?.entries()
}

fn dense<'a>(call: &Call<'a>) -> Result<View<'a>> {
    call.first_inputs().map(|[first]| first)
}

fn like_array(call: &Call) -> Result<Option<Spec>> {
    array(call).map(|array| Some(Spec::new(array.dtype(), array.shape())))
}

fn scalar<T: Element>(_: &Call) -> Result<Option<Spec>> {
    Ok(Some(Spec::new(T::DTYPE, &[])))
}

fn answer<T: Element>(call: &Call, value: T) -> Result<()> {
    copy(View::scalar(&value), call.outputs[0]);
    Ok(())
}

fn answer_with_new(call: &Call, entries: Entries) -> Result<()> {
    answer(call, handles::hold_new(entries))
}
