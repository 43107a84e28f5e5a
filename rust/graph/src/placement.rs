//! Which side a graph's values and nodes are on, when there is a GPU.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use nd4rs_core::{DType, Dims, Order, Result, Tensor};
use nd4rs_dispatch::Context;
use nd4rs_op::array::Array;

use crate::Constants;
use crate::arrays::Arrays;
use crate::call::Call;
use crate::operators::Run;

/// The CPU is through so many integers in about the time that a few launches take.
const MOST_HOST_ELEMENTS: usize = 1 << 14;

static FALLBACKS: Mutex<BTreeMap<&str, u64>> = Mutex::new(BTreeMap::new());

/// How often each operator was for a GPU and ran on the CPU, in whole or in part.
pub fn cpu_fallbacks() -> BTreeMap<&'static str, u64> {
    FALLBACKS.lock().unwrap_or_else(PoisonError::into_inner).clone()
}

/// Lets each GPU keep the constants that it has once read. The host keeps them too.
pub(crate) fn place_constants(constants: &mut Constants) -> Result<()> {
    for id in 0..constants.id_count() {
        if let Some(plain) = constants.get(id) {
            let placed = Tensor::mirrored(plain.dtype(), plain.shape(), Order::RowMajor)?;
            Context::default().copy(plain, placed.output())?;
            constants.set(id, Some(placed.freeze()));
        }
    }
    Ok(())
}

/// Does a node's work on the side that suits it.
pub(crate) fn run<T>(call: &Call, work: impl FnOnce() -> T) -> T {
    if is_for_host(call) {
        return call.cx.beside_gpu(work);
    }
    counting_fallback(call.cx, call.label(), work)
}

pub(crate) fn counting_fallback<T>(
    cx: &Context,
    name: &'static str,
    work: impl FnOnce() -> T,
) -> T {
    let (result, has_fallen_back) = cx.as_step(work);
    if has_fallen_back {
        *FALLBACKS.lock().unwrap_or_else(PoisonError::into_inner).entry(name).or_default() += 1;
    }
    result
}

/// Shapes, indices and factors end up as some kernel's arguments. The host would have to wait for
/// them if the GPU worked them out.
fn is_for_host(call: &Call) -> bool {
    let is_argument = |input: &Array| {
        let is_index = matches!(input.dtype(), DType::I64 | DType::I32 | DType::Bool);
        (is_index || input.count() == 1) && input.view().is_fresh_on_host()
    };
    let inputs = || call.inputs.iter().flatten();
    !matches!(call.operator.run, Run::Control(_))
        && inputs().all(is_argument)
        && joint_count(inputs()) <= MOST_HOST_ELEMENTS
}

/// The elements of the least shape that holds all these arrays, with their last axes aligned.
fn joint_count<'a>(arrays: impl Iterator<Item = &'a Array<'a>>) -> usize {
    let mut last_first = Dims::new();
    for array in arrays {
        last_first.resize(last_first.len().max(array.rank()), 1);
        for (joint, &side) in last_first.iter_mut().zip(array.shape().iter().rev()) {
            *joint = side.max(*joint);
        }
    }
    last_first.into_iter().fold(1, usize::saturating_mul)
}
