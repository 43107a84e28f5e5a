use nd4rs_core::ensure;
use nd4rs_cpu::elementwise::Formula;
use nd4rs_cpu::exact;
use nd4rs_cpu::formulas::arithmetic::*;
use nd4rs_cpu::formulas::comparison::*;
use nd4rs_cpu::formulas::division::*;
use nd4rs_cpu::formulas::logic::*;
use nd4rs_cpu::formulas::math::*;
use nd4rs_cpu::formulas::special::*;
use nd4rs_op::{Elementwise, Op, leading_params};

use super::clip::ClipByValue;

const BINARY: [i8; 4] = [2, 1, 0, 0];

/// As on nd4j-native, two arrays must have one type. A single number may have any.
const fn comparison(formula: &'static Formula) -> Elementwise {
    Elementwise::broadcast(formula).driven_by(exact::compare).params(|call| {
        let [x, y] = call.first_inputs()?;
        ensure!(x.dtype() == y.dtype() || x.len() <= 1 || y.len() <= 1, "the arrays differ in type: cast one of them");
        Ok(leading_params(&[]))
    })
}

pub static OPS: &[Op] = &[
    Op::custom("add", BINARY, &Elementwise::broadcast(&ADD)),
    Op::custom("subtract", BINARY, &Elementwise::broadcast(&SUBTRACT)).also(&["Sub", "sub"]),
    Op::custom("multiply", BINARY, &Elementwise::broadcast(&MULTIPLY)).also(&["Mul"]),
    Op::custom("divide", BINARY, &Elementwise::broadcast(&DIVIDE)).also(&["Div"]),
    Op::custom("reversesubtract", BINARY, &Elementwise::broadcast(&REVERSE_SUBTRACT)).also(&["RSub"]),
    Op::custom("reversedivide", BINARY, &Elementwise::broadcast(&REVERSE_DIVIDE)).also(&["RDiv"]),
    Op::custom("squaredsubtract", BINARY, &Elementwise::broadcast(&SQUARED_DIFFERENCE)).also(&["squareddifference"]),
    Op::custom("realdiv", BINARY, &Elementwise::broadcast(&DIVIDE)).also(&["RealDiv"]),
    Op::custom("divide_no_nan", BINARY, &Elementwise::broadcast(&QUOTIENT_OR_ZERO)),
    Op::custom("floordiv", BINARY, &Elementwise::broadcast(&FLOORED_QUOTIENT)),
    Op::custom("truncatediv", BINARY, &Elementwise::broadcast(&TRUNCATED_QUOTIENT)),
    Op::custom("floormod", BINARY, &Elementwise::broadcast(&FLOORED_REMAINDER)),
    Op::custom("mod", BINARY, &Elementwise::broadcast(&FLOORED_REMAINDER)),
    Op::custom("reversemod", BINARY, &Elementwise::broadcast(&REVERSE_TRUNCATED_REMAINDER)),
    Op::custom("tf_atan2", BINARY, &Elementwise::broadcast(&ATAN2)),
    Op::custom("igamma", BINARY, &Elementwise::broadcast(&LOWER_GAMMA)),
    Op::custom("igammac", BINARY, &Elementwise::broadcast(&UPPER_GAMMA)),
    Op::custom("boolean_and", BINARY, &Elementwise::broadcast(&BITS_AND)),
    Op::custom("boolean_or", BINARY, &Elementwise::broadcast(&BITS_OR)),
    Op::custom("boolean_xor", BINARY, &Elementwise::broadcast(&BITS_XOR)),
    Op::custom("boolean_not", [1, 1, 0, 0], &Elementwise::broadcast(&IS_ZERO)).in_place(),
    Op::custom("maximum", BINARY, &Elementwise::broadcast(&MAXIMUM)),
    Op::custom("minimum", BINARY, &Elementwise::broadcast(&MINIMUM)),
    Op::custom("Pow", BINARY, &Elementwise::broadcast(&POWER)),
    Op::custom("equals", BINARY, &comparison(&EQUAL)).also(&["equal"]),
    Op::custom("not_equals", BINARY, &comparison(&NOT_EQUAL)),
    Op::custom("less", BINARY, &comparison(&LESS)),
    Op::custom("less_equal", BINARY, &comparison(&LESS_OR_EQUAL)),
    Op::custom("greater", BINARY, &comparison(&GREATER)),
    Op::custom("greater_equal", BINARY, &comparison(&GREATER_OR_EQUAL)),
    Op::custom("clipbyvalue", [-2, 1, -2, 0], &ClipByValue).in_place().also(&["ClipByValue"]),
];
