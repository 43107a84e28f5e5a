//! Values with a list of their coordinates, as TensorFlow has them for strings.
//!
//! An op that splits gets two arrays of UINT64, as `Text::Pieces` says: how many pieces each string
//! has, and all the pieces.

use nd4rs_core::memory::scratch;
use nd4rs_core::{DType, Result, View, ensure};
use nd4rs_dispatch::elements_of;
use nd4rs_op::arguments::sizes;
use nd4rs_op::{Call, Plan, Reshaped, Spec};
use nd4rs_spec::Combine;

use super::places::{Coordinates, Negatives};
use super::scatter::scatter_into;

fn counts_and_pieces(call: Call) -> Result<(Vec<u64>, Plan)> {
    let [counts, pieces] = call.first_inputs()?;
    let are_numbered = counts.dtype() == DType::U64 && pieces.dtype() == DType::U64;
    let counts: Vec<u64> = elements_of(counts)?;
    let total = counts.iter().fold(0_u64, |total, &count| total.saturating_add(count));
    ensure!(are_numbered && total == pieces.len() as u64, "the inputs must be strings");
    let spec = Spec::new(DType::U64, &[pieces.len()]);
    Ok((counts, Plan::listing(spec, elements_of::<u64>(pieces)?)?))
}

pub fn pieces(call: Call) -> Result<Plan> {
    Ok(counts_and_pieces(call)?.1)
}

/// The first output has, for each piece, the coordinates of its string and then its own place in
/// that.
pub fn placed_pieces(call: Call) -> Result<Plan> {
    let (counts, pieces) = counts_and_pieces(call)?;
    let shape = call.inputs[0].shape();
    let len = call.inputs[1].len().saturating_mul(shape.len() + 1);
    let mut places = scratch::with_capacity(len)?;
    let mut string = vec![0; shape.len()];
    for count in counts {
        places.extend((0..count as i64).flat_map(|piece| string.iter().copied().chain([piece])));
        for (coordinate, &side) in string.iter_mut().zip(shape).rev() {
            *coordinate = (*coordinate + 1) % side as i64;
            if *coordinate != 0 {
                break;
            }
        }
    }
    Plan::listing(Spec::new(DType::I64, &[places.len()]), places)?.and(pieces)
}

/// The inputs are the coordinates, the shape, the values, and what stands everywhere else, by
/// default zero.
pub fn to_dense(call: Call) -> Result<Plan> {
    let [places, shape, values] = call.first_inputs()?;
    let filler = call.inputs.get(3).copied().unwrap_or(View::scalar(&0_u8));
    let shape = sizes(&elements_of(shape)?)?;
    ensure!(filler.len() == 1, "the default must be one value");
    ensure!(
        values.len().checked_mul(shape.len()) == Some(places.len()),
        "each value needs {} coordinates",
        shape.len()
    );
    let places = Reshaped::new(call.cx, places, &[values.len(), shape.len()])?;
    let coordinates = Coordinates::new(places.view(), &shape, Negatives::Refused)?;
    Plan::one(Spec::new(values.dtype(), &shape), move |cx, output| {
        let picks = coordinates.picks(&output)?;
        let values = Reshaped::new(cx, values, &[values.len()])?;
        cx.copy(Reshaped::new(cx, filler, &[])?.view(), output)?;
        scatter_into(cx, Combine::Replace, values.view(), &picks, output)
    })
}
