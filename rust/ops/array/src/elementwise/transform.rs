//! Legacy ops of one array.

use nd4rs_cpu::formulas::activation::*;
use nd4rs_cpu::formulas::arithmetic::*;
use nd4rs_cpu::formulas::comparison::*;
use nd4rs_cpu::formulas::math::*;
use nd4rs_op::Family::{TransformAny, TransformBool, TransformFloat, TransformSame, TransformStrict};
use nd4rs_op::{Elementwise, Op, leading_params};

use super::condition;

pub static OPS: &[Op] = &[
    Op::legacy(TransformAny, 0, "old_assign", &Elementwise::COPY),
    Op::legacy(
        TransformBool,
        5,
        "match_condition_transform",
        &Elementwise::paired(&MATCHES).params(condition::matching),
    ),
    Op::legacy(TransformBool, 7, "bool_not", &Elementwise::paired(&IS_ZERO)),
    Op::legacy(TransformFloat, 1, "sqrt", &Elementwise::paired(&SQRT)),
    Op::legacy(TransformSame, 0, "abs", &Elementwise::paired(&ABS)),
    Op::legacy(TransformSame, 1, "sign", &Elementwise::paired(&SIGN)),
    Op::legacy(TransformSame, 3, "neg", &Elementwise::paired(&NEGATE)),
    Op::legacy(TransformSame, 5, "timesoneminus", &Elementwise::paired(&TIMES_ONE_MINUS)),
    Op::legacy(TransformSame, 6, "cube", &Elementwise::paired(&CUBE)),
    Op::legacy(TransformSame, 7, "oneminus", &Elementwise::paired(&ONE_MINUS)),
    Op::legacy(TransformSame, 12, "square", &Elementwise::paired(&SQUARE)),
    Op::legacy(TransformSame, 13, "cas", &Elementwise::paired(&SET_WHERE_MATCHING).params(condition::replacing)),
    Op::legacy(TransformStrict, 13, "_swishderivative", &Elementwise::paired(&SWISH_DERIVATIVE)),
    Op::legacy(TransformStrict, 23, "exp", &Elementwise::paired(&EXP)),
    Op::legacy(TransformStrict, 24, "log", &Elementwise::paired(&LOG)),
    Op::legacy(TransformStrict, 26, "sigmoid", &Elementwise::paired(&SIGMOID)),
    Op::legacy(TransformStrict, 28, "softplus", &Elementwise::paired(&SOFTPLUS)),
    Op::legacy(TransformStrict, 29, "tanh", &Elementwise::paired(&TANH)),
    Op::legacy(TransformStrict, 33, "hardtanh", &Elementwise::paired(&HARD_TANH)),
    Op::legacy(TransformStrict, 34, "softsign", &Elementwise::paired(&SOFTSIGN)),
    Op::legacy(TransformStrict, 36, "hard_sigmoid", &Elementwise::paired(&HARD_SIGMOID)),
    Op::legacy(TransformStrict, 37, "rational_tanh", &Elementwise::paired(&RATIONAL_TANH)),
    Op::legacy(TransformStrict, 38, "rectified_tanh", &Elementwise::paired(&RECTIFIED_TANH)),
    Op::legacy(TransformStrict, 42, "selu", &Elementwise::paired(&ELU).params(|_| Ok(leading_params(&SELU_SCALES)))),
    Op::legacy(TransformStrict, 43, "swish", &Elementwise::paired(&SWISH)),
    Op::legacy(TransformStrict, 53, "gelu", &Elementwise::paired(&GELU)),
    Op::legacy(TransformStrict, 54, "_geluderivative", &Elementwise::paired(&GELU_DERIVATIVE)),
    Op::legacy(TransformStrict, 57, "mish", &Elementwise::paired(&MISH)),
    Op::legacy(TransformStrict, 58, "_mishderivative", &Elementwise::paired(&MISH_DERIVATIVE)),
];
