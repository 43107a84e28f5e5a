//! Ops on the bits of integers. A result has the type of the first input.

use nd4rs_core::{DType, Dims, Layout, Order, Result, Tensor, View, ensure};
use nd4rs_cpu::elementwise::{Formula, Params, apply_as};
use nd4rs_cpu::formulas::arithmetic::MULTIPLY;
use nd4rs_cpu::formulas::comparison::{GREATER, IS_NONZERO};
use nd4rs_cpu::formulas::logic::{BITS_AND, BITS_OR, BITS_XOR};
use nd4rs_cpu::formulas::shift::*;
use nd4rs_cpu::reduce::reduce;
use nd4rs_op::plan::{Plan, Planned, PlannedInPlace, shaped, write_values};
use nd4rs_op::{AxisMarks, Call, Op, Reshaped, Spec, leading_params};

use crate::steps::{broadcast_spec, ensure_integers, sum_of, total, write};

const BINARY: [i8; 4] = [2, 1, 0, 0];

macro_rules! row {
    ($name:literal, $formula:ident) => {
        Op::custom($name, BINARY, &PlannedInPlace(|call| combine(call, &$formula)))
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
    Op::custom("toggle_bits", [-1, -1, 0, 0], &Planned(toggle)).in_place(),
    Op::custom("bits_hamming_distance", BINARY, &Planned(hamming_distance)).in_place(),
    Op::custom("compare_and_bitpack", BINARY, &Planned(compare_and_pack)),
];

fn width_of(x: View) -> f64 {
    8.0 * x.dtype().width() as f64
}

fn write_bits(formula: &Formula, x: View, y: View, output: View) -> Result<()> {
    apply_as(x.dtype().computed_with(y.dtype()), formula, &[x, y], &[output], &leading_params(&[width_of(x)]));
    Ok(())
}

fn combine<'a>(call: Call<'a>, formula: &'static Formula) -> Result<Plan<'a>> {
    let [x, y] = call.first_inputs()?;
    ensure_integers(&[x, y])?;
    Plan::one(broadcast_spec(&[x, y])?, move |output| write_bits(formula, x, y, output))
}

fn toggle(call: Call) -> Result<Plan> {
    call.first_inputs::<1>()?;
    ensure_integers(call.inputs)?;
    Plan::many(call.inputs.iter().copied().map(Spec::like), move |outputs| {
        call.inputs.iter().zip(outputs).try_for_each(|(&x, &to)| write_bits(&BITS_XOR, x, View::scalar(&-1_i32), to))
    })
}

fn hamming_distance(call: Call) -> Result<Plan> {
    let [x, y] = call.first_inputs()?;
    ensure_integers(&[x])?;
    ensure!(x.len() == y.len() && x.dtype() == y.dtype(), "the inputs must have one length and one type");
    Plan::one(Spec::new(DType::I64, &[]), move |output| {
        let y = Reshaped::new(y, x.shape())?;
        write_values(&mut [total::<i64>(sum_of(&DIFFERING_BITS), &[x, y.view()], &[width_of(x)])?], output)
    })
}

/// Packs whether each element is above a threshold, eight to a byte and the first highest. Truth values go as they are.
fn compare_and_pack(call: Call) -> Result<Plan> {
    let [x, threshold] = call.first_inputs()?;
    ensure!(threshold.len() == 1, "the threshold must be one number");
    ensure!(x.shape().last().is_some_and(|size| size % 8 == 0), "the size of the last axis must be a multiple of 8");
    let mut shape = Dims::from_slice(x.shape());
    shape[x.rank() - 1] /= 8;
    Plan::one(Spec { dtype: DType::U8, ..shaped(x, &shape) }, move |output| {
        let bits = Tensor::new(DType::Bool, x.shape(), Order::RowMajor)?;
        if x.dtype() == DType::Bool {
            write(&IS_NONZERO, &[x], &[], bits.view())?;
        } else {
            write(&GREATER, &[x, threshold], &[], bits.view())?;
        }
        shape.push(8);
        let within_bytes: AxisMarks = (0..shape.len()).map(|axis| axis == x.rank()).collect();
        let (mut values, layout) = ([128_u8, 64, 32, 16, 8, 4, 2, 1], Layout::dense(&[8], Order::RowMajor)?);
        let bytes = Reshaped::new(bits.view(), &shape)?;
        let inputs = [bytes.view(), View::of_slice(&mut values, &layout)];
        reduce(sum_of(&MULTIPLY), &inputs, &within_bytes, &Params::default(), output)
    })
}
