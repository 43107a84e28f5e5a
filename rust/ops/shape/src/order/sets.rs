//! Arrays as sets of values. Results keep the order of first appearance, and NaN equals nothing.

use std::collections::{HashMap, HashSet};

use nd4rs_core::{DType, Result, View, ensure};
use nd4rs_dispatch::elements_of;
use nd4rs_op::{Call, Plan, Spec};

use crate::index::gather::gather_elements;

/// One key for each value in row-major order, equal if the values are. NaN has none.
fn keys(x: View) -> Result<Vec<Option<i64>>> {
    if !x.dtype().is_float() {
        return Ok(elements_of(x)?.into_iter().map(Some).collect());
    }
    // Adding zero turns -0 into 0.
    let key = |value: f64| (!value.is_nan()).then_some((value + 0.0).to_bits() as i64);
    Ok(elements_of(x)?.into_iter().map(key).collect())
}

fn values_at(x: View, places: Vec<i64>) -> Result<Plan> {
    Plan::one(Spec::new(x.dtype(), &[places.len()]), move |cx, output| {
        gather_elements(cx, x, places, output)
    })
}

fn longs<'a>(values: Vec<i64>) -> Result<Plan<'a>> {
    Plan::listing(Spec::new(DType::I64, &[values.len()]), values)
}

/// The distinct values of an array.
#[derive(Default)]
struct Distinct {
    /// Where each first stands.
    firsts: Vec<i64>,
    /// How often each stands.
    counts: Vec<i64>,
    /// For each element, the number of its value.
    numbers: Vec<i64>,
}

impl Distinct {
    fn of(x: View) -> Result<Self> {
        let mut distinct = Self::default();
        let mut known = HashMap::new();
        for (key, place) in keys(x)?.into_iter().zip(0..) {
            let next = distinct.firsts.len();
            let number = key.map_or(next, |key| *known.entry(key).or_insert(next));
            if number == next {
                distinct.firsts.push(place);
                distinct.counts.push(0);
            }
            distinct.counts[number] += 1;
            distinct.numbers.push(number as i64);
        }
        Ok(distinct)
    }
}

/// The distinct values, and each element's number among them.
pub fn unique(call: Call) -> Result<Plan> {
    let Distinct { firsts, numbers, .. } = Distinct::of(call.inputs[0])?;
    values_at(call.inputs[0], firsts)?.and(longs(numbers)?)
}

/// As [`unique`], and then how often each value stands.
pub fn unique_with_counts(call: Call) -> Result<Plan> {
    let Distinct { firsts, counts, numbers } = Distinct::of(call.inputs[0])?;
    values_at(call.inputs[0], firsts)?.and(longs(numbers)?)?.and(longs(counts)?)
}

/// The elements of the first vector that the second lacks, and their places.
pub fn difference(call: Call) -> Result<Plan> {
    let [x, unwanted] = call.first_inputs()?;
    ensure!(x.rank() == 1 && unwanted.rank() == 1, "both inputs must be vectors");
    ensure!(x.dtype() == unwanted.dtype(), "the inputs differ in type");
    let unwanted: HashSet<i64> = keys(unwanted)?.into_iter().flatten().collect();
    let is_kept = |key: Option<i64>| key.is_none_or(|key| !unwanted.contains(&key));
    let kept = keys(x)?.into_iter().zip(0..).filter(|&(key, _)| is_kept(key));
    let places: Vec<i64> = kept.map(|(_, place)| place).collect();
    values_at(x, places.clone())?.and(longs(places)?)
}
