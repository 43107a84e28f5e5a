//! Dealing slices out to several arrays, and collecting them again.

use nd4rs_core::memory::scratch;
use nd4rs_core::{Result, View, ensure, invalid};
use nd4rs_op::arguments::{count, ensure_fits, output_count};
use nd4rs_op::{Call, Plan, Spec};
use nd4rs_spec::Combine;

use super::places::{Negatives, along, places_in, sub_arrays};
use super::scatter::scatter_into;

/// The shape of the slice that `data` has for each of the indices.
fn slice_shape<'a>(data: View<'a>, indices: View) -> Result<&'a [usize]> {
    let rest = data.layout().shape().strip_prefix(indices.shape());
    rest.ok_or_else(|| invalid!("the shape of {data:?} does not start with that of {indices:?}"))
}

/// The first input's slices, by the part that the second gives each. The integer argument counts
/// the parts.
struct Parts<'a> {
    each: &'a [usize],
    spanned: Vec<bool>,
    members: Vec<Vec<i64>>,
}

impl<'a> Parts<'a> {
    fn of(call: Call<'a>) -> Result<Self> {
        let [x, parts] = call.first_inputs()?;
        let mut members =
            scratch::collect((0..output_count(count(call.ints[0])?)?).map(|_| Vec::new()))?;
        let assigned = places_in(parts, members.len(), Negatives::Refused)?;
        for (part, number) in assigned.into_iter().zip(0..) {
            scratch::push(&mut members[part as usize], number)?;
        }
        Ok(Self {
            each: slice_shape(x, parts)?,
            spanned: (0..x.rank()).map(|axis| axis >= parts.rank()).collect(),
            members,
        })
    }

    fn shapes(&self) -> Vec<Vec<usize>> {
        self.members.iter().map(|members| [&[members.len()], self.each].concat()).collect()
    }
}

pub fn partition(call: Call) -> Result<Plan> {
    let x = call.inputs[0];
    let parts = Parts::of(call)?;
    let specs = parts.shapes().into_iter().map(|shape| Spec::new(x.dtype(), &shape));
    Plan::many(specs, move |cx, outputs| {
        for (members, &output) in parts.members.into_iter().zip(outputs) {
            cx.gather(x, &sub_arrays(&x, &parts.spanned, members)?, output, 0)?;
        }
        Ok(())
    })
}

/// The second output repeats the indices, which have no gradient.
pub fn partition_gradient(call: Call) -> Result<Plan> {
    let parts = Parts::of(call)?;
    let gradients = &call.inputs[2..];
    ensure!(gradients.len() == parts.members.len(), "each part needs one gradient");
    for (&gradient, shape) in gradients.iter().zip(parts.shapes()) {
        ensure_fits(gradient, &shape)?;
    }
    let collected = Plan::one(Spec::like(call.inputs[0]), move |cx, output| {
        for (members, &gradient) in parts.members.into_iter().zip(gradients) {
            let picks = sub_arrays(&output, &parts.spanned, members)?;
            scatter_into(cx, Combine::Replace, gradient, &picks, output)?;
        }
        Ok(())
    });
    collected?.and(Plan::copying(Spec::like(call.inputs[1]), call.inputs[1])?)
}

/// The first half of the inputs give the rows to which the slices of the second half go. Later ones
/// win.
pub fn stitch(call: Call) -> Result<Plan> {
    ensure!(call.inputs.len().is_multiple_of(2), "each array of indices needs one of data");
    let (indices, data) = call.inputs.split_at(call.inputs.len() / 2);
    let model = indices.iter().position(|rows| !rows.is_empty()).unwrap_or(0);
    let each = slice_shape(data[model], indices[model])?;
    let mut lists = Vec::new();
    for (&rows, &slices) in indices.iter().zip(data) {
        ensure_fits(slices, &[rows.shape(), each].concat())?;
        lists.push(places_in(rows, isize::MAX as usize, Negatives::Refused)?);
    }
    let rows = lists.iter().flatten().max().map_or(0, |&last| last as usize + 1);
    Plan::one(Spec::new(data[0].dtype(), &[&[rows], each].concat()), move |cx, output| {
        cx.zero(output)?;
        let mut pairs = lists.into_iter().zip(data);
        pairs.try_for_each(|(rows, &slices)| {
            scatter_into(cx, Combine::Replace, slices, &along(&output, 0, rows)?, output)
        })
    })
}

pub fn invert(call: Call) -> Result<Plan> {
    let x = call.inputs[0];
    ensure_fits(x, &[x.len()])?;
    let mut inverse = scratch::filled(-1_i64, x.len())?;
    for (place, number) in places_in(x, x.len(), Negatives::Refused)?.into_iter().zip(0..) {
        let earlier = std::mem::replace(&mut inverse[place as usize], number);
        ensure!(earlier < 0, "{place} stands twice in the permutation");
    }
    Plan::listing(Spec::like(x), inverse)
}
