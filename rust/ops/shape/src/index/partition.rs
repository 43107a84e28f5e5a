//! Dealing slices out to several arrays, and collecting them again.

use nd4rs_core::{Result, View, ensure, invalid};
use nd4rs_cpu::picks::{Combine, gather};
use nd4rs_op::{Call, Spec, elements_of};

use super::places::{Negatives, along, checked, places_in, sub_arrays};
use super::scatter::scatter_into;
use crate::arguments::{count, ensure_fits, output_count};
use crate::plan::{Plan, zero};

/// The shape of the slice that `data` has for each of the indices.
fn slice_shape<'a>(data: View<'a>, indices: View) -> Result<&'a [usize]> {
    let rest = data.layout().shape().strip_prefix(indices.shape());
    rest.ok_or_else(|| invalid!("the shape of {data:?} does not start with that of {indices:?}"))
}

/// The first input's slices, by the part that the second gives each. The integer argument counts the parts.
struct Parts<'a> {
    each: &'a [usize],
    spanned: Vec<bool>,
    members: Vec<Vec<i64>>,
}

impl<'a> Parts<'a> {
    fn of(call: Call<'a>) -> Result<Self> {
        let [x, parts] = call.first_inputs()?;
        let mut members = vec![Vec::new(); output_count(count(call.ints[0])?)?];
        for (part, number) in places_in(parts, members.len(), Negatives::Refused)?.into_iter().zip(0..) {
            members[part as usize].push(number);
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
    let (x, parts) = (call.inputs[0], Parts::of(call)?);
    Plan::many(parts.shapes().iter().map(|shape| Spec::new(x.dtype(), shape)), move |outputs| {
        let mut pairs = parts.members.into_iter().zip(outputs);
        pairs.try_for_each(|(members, &output)| gather(x, &sub_arrays(x, &parts.spanned, members)?, output, 0))
    })
}

/// The second output repeats the indices, which have no gradient.
pub fn partition_gradient(call: Call) -> Result<Plan> {
    let (parts, gradients) = (Parts::of(call)?, &call.inputs[2..]);
    ensure!(gradients.len() == parts.members.len(), "each part needs one gradient");
    gradients.iter().zip(parts.shapes()).try_for_each(|(&gradient, shape)| ensure_fits(gradient, &shape))?;
    let collected = Plan::one(Spec::like(call.inputs[0]), move |output| {
        parts.members.into_iter().zip(gradients).try_for_each(|(members, &gradient)| {
            scatter_into(Combine::Replace, gradient, &sub_arrays(output, &parts.spanned, members)?, output)
        })
    });
    collected?.and(Plan::copying(Spec::like(call.inputs[1]), call.inputs[1])?)
}

/// The first half of the inputs give the rows to which the slices of the second half go. Later ones win.
pub fn stitch(call: Call) -> Result<Plan> {
    ensure!(call.inputs.len().is_multiple_of(2), "each array of indices needs one of data");
    let (indices, data) = call.inputs.split_at(call.inputs.len() / 2);
    let model = indices.iter().position(|rows| !rows.is_empty()).unwrap_or(0);
    let (each, mut lists) = (slice_shape(data[model], indices[model])?, Vec::new());
    for (&rows, &slices) in indices.iter().zip(data) {
        ensure_fits(slices, &[rows.shape(), each].concat())?;
        lists.push(places_in(rows, isize::MAX as usize, Negatives::Refused)?);
    }
    let rows = lists.iter().flatten().max().map_or(0, |&last| last as usize + 1);
    Plan::one(Spec::new(data[0].dtype(), &[&[rows], each].concat()), move |output| {
        zero(output);
        let mut pairs = lists.into_iter().zip(data);
        pairs.try_for_each(|(rows, &slices)| scatter_into(Combine::Replace, slices, &along(output, 0, rows)?, output))
    })
}

pub fn invert(call: Call) -> Result<Plan> {
    let x = call.inputs[0];
    ensure_fits(x, &[x.len()])?;
    let mut inverse = vec![-1_i64; x.len()];
    for (place, number) in checked(elements_of(x)?, &[x.len()], Negatives::Refused)?.into_iter().zip(0..) {
        ensure!(std::mem::replace(&mut inverse[place as usize], number) < 0, "{place} stands twice in the permutation");
    }
    Plan::listing(Spec::like(x), inverse)
}
