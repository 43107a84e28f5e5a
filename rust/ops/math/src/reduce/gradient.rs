//! Each rule takes the gradient of every lane's result, which broadcasts to the array.

use nd4rs_core::{DType, Dims, Output, Result, View};
use nd4rs_dispatch::Context;
use nd4rs_op::arguments::{ensure_fits, ensure_shape};
use nd4rs_op::{Call, Plan, Reshaped, Spec};
use nd4rs_spec::formulas::arithmetic::{ABS, MULTIPLY, NEGATE, SCALE};
use nd4rs_spec::formulas::comparison::{Condition, IS_ZERO, SET_WHERE_MATCHING};
use nd4rs_spec::formulas::division::QUOTIENT_OR_ZERO;
use nd4rs_spec::formulas::gradient::{TIMES_DIFFERENCE, TIMES_SIGN};
use nd4rs_spec::formulas::selection::{PRODUCT_OF_OTHERS, SELECT};
use nd4rs_spec::{Fold, Formula, Params, Reduction, leading_params};

use super::lanes::{Lanes, MEAN, NORM2};
use crate::steps::{map_into, mapped, sum_of};

type Rule = fn(&Context, &Lanes, View, Output) -> Result<()>;

/// `gradient` has a value for each lane, or one for them all.
fn planned<'a>(
    lanes: Lanes<'a>,
    gradient: View<'a>,
    rule: impl FnOnce(&Context, &Lanes, View, Output) -> Result<()> + 'a,
) -> Result<Plan<'a>> {
    let shape = if gradient.len() == 1 { Dims::new() } else { lanes.kept_shape() };
    ensure_fits(gradient, &shape)?;
    Plan::one(Spec::like(lanes.x), move |cx, output| {
        if output.is_empty() {
            return Ok(());
        }
        rule(cx, &lanes, Reshaped::new(cx, gradient, &shape)?.view(), output)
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
        planned(Lanes { x, ..lanes.clone() }, gradient, move |cx, _, gradient, output| {
            map_into(cx, &MULTIPLY, &[gradient, other], &[], output)
        })
    });
    by_x?.and(by_y?)
}

pub fn sum(cx: &Context, _: &Lanes, gradient: View, output: Output) -> Result<()> {
    cx.copy(gradient, output)
}

pub fn mean(cx: &Context, lanes: &Lanes, gradient: View, output: Output) -> Result<()> {
    let params = leading_params(&[lanes.length().recip()]);
    cx.map_as(gradient.dtype().real(), &SCALE, &[gradient], &[output], &params)
}

pub fn norm1(cx: &Context, lanes: &Lanes, gradient: View, output: Output) -> Result<()> {
    map_into(cx, &TIMES_SIGN, &[gradient, lanes.x], &[], output)
}

/// A lane of zeros gets zeros.
pub fn norm2(cx: &Context, lanes: &Lanes, gradient: View, output: Output) -> Result<()> {
    let factors = lanes.fold(cx, NORM2, None)?;
    map_into(cx, &QUOTIENT_OR_ZERO, &[gradient, factors.view()], &[], factors.output())?;
    map_into(cx, &MULTIPLY, &[factors.view(), lanes.x], &[], output)
}

pub fn squared_norm(cx: &Context, lanes: &Lanes, gradient: View, output: Output) -> Result<()> {
    let doubled = mapped(cx, &SCALE, &[gradient], &[2.0])?;
    map_into(cx, &MULTIPLY, &[doubled.view(), lanes.x], &[], output)
}

pub fn variance(cx: &Context, lanes: &Lanes, gradient: View, output: Output) -> Result<()> {
    let means = lanes.fold(cx, MEAN, None)?;
    let scale = 2.0 / lanes.degrees_of_freedom();
    map_into(cx, &TIMES_DIFFERENCE, &[gradient, lanes.x, means.view()], &[scale], output)
}

/// A constant lane gets zeros.
pub fn standard_deviation(
    cx: &Context,
    lanes: &Lanes,
    gradient: View,
    output: Output,
) -> Result<()> {
    let factors = lanes.scratch(cx, DType::F64)?;
    let means = lanes.variance_into(cx, true, factors.output())?;
    map_into(cx, &QUOTIENT_OR_ZERO, &[gradient, factors.view()], &[], factors.output())?;
    let scale = lanes.degrees_of_freedom().recip();
    map_into(cx, &TIMES_DIFFERENCE, &[factors.view(), lanes.x, means.view()], &[scale], output)
}

pub fn product(cx: &Context, lanes: &Lanes, gradient: View, output: Output) -> Result<()> {
    let is_zero =
        Condition { of_magnitude: false, centre: 0.0, low: 0.0, high: 0.0, negated: false };
    let zero_to_one = is_zero.params(1.0);
    let without_zeros =
        Reduction { map: Some(&SET_WHERE_MATCHING), fold: Fold::Product, finish: None };
    let products = lanes.scratch(cx, lanes.x.dtype().real())?;
    cx.reduce(without_zeros, &[lanes.x], &lanes.along, &zero_to_one, products.output())?;
    map_into(cx, &MULTIPLY, &[products.view(), gradient], &[], products.output())?;
    let zero_counts = lanes.fold(cx, sum_of(&IS_ZERO), None)?;
    map_into(cx, &PRODUCT_OF_OTHERS, &[lanes.x, products.view(), zero_counts.view()], &[], output)
}

/// Gives the gradient to the first element of each lane whose `key` is largest.
fn to_argmax(
    cx: &Context,
    lanes: &Lanes,
    key: Option<&Formula>,
    gradient: View,
    output: Output,
) -> Result<()> {
    let x = lanes.x;
    let dtype = x.dtype().real();
    let marks = cx.scratch(dtype, x.shape(), x.order())?;
    let keys = match key {
        Some(key) => {
            cx.map_as(dtype, key, &[x], &[marks.output()], &Params::default())?;
            marks.view()
        }
        None => x,
    };
    cx.mark_largest(keys, &lanes.along, marks.output())?;
    map_into(cx, &SELECT, &[marks.view(), gradient, View::scalar(&0_u8)], &[], output)
}

pub fn largest(cx: &Context, lanes: &Lanes, gradient: View, output: Output) -> Result<()> {
    to_argmax(cx, lanes, None, gradient, output)
}

pub fn smallest(cx: &Context, lanes: &Lanes, gradient: View, output: Output) -> Result<()> {
    to_argmax(cx, lanes, Some(&NEGATE), gradient, output)
}

pub fn largest_magnitude(
    cx: &Context,
    lanes: &Lanes,
    gradient: View,
    output: Output,
) -> Result<()> {
    to_argmax(cx, lanes, Some(&ABS), gradient, output)?;
    map_into(cx, &TIMES_SIGN, &[output.view(), lanes.x], &[], output)
}
