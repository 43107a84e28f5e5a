//! Ops that count how often each place is named.

use nd4rs_core::{DType, Layout, Order, Result, Tensor, View, ensure};
use nd4rs_cpu::elementwise::apply_as;
use nd4rs_cpu::formulas::levels::BIN;
use nd4rs_cpu::picks::{Combine, Picks, scatter};
use nd4rs_cpu::reduce::Fold;
use nd4rs_op::arguments::{count, dtype_or_int, ensure_fits, scalar_of, sizes};
use nd4rs_op::plan::{Plan, Planned, copy_reshaped, zero};
use nd4rs_op::{Call, Op, Reshaped, Spec, elements_of, leading_params};

use crate::steps::{plain, spread, total};

pub static OPS: &[Op] = &[
    Op::custom("histogram", [1, 1, 0, 1], &Planned(histogram)),
    Op::custom("histogram_fixed_width", [2, 1, 0, 0], &Planned(histogram_of_range)),
    Op::custom("bincount", [1, 1, 0, 0], &Planned(bincount)),
    Op::custom("confusion_matrix", [2, 1, 0, -2], &Planned(confusion_matrix)),
];

/// Adds up the weights at each row-major place of the output. There is one weight for each place named, or one for
/// all. Places past the end are left out.
fn tally(places: Vec<i64>, weights: Option<View>, output: View) -> Result<()> {
    let weights = weights.unwrap_or(View::scalar(&1_i64));
    let wide = if weights.dtype().is_float() { DType::F64 } else { DType::I64 };
    let totals = Tensor::new(wide, &[output.len() + 1], Order::RowMajor)?;
    zero(totals.view());
    let weights = Reshaped::new(weights, &[weights.len()])?;
    let repeated = spread(weights.view(), &[places.len()])?;
    let starts = places.into_iter().map(|place| place.min(output.len() as i64) as isize).collect();
    let picks = Picks { each: Layout::dense(&[], Order::RowMajor)?, starts };
    scatter(Combine::Add, weights.view().relaid(&repeated), 0, totals.view(), &picks)?;
    copy_reshaped(totals.view().relaid(&totals.view().shortened(0, output.len())?), output)
}

fn binned<'a>(x: View<'a>, bins: i64, ends: impl FnOnce() -> Result<[f64; 2]> + 'a) -> Result<Plan<'a>> {
    ensure!(bins > 0, "a histogram cannot have {bins} bins");
    Plan::one(Spec::new(DType::I64, &sizes(&[bins])?), move |output| {
        let ([low, high], places) = (ends()?, Tensor::new(DType::I64, x.shape(), Order::RowMajor)?);
        apply_as(DType::F64, &BIN, &[x], &[places.view()], &leading_params(&[low, high, bins as f64]));
        tally(elements_of(places.view())?, None, output)
    })
}

fn histogram(call: Call) -> Result<Plan> {
    let x = call.inputs[0];
    binned(x, call.ints[0], move || Ok([total(plain(Fold::Min), &[x], &[])?, total(plain(Fold::Max), &[x], &[])?]))
}

fn histogram_of_range(call: Call) -> Result<Plan> {
    let [x, range] = call.first_inputs()?;
    ensure_fits(range, &[2])?;
    let ends: Vec<f64> = elements_of(range)?;
    ensure!(ends[0] < ends[1], "the range from {} to {} is empty", ends[0], ends[1]);
    let bins = call.inputs.get(2).map_or(Ok(call.int_or(0, 100)), |&bins| scalar_of(bins))?;
    binned(x, bins, move || Ok([ends[0], ends[1]]))
}

/// The elements as places, and how many places they need.
fn places_in(x: View) -> Result<(Vec<i64>, i64)> {
    let places: Vec<i64> = elements_of(x)?;
    let needed = places.iter().try_fold(0, |most, &place| count(place).map(|_| place.saturating_add(1).max(most)))?;
    Ok((places, needed))
}

/// The inputs are values, [weights], [least length, greatest length]. The lengths may be integer arguments instead.
fn bincount(call: Call) -> Result<Plan> {
    let (values, others) = (call.inputs[0], &call.inputs[1..]);
    let (weights, lengths) =
        if others.len() == 2 { (None, others) } else { (others.first(), others.get(1..).unwrap_or(&[])) };
    let (least, most) = match *lengths {
        [least, most, ..] => (scalar_of(least)?, scalar_of(if most.is_empty() { least } else { most })?),
        _ => (call.int_or(0, 0), call.int_or(1, i64::MAX)),
    };
    let weights = weights.copied().filter(|weights| !weights.is_empty());
    weights.filter(|weights| weights.len() > 1).map_or(Ok(()), |weights| ensure_fits(weights, values.shape()))?;
    let (places, needed) = places_in(values)?;
    let dtype = others.first().map_or_else(|| dtype_or_int(call, 2, DType::I32), |second| Ok(second.dtype()))?;
    Plan::one(Spec::new(dtype, &sizes(&[needed.max(least).min(most)])?), move |output| tally(places, weights, output))
}

/// A row for each label, and a column for each prediction.
fn confusion_matrix(call: Call) -> Result<Plan> {
    let ([labels, predictions], weights) = (call.first_inputs()?, call.inputs.get(2).copied());
    [labels, predictions].into_iter().chain(weights).try_for_each(|input| ensure_fits(input, &[labels.len()]))?;
    let ((labels, rows), (predictions, columns)) = (places_in(labels)?, places_in(predictions)?);
    let needed = rows.max(columns);
    let classes = call.int_or(0, needed);
    ensure!(classes >= needed, "class {} is not among {classes} classes", needed - 1);
    Plan::one(Spec::new(call.dtype_or(DType::I64)?, &sizes(&[classes; 2])?), move |output| {
        tally(
            labels.into_iter().zip(predictions).map(|(row, column)| row * classes + column).collect(),
            weights,
            output,
        )
    })
}
