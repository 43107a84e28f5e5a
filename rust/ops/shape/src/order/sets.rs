//! Arrays as sets of values. Results keep the order of first appearance, and NaN equals nothing.

use std::collections::{HashMap, HashSet};

use nd4rs_core::{DType, Result, View, ensure};
use nd4rs_cpu::picks::gather;
use nd4rs_op::{Call, Reshaped, Spec, elements_of};

use crate::index::places::along;
use crate::plan::Plan;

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
    Plan::one(Spec::new(x.dtype(), &[places.len()]), move |output| {
        let flat = Reshaped::new(x, &[x.len()])?;
        gather(flat.view(), &along(flat.view(), 0, places)?, output, 0)
    })
}

fn longs<'a>(values: Vec<i64>) -> Result<Plan<'a>> {
    Plan::listing(Spec::new(DType::I64, &[values.len()]), values)
}

/// The distinct values, each element's number among them, and perhaps how often each stands.
pub fn unique(call: Call, with_counts: bool) -> Result<Plan> {
    let (mut known, mut firsts, mut numbers, mut counts) = (HashMap::new(), Vec::new(), Vec::new(), Vec::new());
    for (key, place) in keys(call.inputs[0])?.into_iter().zip(0..) {
        let number = key.map_or(firsts.len(), |key| *known.entry(key).or_insert(firsts.len()));
        if number == firsts.len() {
            firsts.push(place);
            counts.push(0);
        }
        counts[number] += 1;
        numbers.push(number as i64);
    }
    let plan = values_at(call.inputs[0], firsts)?.and(longs(numbers)?)?;
    if with_counts { plan.and(longs(counts)?) } else { Ok(plan) }
}

/// The elements of the first vector that the second lacks, and their places.
pub fn difference(call: Call) -> Result<Plan> {
    let [x, unwanted] = call.first_inputs()?;
    ensure!(x.rank() == 1 && unwanted.rank() == 1, "both inputs must be vectors");
    ensure!(x.dtype() == unwanted.dtype(), "the inputs differ in type");
    let unwanted: HashSet<i64> = keys(unwanted)?.into_iter().flatten().collect();
    let kept = keys(x)?.into_iter().zip(0..).filter(|(key, _)| key.is_none_or(|key| !unwanted.contains(&key)));
    let places: Vec<i64> = kept.map(|(_, place)| place).collect();
    values_at(x, places.clone())?.and(longs(places)?)
}
