//! Each rule takes the gradient of every lane's result, which broadcasts to the array.

use nd4rs_core::{DType, Result, Tensor, View};
use nd4rs_cpu::copy::copy;
use nd4rs_cpu::elementwise::{Formula, Params, apply_as};
use nd4rs_cpu::formulas::arithmetic::{ABS, MULTIPLY, NEGATE, SCALE};
use nd4rs_cpu::formulas::comparison::{Condition, IS_ZERO, SET_WHERE_MATCHING};
use nd4rs_cpu::formulas::division::QUOTIENT_OR_ZERO;
use nd4rs_cpu::formulas::gradient::{TIMES_DIFFERENCE, TIMES_SIGN};
use nd4rs_cpu::formulas::selection::{PRODUCT_OF_OTHERS, SELECT};
use nd4rs_cpu::reduce::{Fold, Reduction};
use nd4rs_cpu::search::mark_largest;
use nd4rs_op::arguments::{ensure_fits, ensure_shape};
use nd4rs_op::plan::Plan;
use nd4rs_op::{Call, Reshaped, Spec, leading_params};

use super::lanes::{Lanes, MEAN, NORM2};
use crate::steps::{computed, sum_of, write};

type Rule = fn(&Lanes, View, View) -> Result<()>;

/// `gradient` has a value for each lane, or one for them all.
fn planned<'a>(
    lanes: Lanes<'a>,
    gradient: View<'a>,
    rule: impl FnOnce(&Lanes, View, View) -> Result<()> + 'a,
) -> Result<Plan<'a>> {
    let shape = if gradient.len() == 1 { Default::default() } else { lanes.kept_shape() };
    ensure_fits(gradient, &shape)?;
    Plan::one(Spec::like(lanes.x), move |output| {
        if output.is_empty() { Ok(()) } else { rule(&lanes, Reshaped::new(gradient, &shape)?.view(), output) }
    })
}

pub fn by_rule(call: Call, rule: Rule) -> Result<Plan> {
    let [_, gradient] = call.first_inputs()?;
    planned(Lanes::of(call, 2)?, gradient, rule)
}

pub fn dot(call: Call) -> Result<Plan> {
    let [x, y, gradient] = call.first_inputs()?;
    ensure_shape(y, x.shape())?;
    let lanes = Lanes::of(call, 3)?;
    let [by_x, by_y] = [(x, y), (y, x)].map(|(x, other)| {
        let rule = move |_: &Lanes, gradient: View, output: View| write(&MULTIPLY, &[gradient, other], &[], output);
        planned(Lanes { x, ..lanes.clone() }, gradient, rule)
    });
    by_x?.and(by_y?)
}

pub fn sum(_: &Lanes, gradient: View, output: View) -> Result<()> {
    copy(gradient, output);
    Ok(())
}

pub fn mean(lanes: &Lanes, gradient: View, output: View) -> Result<()> {
    apply_as(gradient.dtype().real(), &SCALE, &[gradient], &[output], &leading_params(&[lanes.length().recip()]));
    Ok(())
}

pub fn norm1(lanes: &Lanes, gradient: View, output: View) -> Result<()> {
    write(&TIMES_SIGN, &[gradient, lanes.x], &[], output)
}

/// A lane of zeros gets zeros.
pub fn norm2(lanes: &Lanes, gradient: View, output: View) -> Result<()> {
    let factors = lanes.fold(NORM2, None)?;
    write(&QUOTIENT_OR_ZERO, &[gradient, factors.view()], &[], factors.view())?;
    write(&MULTIPLY, &[factors.view(), lanes.x], &[], output)
}

pub fn squared_norm(lanes: &Lanes, gradient: View, output: View) -> Result<()> {
    write(&MULTIPLY, &[computed(&SCALE, &[gradient], &[2.0])?.view(), lanes.x], &[], output)
}

pub fn variance(lanes: &Lanes, gradient: View, output: View) -> Result<()> {
    write(&TIMES_DIFFERENCE, &[gradient, lanes.x, lanes.fold(MEAN, None)?.view()], &[2.0 / lanes.freedom()], output)
}

/// A constant lane gets zeros.
pub fn standard_deviation(lanes: &Lanes, gradient: View, output: View) -> Result<()> {
    let factors = lanes.per_lane(DType::F64)?;
    let means = lanes.spread_into(true, factors.view())?;
    write(&QUOTIENT_OR_ZERO, &[gradient, factors.view()], &[], factors.view())?;
    write(&TIMES_DIFFERENCE, &[factors.view(), lanes.x, means.view()], &[lanes.freedom().recip()], output)
}

pub fn product(lanes: &Lanes, gradient: View, output: View) -> Result<()> {
    let zero_to_one = Condition { of_magnitude: false, centre: 0.0, low: 0.0, high: 0.0, negated: false }.params(1.0);
    let without_zeros = Reduction { map: Some(&SET_WHERE_MATCHING), fold: Fold::Product, finish: None };
    let products = lanes.per_lane(lanes.x.dtype().real())?;
    lanes.fold_into(without_zeros, None, &zero_to_one, products.view())?;
    write(&MULTIPLY, &[products.view(), gradient], &[], products.view())?;
    write(&PRODUCT_OF_OTHERS, &[lanes.x, products.view(), lanes.fold(sum_of(&IS_ZERO), None)?.view()], &[], output)
}

/// Gives the gradient to the first element of each lane whose `key` is largest.
fn to_winner(lanes: &Lanes, key: Option<&Formula>, gradient: View, output: View) -> Result<()> {
    let marks = Tensor::new(lanes.x.dtype().real(), lanes.x.shape(), lanes.x.order())?;
    if let Some(key) = key {
        apply_as(marks.view().dtype(), key, &[lanes.x], &[marks.view()], &Params::default());
    }
    mark_largest(if key.is_some() { marks.view() } else { lanes.x }, &lanes.along, marks.view())?;
    write(&SELECT, &[marks.view(), gradient, View::scalar(&0_u8)], &[], output)
}

pub fn largest(lanes: &Lanes, gradient: View, output: View) -> Result<()> {
    to_winner(lanes, None, gradient, output)
}

pub fn smallest(lanes: &Lanes, gradient: View, output: View) -> Result<()> {
    to_winner(lanes, Some(&NEGATE), gradient, output)
}

pub fn largest_magnitude(lanes: &Lanes, gradient: View, output: View) -> Result<()> {
    to_winner(lanes, Some(&ABS), gradient, output)?;
    write(&TIMES_SIGN, &[output, lanes.x], &[], output)
}
