//! Ops that count how often each place is named.

use nd4rs_core::{DType, Layout, Order, Output, Result, Subview, View, ensure};
use nd4rs_dispatch::{Context, elements_of};
use nd4rs_op::arguments::{count, dtype_or_int, ensure_fits, scalar_of, sizes};
use nd4rs_op::plan::{Plan, Planned, copy_reshaped};
use nd4rs_op::{Call, Op, Reshaped, Spec};
use nd4rs_spec::formulas::levels::BIN;
use nd4rs_spec::{Combine, Fold, Picks, leading_params};

use crate::steps::{plain, reduce_all};

const DEFAULT_BINS: i64 = 100;

pub static OPS: &[Op] = &[
    Op::custom("histogram", &Planned(histogram)).ints(1),
    Op::custom("histogram_fixed_width", &Planned(histogram_of_range)).inputs(2),
    Op::custom("bincount", &Planned(bincount)).costly_plan(),
    Op::custom("confusion_matrix", &Planned(confusion_matrix))
        .inputs(2)
        .ints(Op::OPTIONAL)
        .costly_plan(),
];

/// Adds up the weights at each row-major place of the output. There is one weight for each place
/// named, or one for all. Places past the end are left out.
fn tally(cx: &Context, places: Vec<i64>, weights: Option<View>, output: Output) -> Result<()> {
    let weights = weights.unwrap_or(View::scalar(&1_i64));
    let wide = if weights.dtype().is_float() { DType::F64 } else { DType::I64 };
    // One more total takes all that lies past the end.
    let end = output.len();
    let totals = cx.scratch(wide, &[end + 1], Order::RowMajor)?;
    cx.zero(totals.output())?;
    let flattened = Reshaped::new(cx, weights, &[weights.len()])?;
    let weights = Subview::new(flattened.view()).broadcast(&[places.len()])?;
    let starts = places.into_iter().map(|place| place.min(end as i64) as isize).collect();
    let picks = Picks { each: Layout::dense(&[], Order::RowMajor)?, starts };
    cx.scatter(Combine::Add, weights.view(), 0, totals.output(), &picks)?;
    copy_reshaped(cx, Subview::new(totals.view()).range(0, 0, end)?.view(), output)
}

/// The two ends of a histogram.
#[derive(Clone, Copy)]
enum Ends {
    Real([f64; 2]),
    /// For elements that DOUBLE would round.
    Whole([i128; 2]),
}

/// The value of an element of this type that was read as a LONG.
fn whole_value(dtype: DType, bits: i64) -> i128 {
    if dtype == DType::U64 { bits.cast_unsigned().into() } else { bits.into() }
}

impl Ends {
    fn of_elements(cx: &Context, x: View) -> Result<Self> {
        let folds = [Fold::Min, Fold::Max];
        if matches!(x.dtype(), DType::I64 | DType::U64) {
            let [low, high] = folds.map(|fold| reduce_all(cx, plain(fold), &[x], &[]));
            return Ok(Self::Whole([low?, high?].map(|bits| whole_value(x.dtype(), bits))));
        }
        let [low, high] = folds.map(|fold| reduce_all(cx, plain(fold), &[x], &[]));
        Ok(Self::Real([low?, high?]))
    }

    /// `range` has two elements.
    fn of_range(x: View, range: View) -> Result<Self> {
        let real: Vec<f64> = elements_of(range)?;
        let (low, high) = (real[0], real[1]);
        let is_whole = |end: &f64| end.fract() == 0.0 && end.abs() <= u64::MAX as f64;
        let is_long = matches!(x.dtype(), DType::I64 | DType::U64);
        let ends = if !is_long || !real.iter().all(is_whole) {
            Self::Real([low, high])
        } else if range.dtype().is_float() {
            Self::Whole([low as i128, high as i128])
        } else {
            let bits: Vec<i64> = elements_of(range)?;
            Self::Whole([bits[0], bits[1]].map(|bits| whole_value(range.dtype(), bits)))
        };
        let is_ordered = match ends {
            Self::Real([low, high]) => low < high,
            Self::Whole([low, high]) => low < high,
        };
        ensure!(is_ordered, "the range from {low} to {high} is empty");
        Ok(ends)
    }

    /// The bin that each element falls in, or else the nearest.
    fn places(self, cx: &Context, x: View, bins: i64) -> Result<Vec<i64>> {
        match self {
            Self::Real([low, high]) => {
                let params = leading_params(&[low, high, bins as f64]);
                let places = cx.scratch(DType::I64, x.shape(), Order::RowMajor)?;
                cx.map_as(DType::F64, &BIN, &[x], &[places.output()], &params)?;
                elements_of(places.view())
            }
            Self::Whole([low, high]) => {
                let place = |bits: i64| {
                    let value = whole_value(x.dtype(), bits);
                    let scaled = (value.min(high) - low).max(0) * i128::from(bins);
                    (scaled.checked_div(high - low).unwrap_or(0) as i64).min(bins - 1)
                };
                Ok(elements_of(x)?.into_iter().map(place).collect())
            }
        }
    }
}

fn binned<'a>(
    x: View<'a>,
    bins: i64,
    ends: impl FnOnce(&Context) -> Result<Ends> + 'a,
) -> Result<Plan<'a>> {
    ensure!(bins > 0, "a histogram cannot have {bins} bins");
    Plan::one(Spec::new(DType::I64, &sizes(&[bins])?), move |cx, output| {
        tally(cx, ends(cx)?.places(cx, x, bins)?, None, output)
    })
}

fn histogram(call: Call) -> Result<Plan> {
    let x = call.inputs[0];
    binned(x, call.ints[0], move |cx| Ends::of_elements(cx, x))
}

fn histogram_of_range(call: Call) -> Result<Plan> {
    let [x, range] = call.first_inputs()?;
    ensure_fits(range, &[2])?;
    let ends = Ends::of_range(x, range)?;
    let bins = match call.inputs.get(2) {
        Some(&bins) => scalar_of(bins)?,
        None => call.int_or(0, DEFAULT_BINS),
    };
    binned(x, bins, move |_| Ok(ends))
}

/// The elements as places, and how many places they need.
fn places_in(x: View) -> Result<(Vec<i64>, i64)> {
    let places: Vec<i64> = elements_of(x)?;
    let mut needed = 0;
    for &place in &places {
        count(place)?;
        needed = place.saturating_add(1).max(needed);
    }
    Ok((places, needed))
}

/// The inputs are values, [weights], [least length, greatest length]. The lengths may be integer
/// arguments instead.
fn bincount(call: Call) -> Result<Plan> {
    let values = call.inputs[0];
    let (weights, lengths) = match call.inputs[1..] {
        [] => (None, None),
        [weights] => (Some(weights), None),
        [least, most] => (None, Some([least, most])),
        [weights, least, most, ..] => (Some(weights), Some([least, most])),
    };
    let [least, most] = match lengths {
        Some([least, most]) if most.is_empty() => [scalar_of(least)?; 2],
        Some([least, most]) => [scalar_of(least)?, scalar_of(most)?],
        None => [call.int_or(0, 0), call.int_or(1, i64::MAX)],
    };
    let weights = weights.filter(|weights| !weights.is_empty());
    if let Some(weights) = weights.filter(|weights| weights.len() > 1) {
        ensure_fits(weights, values.shape())?;
    }
    let (places, needed) = places_in(values)?;
    let dtype = match call.inputs.get(1) {
        Some(second) => second.dtype(),
        None => dtype_or_int(call, 2, DType::I32)?,
    };
    let shape = sizes(&[needed.max(least).min(most)])?;
    Plan::one(Spec::new(dtype, &shape), move |cx, output| tally(cx, places, weights, output))
}

/// A row for each label, and a column for each prediction.
fn confusion_matrix(call: Call) -> Result<Plan> {
    let [labels, predictions] = call.first_inputs()?;
    let weights = call.inputs.get(2).copied();
    for input in [labels, predictions].into_iter().chain(weights) {
        ensure_fits(input, &[labels.len()])?;
    }
    let (rows, rows_needed) = places_in(labels)?;
    let (columns, columns_needed) = places_in(predictions)?;
    let needed = rows_needed.max(columns_needed);
    let classes = call.int_or(0, needed);
    ensure!(classes >= needed, "class {} is not among {classes} classes", needed - 1);
    let spec = Spec::new(call.dtype_or(DType::I64)?, &sizes(&[classes; 2])?);
    Plan::one(spec, move |cx, output| {
        let places = rows.into_iter().zip(columns).map(|(row, column)| row * classes + column);
        tally(cx, places.collect(), weights, output)
    })
}
