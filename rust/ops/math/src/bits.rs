//! Ops on the bits of integers. A result has the type of the first input.

use nd4rs_core::{DType, Dims, Layout, Order, Output, Result, View, ensure};
use nd4rs_dispatch::Context;
use nd4rs_op::plan::{Plan, Planned, PlannedInPlace, shaped};
use nd4rs_op::{AxisMarks, Call, Op, Reshaped, Spec};
use nd4rs_spec::formulas::arithmetic::MULTIPLY;
use nd4rs_spec::formulas::comparison::{GREATER, IS_NONZERO};
use nd4rs_spec::formulas::logic::{BITS_AND, BITS_OR, BITS_XOR};
use nd4rs_spec::formulas::shift::*;
use nd4rs_spec::{Formula, Params, leading_params};

use crate::steps::{broadcast_spec, ensure_integers, map_into, reduce_all, sum_of};

/// What each bit of a byte is worth, highest first.
const BIT_VALUES: [u8; 8] = [128, 64, 32, 16, 8, 4, 2, 1];

macro_rules! row {
    ($name:literal, $formula:ident) => {
        Op::custom($name, &PlannedInPlace(|call| combine(call, &$formula))).inputs(2)
    };
}

pub static OPS: &[Op] = &[
    row!("bitwise_and", BITS_AND),
    row!("bitwise_or", BITS_OR),
    row!("bitwise_xor", BITS_XOR),
    row!("shift_bits", SHIFT_LEFT),
    row!("rshift_bits", SHIFT_RIGHT),
    row!("cyclic_shift_bits", ROTATE_LEFT),
    row!("cyclic_rshift_bits", ROTATE_RIGHT),
    Op::custom("toggle_bits", &Planned(toggle))
        .inputs(Op::VARIABLE)
        .outputs(Op::VARIABLE)
        .in_place(),
    Op::custom("bits_hamming_distance", &Planned(hamming_distance)).inputs(2).in_place(),
    Op::custom("compare_and_bitpack", &Planned(compare_and_pack)).inputs(2),
];

fn bit_width(x: View) -> f64 {
    8.0 * x.dtype().width() as f64
}

fn map_bits(cx: &Context, formula: &Formula, x: View, y: View, output: Output) -> Result<()> {
    let dtype = x.dtype().computed_with(y.dtype());
    cx.map_as(dtype, formula, &[x, y], &[output], &leading_params(&[bit_width(x)]))
}

fn combine<'a>(call: Call<'a>, formula: &'static Formula) -> Result<Plan<'a>> {
    let [x, y] = call.first_inputs()?;
    ensure_integers(&[x, y])?;
    Plan::one(broadcast_spec(&[x, y])?, move |cx, output| map_bits(cx, formula, x, y, output))
}

fn toggle(call: Call) -> Result<Plan> {
    call.first_inputs::<1>()?;
    ensure_integers(call.inputs)?;
    Plan::many(call.inputs.iter().copied().map(Spec::like), move |cx, outputs| {
        let all_ones = View::scalar(&-1_i32);
        for (&x, &output) in call.inputs.iter().zip(outputs) {
            map_bits(cx, &BITS_XOR, x, all_ones, output)?;
        }
        Ok(())
    })
}

fn hamming_distance(call: Call) -> Result<Plan> {
    let [x, y] = call.first_inputs()?;
    ensure_integers(&[x])?;
    ensure!(
        x.len() == y.len() && x.dtype() == y.dtype(),
        "the inputs must have one length and one type"
    );
    Plan::one(Spec::new(DType::I64, &[]), move |cx, output| {
        let y = Reshaped::new(cx, y, x.shape())?;
        let distance: i64 =
            reduce_all(cx, sum_of(&DIFFERING_BITS), &[x, y.view()], &[bit_width(x)])?;
        cx.write_values(&[distance], output)
    })
}

/// Packs whether each element is above a threshold, eight to a byte and the first highest. Truth
/// values go as they are.
fn compare_and_pack(call: Call) -> Result<Plan> {
    let [x, threshold] = call.first_inputs()?;
    ensure!(threshold.len() == 1, "the threshold must be one number");
    ensure!(
        x.shape().last().is_some_and(|size| size % 8 == 0),
        "the size of the last axis must be a multiple of 8"
    );
    let mut shape = Dims::from_slice(x.shape());
    shape[x.rank() - 1] /= 8;
    Plan::one(Spec { dtype: DType::U8, ..shaped(x, &shape) }, move |cx, output| {
        let bits = cx.scratch(DType::Bool, x.shape(), Order::RowMajor)?;
        if x.dtype() == DType::Bool {
            map_into(cx, &IS_NONZERO, &[x], &[], bits.output())?;
        } else {
            map_into(cx, &GREATER, &[x, threshold], &[], bits.output())?;
        }
        shape.push(8);
        let bytes = Reshaped::new(cx, bits.view(), &shape)?;
        let within_bytes: AxisMarks = (0..shape.len()).map(|axis| axis == x.rank()).collect();
        let one_byte = Layout::dense(&[8], Order::RowMajor)?;
        let factors = [bytes.view(), View::of_slice(&BIT_VALUES, &one_byte)];
        cx.reduce(sum_of(&MULTIPLY), &factors, &within_bytes, &Params::default(), output)
    })
}
