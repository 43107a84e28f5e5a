//! The custom ops of arithmetic, logic and comparison. Their operands broadcast by NumPy's rule.

use nd4rs_core::ensure;
use nd4rs_dispatch::exact;
use nd4rs_op::{Elementwise, Op, Text};
use nd4rs_spec::formulas::arithmetic::*;
use nd4rs_spec::formulas::comparison::*;
use nd4rs_spec::formulas::division::*;
use nd4rs_spec::formulas::logic::*;
use nd4rs_spec::formulas::math::*;
use nd4rs_spec::formulas::special::*;
use nd4rs_spec::{Formula, Params};

use super::clip::ClipByValue;

const fn binary(name: &'static str, behaviour: &'static Elementwise) -> Op {
    Op::custom(name, behaviour).inputs(2)
}

/// As on nd4j-native, two arrays must have one type. A single number may have any.
const fn comparison(formula: &'static Formula) -> Elementwise {
    Elementwise::broadcast(formula).driven_by(exact::compare).params(|call| {
        let [x, y] = call.first_inputs()?;
        ensure!(
            x.dtype() == y.dtype() || x.len() <= 1 || y.len() <= 1,
            "the arrays differ in type: cast one of them"
        );
        Ok(Params::default())
    })
}

pub static OPS: &[Op] = &[
    binary("add", &Elementwise::broadcast(&ADD)),
    binary("subtract", &Elementwise::broadcast(&SUBTRACT)).also(&["Sub", "sub"]),
    binary("multiply", &Elementwise::broadcast(&MULTIPLY)).also(&["Mul"]),
    binary("divide", &Elementwise::broadcast(&DIVIDE)).also(&["Div"]),
    binary("reversesubtract", &Elementwise::broadcast(&REVERSE_SUBTRACT)).also(&["RSub"]),
    binary("reversedivide", &Elementwise::broadcast(&REVERSE_DIVIDE)).also(&["RDiv"]),
    binary("squaredsubtract", &Elementwise::broadcast(&SQUARED_DIFFERENCE))
        .also(&["squareddifference"]),
    binary("realdiv", &Elementwise::broadcast(&DIVIDE)).also(&["RealDiv"]),
    binary("divide_no_nan", &Elementwise::broadcast(&QUOTIENT_OR_ZERO)),
    binary("floordiv", &Elementwise::broadcast(&FLOORED_QUOTIENT)),
    binary("truncatediv", &Elementwise::broadcast(&TRUNCATED_QUOTIENT)),
    binary("floormod", &Elementwise::broadcast(&FLOORED_REMAINDER)),
    binary("mod", &Elementwise::broadcast(&FLOORED_REMAINDER)),
    binary("reversemod", &Elementwise::broadcast(&REVERSE_TRUNCATED_REMAINDER)),
    binary("tf_atan2", &Elementwise::broadcast(&ATAN2)),
    binary("igamma", &Elementwise::broadcast(&LOWER_GAMMA)),
    binary("igammac", &Elementwise::broadcast(&UPPER_GAMMA)),
    binary("boolean_and", &Elementwise::broadcast(&BITS_AND)),
    binary("boolean_or", &Elementwise::broadcast(&BITS_OR)),
    binary("boolean_xor", &Elementwise::broadcast(&BITS_XOR)),
    Op::custom("boolean_not", &Elementwise::broadcast(&IS_ZERO)).in_place(),
    binary("maximum", &Elementwise::broadcast(&MAXIMUM)),
    binary("minimum", &Elementwise::broadcast(&MINIMUM)),
    binary("Pow", &Elementwise::broadcast(&POWER)),
    binary("equals", &comparison(&EQUAL)).also(&["equal"]).text(Text::FIRST_TWO_INPUTS),
    binary("not_equals", &comparison(&NOT_EQUAL)).text(Text::FIRST_TWO_INPUTS),
    binary("less", &comparison(&LESS)),
    binary("less_equal", &comparison(&LESS_OR_EQUAL)),
    binary("greater", &comparison(&GREATER)),
    binary("greater_equal", &comparison(&GREATER_OR_EQUAL)),
    Op::custom("clipbyvalue", &ClipByValue)
        .inputs(Op::OPTIONAL)
        .floats(Op::OPTIONAL)
        .in_place()
        .also(&["ClipByValue"]),
];
