//! Arithmetic, comparisons, logic and conversions.

use nd4rs_core::{DType, Result, ensure};
use nd4rs_op::array::Array;
use nd4rs_spec::Formula;
use nd4rs_spec::formulas::arithmetic::*;
use nd4rs_spec::formulas::comparison::*;
use nd4rs_spec::formulas::division::{FLOORED_REMAINDER, TRUNCATED_REMAINDER};
use nd4rs_spec::formulas::logic::{BITS_AND, BITS_OR, BITS_XOR, BOTH, EITHER, JUST_ONE};
use nd4rs_spec::formulas::math::*;
use nd4rs_spec::formulas::shift::{SHIFT_LEFT, SHIFT_RIGHT};
use nd4rs_spec::formulas::special::ERF;

use super::Operator;
use crate::arrays::{Arrays, apply, apply_as, filled, select};
use crate::call::Call;
use crate::dtype_of_code;

pub static OPERATORS: &[Operator] = &[
    Operator::unary("Abs", &ABS),
    Operator::unary("Acos", &ACOS),
    Operator::unary("Acosh", &ACOSH),
    Operator::unary("Asin", &ASIN),
    Operator::unary("Asinh", &ASINH),
    Operator::unary("Atan", &ATAN),
    Operator::unary("Atanh", &ATANH),
    Operator::unary("Ceil", &CEILING),
    Operator::unary("Cos", &COS),
    Operator::unary("Cosh", &COSH),
    Operator::unary("Erf", &ERF),
    Operator::unary("Exp", &EXP),
    Operator::unary("Expm1", &EXPM1),
    Operator::unary("Floor", &FLOOR),
    Operator::unary("IsNaN", &IS_NAN),
    Operator::unary("Log", &LOG),
    Operator::unary("Log1p", &LOG1P),
    Operator::unary("Neg", &NEGATE),
    Operator::unary("Not", &IS_ZERO),
    Operator::unary("Reciprocal", &RECIPROCAL),
    Operator::unary("Round", &ROUND_TO_EVEN),
    Operator::unary("Sign", &SIGN),
    Operator::unary("Sin", &SIN),
    Operator::unary("Sinh", &SINH),
    Operator::unary("Sqrt", &SQRT),
    Operator::unary("Tan", &TAN),
    Operator::binary("Add", &ADD),
    Operator::binary("And", &BOTH),
    Operator::binary("BitwiseAnd", &BITS_AND),
    Operator::binary("BitwiseOr", &BITS_OR),
    Operator::binary("BitwiseXor", &BITS_XOR),
    Operator::binary("Div", &DIVIDE),
    Operator::binary("Equal", &EQUAL),
    Operator::binary("Greater", &GREATER),
    Operator::binary("GreaterOrEqual", &GREATER_OR_EQUAL),
    Operator::binary("Less", &LESS),
    Operator::binary("LessOrEqual", &LESS_OR_EQUAL),
    Operator::binary("Mul", &MULTIPLY),
    Operator::binary("Or", &EITHER),
    Operator::binary("Sub", &SUBTRACT),
    Operator::binary("Xor", &JUST_ONE),
    Operator::one("BitShift", shift).inputs(2).attributes("direction"),
    Operator::one("BitwiseNot", invert),
    Operator::one("Cast", cast).since(6).attributes("to saturate round_mode"),
    Operator::one("CastLike", |call| call.at(0)?.cast(call.at(1)?.dtype()))
        .inputs(2)
        .attributes("saturate round_mode"),
    Operator::one("Clip", clip).inputs(3).attributes("min max"),
    Operator::one("IsInf", is_infinite).attributes("detect_negative detect_positive"),
    Operator::one("Max", |call| fold(call, &MAXIMUM)).variadic(),
    Operator::one("Mean", mean).variadic(),
    Operator::one("Min", |call| fold(call, &MINIMUM)).variadic(),
    Operator::one("Mod", remainder).inputs(2).attributes("fmod"),
    Operator::one("Pow", power).inputs(2),
    Operator::one("Sum", |call| fold(call, &ADD)).variadic(),
    Operator::one("Where", |call| select(call.at(0)?, call.at(1)?, call.at(2)?)).inputs(3),
];

fn invert<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    let x = call.at(0)?;
    apply(&BITS_XOR, &[x, &filled(call.cx, DType::I64, &[], -1.0)?.cast(x.dtype())?], &[])
}

fn cast<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    call.at(0)?.cast(dtype_of_code(call.needed_int("to")?)?)
}

fn fold<'a>(call: &Call<'a>, formula: &Formula) -> Result<Array<'a>> {
    let mut rest = call.rest(1)?.into_iter();
    rest.try_fold(call.at(0)?.clone(), |so_far, next| apply(formula, &[&so_far, next], &[]))
}

fn mean<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    let first = call.at(0)?;
    // A sum of halves could overflow.
    let sum = call.rest(1)?.into_iter().try_fold(first.clone(), |sum, next| sum.plus(next))?;
    apply_as(first.dtype(), &DIVIDE, &[&sum, &sum.number(call.inputs.len() as f64)?], &[])
}

fn shift<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    ensure!(call.text("direction")?.is_some(), "'direction' is needed");
    let formula = call.choice("direction", &[("LEFT", &SHIFT_LEFT), ("RIGHT", &SHIFT_RIGHT)])?;
    apply(formula, &[call.at(0)?, call.at(1)?], &[])
}

fn remainder<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    let formula = if call.flag("fmod")? { &TRUNCATED_REMAINDER } else { &FLOORED_REMAINDER };
    apply(formula, &[call.at(0)?, call.at(1)?], &[])
}

fn power<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    let (base, exponent) = (call.at(0)?, call.at(1)?);
    if !base.dtype().is_float() && exponent.dtype().is_float() {
        // FLOAT does not hold every integer.
        return apply(&POWER, &[base, &exponent.cast(DType::F64)?], &[]);
    }
    match (exponent.rank() == 0).then(|| exponent.item::<f64>()).transpose()? {
        Some(2.0) => apply(&SQUARE, &[base], &[]),
        Some(3.0) => apply(&CUBE, &[base], &[]),
        _ => apply(&POWER, &[base, exponent], &[]),
    }
}

fn clip<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    let mut result = call.at(0)?.clone();
    if result.dtype().is_float() {
        let lowest = call.item(1)?.or(call.float("min")?).unwrap_or(f64::NEG_INFINITY);
        let highest = call.item(2)?.or(call.float("max")?).unwrap_or(f64::INFINITY);
        return apply(&CLIP, &[&result], &[lowest, highest]);
    }
    for (place, formula) in [(1, &MAXIMUM), (2, &MINIMUM)] {
        if let Some(bound) = call.optional(place) {
            result = apply(formula, &[&result, &bound.shaped(&[])?], &[])?;
        }
    }
    Ok(result)
}

fn is_infinite<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    let x = call.at(0)?;
    match [call.int_or("detect_negative", 1)?, call.int_or("detect_positive", 1)?] {
        [0, 0] => filled(call.cx, DType::Bool, x.shape(), 0.0),
        [0, _] => apply(&EQUAL, &[x, &x.number(f64::INFINITY)?], &[]),
        [_, 0] => apply(&EQUAL, &[x, &x.number(f64::NEG_INFINITY)?], &[]),
        _ => apply(&IS_INFINITE, &[x], &[]),
    }
}
