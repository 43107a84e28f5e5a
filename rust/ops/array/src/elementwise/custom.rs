use nd4rs_core::ensure;
use nd4rs_cpu::formulas::arithmetic::*;
use nd4rs_cpu::formulas::comparison::*;
use nd4rs_cpu::formulas::math::POWER;
use nd4rs_op::{Elementwise, Op, leading_params};

const BINARY: [i8; 4] = [2, 1, 0, 0];

static CLIP_BY_VALUE: Elementwise = Elementwise::broadcast(&CLIP).params(|call| {
    let [lowest, highest] = call.first_floats()?;
    ensure!(lowest <= highest, "the lower bound {lowest} is above the upper bound {highest}");
    Ok(leading_params(&[lowest, highest]))
});

pub static OPS: &[Op] = &[
    Op::custom("add", BINARY, &Elementwise::broadcast(&ADD)),
    Op::custom("subtract", BINARY, &Elementwise::broadcast(&SUBTRACT)).also(&["Sub", "sub"]),
    Op::custom("multiply", BINARY, &Elementwise::broadcast(&MULTIPLY)).also(&["Mul"]),
    Op::custom("divide", BINARY, &Elementwise::broadcast(&DIVIDE)).also(&["Div"]),
    Op::custom("reversesubtract", BINARY, &Elementwise::broadcast(&REVERSE_SUBTRACT)).also(&["RSub"]),
    Op::custom("reversedivide", BINARY, &Elementwise::broadcast(&REVERSE_DIVIDE)).also(&["RDiv"]),
    Op::custom("squaredsubtract", BINARY, &Elementwise::broadcast(&SQUARED_DIFFERENCE)).also(&["squareddifference"]),
    Op::custom("maximum", BINARY, &Elementwise::broadcast(&MAXIMUM)),
    Op::custom("minimum", BINARY, &Elementwise::broadcast(&MINIMUM)),
    Op::custom("Pow", BINARY, &Elementwise::broadcast(&POWER)),
    Op::custom("equals", BINARY, &Elementwise::broadcast(&EQUAL)).also(&["equal"]),
    Op::custom("not_equals", BINARY, &Elementwise::broadcast(&NOT_EQUAL)),
    Op::custom("less", BINARY, &Elementwise::broadcast(&LESS)),
    Op::custom("less_equal", BINARY, &Elementwise::broadcast(&LESS_OR_EQUAL)),
    Op::custom("greater", BINARY, &Elementwise::broadcast(&GREATER)),
    Op::custom("greater_equal", BINARY, &Elementwise::broadcast(&GREATER_OR_EQUAL)),
    Op::custom("clipbyvalue", [-2, 1, -2, 0], &CLIP_BY_VALUE).in_place().also(&["ClipByValue"]),
];
