//! Compares and selects numbers of different types by their values. No type holds both every LONG
//! and every DOUBLE or UINT64.

use nd4rs_core::{DType, Output, Result, View};
use nd4rs_spec::formulas::activation::UNLESS_NEGATIVE;
use nd4rs_spec::formulas::arithmetic::{ABS, SUBTRACT};
use nd4rs_spec::formulas::comparison::{GAP, GAP_OF_MAGNITUDE, GAP_OF_VALUE, IGNORES_OPERAND};
use nd4rs_spec::{Formula, Params};

use crate::Context;

fn exceeds_double(x: &View) -> bool {
    matches!(x.dtype(), DType::I64 | DType::U64)
}

/// Applies a comparison of two inputs. `shared` is the type that arithmetic on them would work in.
#[inline]
pub fn compare(
    cx: &Context,
    shared: DType,
    formula: &Formula,
    inputs: &[View],
    outputs: &[Output],
    params: &Params,
) -> Result<()> {
    let loses_digits = |input: &View| match shared {
        DType::F32 => matches!(input.dtype(), DType::I32 | DType::U32) || exceeds_double(input),
        DType::F64 => exceeds_double(input),
        DType::U64 => matches!(input.dtype(), DType::I8 | DType::I16 | DType::I32 | DType::I64),
        _ => false,
    };
    if inputs.iter().any(loses_digits) {
        return compare_widely(cx, formula, inputs, outputs, params);
    }
    cx.map_as(shared, formula, inputs, outputs, params)
}

/// Applies [`nd4rs_spec::formulas::comparison::MATCHES_OPERAND`], which has no loops for integers.
pub fn match_operand(
    cx: &Context,
    shared: DType,
    formula: &Formula,
    inputs: &[View],
    outputs: &[Output],
    params: &Params,
) -> Result<()> {
    let (x, y) = (inputs[0], inputs[1]);
    let [.., mode] = *params;
    if mode == IGNORES_OPERAND || inputs.iter().all(|input| input.dtype().is_float()) {
        return cx.map_as(shared, formula, inputs, outputs, params);
    } else if mode != GAP_OF_MAGNITUDE {
        return compare_widely(cx, formula, inputs, outputs, params);
    }
    // The magnitude of the least LONG fits only UINT64.
    let dtype = if x.dtype().is_float() { x.dtype() } else { DType::U64 };
    let magnitudes = cx.scratch(dtype, x.shape(), x.order())?;
    let computed = x.dtype().computed_with(DType::I64);
    cx.map_as(computed, &ABS, &[x], &[magnitudes.output()], params)?;
    let mut of_value = *params;
    of_value[5] = GAP_OF_VALUE;
    compare_widely(cx, formula, &[magnitudes.view(), y], outputs, &of_value)
}

/// Applies a function of real numbers that changes its first input only where that is negative.
pub fn rectify(
    cx: &Context,
    shared: DType,
    formula: &Formula,
    inputs: &[View],
    outputs: &[Output],
    params: &Params,
) -> Result<()> {
    let (x, output) = (inputs[0], outputs[0]);
    if !exceeds_double(&x) || !exceeds_double(&output.view()) {
        return cx.map_as(shared, formula, inputs, outputs, params);
    }
    let rounded = cx.scratch(output.dtype(), output.shape(), output.order())?;
    cx.map_as(shared, formula, inputs, &[rounded.output()], params)?;
    cx.map_as(x.dtype(), &UNLESS_NEGATIVE, &[x, rounded.view()], outputs, params)
}

/// Works in DOUBLE. Where that would round an input, it compares their gap with zero, since that
/// has the right sign.
fn compare_widely(
    cx: &Context,
    formula: &Formula,
    inputs: &[View],
    outputs: &[Output],
    params: &Params,
) -> Result<()> {
    if !inputs.iter().any(exceeds_double) {
        return cx.map_as(DType::F64, formula, inputs, outputs, params);
    }
    let order = outputs[0].order();
    let residues = cx.scratch(DType::I64, outputs[0].shape(), order)?;
    let gaps = cx.scratch(DType::F64, outputs[0].shape(), order)?;
    cx.map_as(DType::U64, &SUBTRACT, inputs, &[residues.output()], params)?;
    let operands = [inputs[0], inputs[1], residues.view()];
    cx.map_as(DType::F64, &GAP, &operands, &[gaps.output()], params)?;
    cx.map_as(DType::F64, formula, &[gaps.view(), View::scalar(&0.0_f64)], outputs, params)
}
