//! Legacy ops of one array.

use nd4rs_core::Result;
use nd4rs_op::Family::{
    TransformAny, TransformBool, TransformFloat, TransformSame, TransformStrict,
};
use nd4rs_op::{Call, Elementwise, Op, Text};
use nd4rs_spec::formulas::activation::*;
use nd4rs_spec::formulas::arithmetic::*;
use nd4rs_spec::formulas::comparison::*;
use nd4rs_spec::formulas::math::*;
use nd4rs_spec::formulas::special::*;
use nd4rs_spec::{Formula, Params, leading_params};

use super::condition;

/// The cutoff of `stabilize` when a caller sends only its factor.
const DEFAULT_CUTOFF: f64 = 3.792_977_736_65;
const SMALLEST_NORMAL_HALF: f64 = 1.0 / 16384.0;

const fn of(formula: &'static Formula) -> Elementwise {
    Elementwise::paired(formula)
}

/// A derivative is the gradient's formula with a gradient of one.
const fn derivative(gradient: &'static Formula) -> Elementwise {
    of(gradient).with_one()
}

fn two_params(call: &Call) -> Result<Params> {
    call.first_floats::<2>().map(|values| leading_params(&values))
}

fn factor_and_cutoff(call: &Call) -> Result<Params> {
    let [factor] = call.first_floats()?;
    Ok(leading_params(&[factor, call.float_or(1, DEFAULT_CUTOFF)]))
}

pub static OPS: &[Op] = &[
    Op::legacy(TransformAny, 0, "old_assign", &Elementwise::COPY).text(Text::FIRST_TWO_INPUTS),
    Op::legacy(TransformBool, 1, "isinf", &of(&IS_INFINITE)),
    Op::legacy(TransformBool, 2, "isnan", &of(&IS_NAN)),
    Op::legacy(TransformBool, 3, "isfinite", &of(&IS_FINITE)),
    Op::legacy(TransformBool, 4, "is_inf_or_nan", &of(&IS_NOT_FINITE)),
    Op::legacy(
        TransformBool,
        5,
        "match_condition_transform",
        &of(&MATCHES).params(condition::matching),
    ),
    Op::legacy(TransformBool, 6, "is_positive", &of(&IS_POSITIVE)),
    Op::legacy(TransformBool, 7, "bool_not", &of(&IS_ZERO)),
    Op::legacy(TransformBool, 8, "is_negative", &of(&IS_NEGATIVE)),
    Op::legacy(TransformFloat, 1, "sqrt", &of(&SQRT)),
    Op::legacy(TransformFloat, 3, "rsqrt", &of(&RECIPROCAL_SQRT)),
    Op::legacy(TransformSame, 0, "abs", &of(&ABS)),
    Op::legacy(TransformSame, 1, "sign", &of(&SIGN)),
    Op::legacy(TransformSame, 2, "ones", &Elementwise::COPY.with_one()),
    Op::legacy(TransformSame, 3, "neg", &of(&NEGATE)),
    Op::legacy(TransformSame, 4, "round", &of(&ROUND)),
    Op::legacy(TransformSame, 5, "timesoneminus", &of(&TIMES_ONE_MINUS)),
    Op::legacy(TransformSame, 6, "cube", &of(&CUBE)),
    Op::legacy(TransformSame, 7, "oneminus", &of(&ONE_MINUS)),
    Op::legacy(TransformSame, 11, "reciprocal", &of(&RECIPROCAL)),
    Op::legacy(TransformSame, 12, "square", &of(&SQUARE)),
    Op::legacy(TransformSame, 13, "cas", &of(&SET_WHERE_MATCHING).params(condition::replacing)),
    Op::legacy(TransformSame, 15, "identity", &Elementwise::COPY).text(Text::FIRST_INPUT),
    Op::legacy(TransformSame, 17, "ceil", &of(&CEILING)),
    Op::legacy(TransformSame, 18, "floor", &of(&FLOOR)),
    Op::legacy(TransformSame, 19, "clip_by_value", &of(&CLIP).params(two_params)),
    Op::legacy(TransformSame, 21, "copy", &Elementwise::COPY),
    Op::legacy(TransformStrict, 2, "scaled_tanh", &of(&SCALED_TANH).params(two_params)),
    Op::legacy(TransformStrict, 3, "affine", &of(&AFFINE).params(two_params)),
    Op::legacy(TransformStrict, 4, "tanh_derivative", &derivative(&TANH_GRADIENT)),
    Op::legacy(TransformStrict, 5, "hardtanh_derivative", &derivative(&HARD_TANH_GRADIENT)),
    Op::legacy(TransformStrict, 6, "sigmoid_derivative", &derivative(&SIGMOID_GRADIENT)),
    Op::legacy(TransformStrict, 7, "softsign_derivative", &derivative(&SOFTSIGN_GRADIENT)),
    Op::legacy(TransformStrict, 8, "tan_derivative", &of(&TAN_DERIVATIVE)),
    Op::legacy(TransformStrict, 9, "selu_derivative", &of(&SELU_DERIVATIVE)),
    Op::legacy(TransformStrict, 10, "hard_sigmoid_derivative", &derivative(&HARD_SIGMOID_GRADIENT)),
    Op::legacy(
        TransformStrict,
        11,
        "rational_tanh_derivative",
        &derivative(&RATIONAL_TANH_GRADIENT),
    ),
    Op::legacy(
        TransformStrict,
        12,
        "rectified_tanh_derivative",
        &derivative(&RECTIFIED_TANH_GRADIENT),
    ),
    Op::legacy(TransformStrict, 13, "swish_derivative", &of(&SWISH_DERIVATIVE)),
    Op::legacy(TransformStrict, 14, "acosh_derivative", &of(&ACOSH_DERIVATIVE)),
    Op::legacy(TransformStrict, 15, "asinh_derivative", &of(&ASINH_DERIVATIVE)),
    Op::legacy(TransformStrict, 16, "sinh_derivative", &of(&COSH)),
    Op::legacy(TransformStrict, 17, "logsigmoid_derivative", &of(&LOG_SIGMOID_DERIVATIVE)),
    Op::legacy(TransformStrict, 18, "special_derivative", &of(&TIMES_ONE_MINUS)),
    Op::legacy(TransformStrict, 19, "stabilize", &of(&STABILISE).params(factor_and_cutoff)),
    Op::legacy(
        TransformStrict,
        20,
        "stabilize_fp16",
        &of(&POSITIVE_OR).params(|_| Ok(leading_params(&[SMALLEST_NORMAL_HALF]))),
    ),
    Op::legacy(TransformStrict, 21, "cube_derivative", &derivative(&CUBE_GRADIENT)),
    Op::legacy(TransformStrict, 22, "cos", &of(&COS)),
    Op::legacy(TransformStrict, 23, "exp", &of(&EXP)),
    Op::legacy(TransformStrict, 24, "log", &of(&LOG)),
    Op::legacy(TransformStrict, 25, "setrange", &of(&SET_RANGE).params(two_params)),
    Op::legacy(TransformStrict, 26, "sigmoid", &of(&SIGMOID)),
    Op::legacy(TransformStrict, 27, "sin", &of(&SIN)),
    Op::legacy(TransformStrict, 28, "softplus", &of(&SOFTPLUS)),
    Op::legacy(TransformStrict, 29, "tanh", &of(&TANH)),
    Op::legacy(TransformStrict, 30, "acos", &of(&ACOS)),
    Op::legacy(TransformStrict, 31, "asin", &of(&ASIN)),
    Op::legacy(TransformStrict, 32, "atan", &of(&ATAN)),
    Op::legacy(TransformStrict, 33, "hardtanh", &of(&HARD_TANH)),
    Op::legacy(TransformStrict, 34, "softsign", &of(&SOFTSIGN)),
    Op::legacy(TransformStrict, 36, "hard_sigmoid", &of(&HARD_SIGMOID)),
    Op::legacy(TransformStrict, 37, "rational_tanh", &of(&RATIONAL_TANH)),
    Op::legacy(TransformStrict, 38, "rectified_tanh", &of(&RECTIFIED_TANH)),
    Op::legacy(TransformStrict, 39, "sinh", &of(&SINH)),
    Op::legacy(TransformStrict, 40, "cosh", &of(&COSH)),
    Op::legacy(TransformStrict, 41, "tan", &of(&TAN)),
    Op::legacy(TransformStrict, 42, "selu", &of(&ELU).params(|_| Ok(leading_params(&SELU_SCALES)))),
    Op::legacy(TransformStrict, 43, "swish", &of(&SWISH)),
    Op::legacy(TransformStrict, 44, "log1p", &of(&LOG1P)),
    Op::legacy(TransformStrict, 45, "erf", &of(&ERF)),
    Op::legacy(TransformStrict, 46, "acosh", &of(&ACOSH)),
    Op::legacy(TransformStrict, 47, "asinh", &of(&ASINH)),
    Op::legacy(TransformStrict, 48, "rint", &of(&ROUND_TO_EVEN)),
    Op::legacy(TransformStrict, 49, "logsigmoid", &of(&LOG_SIGMOID)),
    Op::legacy(TransformStrict, 50, "erfc", &of(&ERFC)),
    Op::legacy(TransformStrict, 51, "expm1", &of(&EXPM1)),
    Op::legacy(TransformStrict, 52, "atanh", &of(&ATANH)),
    Op::legacy(TransformStrict, 53, "gelu", &of(&GELU)),
    Op::legacy(TransformStrict, 54, "gelu_derivative", &of(&GELU_DERIVATIVE)),
    Op::legacy(TransformStrict, 55, "precise_gelu", &of(&PRECISE_GELU)),
    Op::legacy(TransformStrict, 56, "precise_gelu_derivative", &of(&PRECISE_GELU_DERIVATIVE)),
    Op::legacy(TransformStrict, 57, "mish", &of(&MISH)),
    Op::legacy(TransformStrict, 58, "mish_derivative", &of(&MISH_DERIVATIVE)),
];
