//! Legacy ops of an array and a number.

use nd4rs_cpu::formulas::activation::{LEAKY_RELU, RELU6};
use nd4rs_cpu::formulas::arithmetic::*;
use nd4rs_cpu::formulas::comparison::*;
use nd4rs_cpu::formulas::math::POWER;
use nd4rs_op::Family::{Scalar, ScalarBool};
use nd4rs_op::{Elementwise, Op};

pub static OPS: &[Op] = &[
    Op::legacy(Scalar, 0, "add_scalar", &Elementwise::paired(&ADD).with_scalar()),
    Op::legacy(Scalar, 1, "sub_scalar", &Elementwise::paired(&SUBTRACT).with_scalar()),
    Op::legacy(Scalar, 2, "mul_scalar", &Elementwise::paired(&MULTIPLY).with_scalar()),
    Op::legacy(Scalar, 3, "div_scalar", &Elementwise::paired(&DIVIDE).with_scalar()),
    Op::legacy(Scalar, 4, "rdiv_scalar", &Elementwise::paired(&REVERSE_DIVIDE).with_scalar()),
    Op::legacy(Scalar, 5, "rsub_scalar", &Elementwise::paired(&REVERSE_SUBTRACT).with_scalar()),
    Op::legacy(Scalar, 6, "max_scalar", &Elementwise::paired(&MAXIMUM).with_scalar()),
    Op::legacy(Scalar, 13, "scalar_min", &Elementwise::paired(&MINIMUM).with_scalar()),
    Op::legacy(Scalar, 14, "set_scalar", &Elementwise::COPY.with_scalar()),
    Op::legacy(Scalar, 31, "pow", &Elementwise::paired(&POWER).with_scalar()),
    Op::legacy(Scalar, 35, "leakyrelu", &Elementwise::paired(&LEAKY_RELU).with_scalar()),
    Op::legacy(Scalar, 37, "replace_nans", &Elementwise::paired(&REPLACE_NAN).with_scalar()),
    Op::legacy(Scalar, 39, "relu", &Elementwise::paired(&MAXIMUM).with_scalar()),
    Op::legacy(Scalar, 40, "relu6", &Elementwise::paired(&RELU6).with_scalar()),
    Op::legacy(ScalarBool, 0, "equals_scalar", &Elementwise::paired(&EQUAL).with_scalar()),
    Op::legacy(ScalarBool, 1, "greaterthan_scalar", &Elementwise::paired(&GREATER).with_scalar()),
    Op::legacy(ScalarBool, 2, "lessthan_scalar", &Elementwise::paired(&LESS).with_scalar()),
    Op::legacy(ScalarBool, 4, "greaterthanorequal_scalar", &Elementwise::paired(&GREATER_OR_EQUAL).with_scalar()),
    Op::legacy(ScalarBool, 6, "notequals_scalar", &Elementwise::paired(&NOT_EQUAL).with_scalar()),
    Op::legacy(ScalarBool, 11, "lessthanorequal_scalar", &Elementwise::paired(&LESS_OR_EQUAL).with_scalar()),
];
