//! Legacy ops of two operands. One function has a number in each family that offers it: with a
//! second array of the same length, with an array that spans some axes, or with a scalar.

use nd4rs_dispatch::exact;
use nd4rs_op::{Elementwise, Family, Op};
use nd4rs_spec::formulas::activation::*;
use nd4rs_spec::formulas::arithmetic::*;
use nd4rs_spec::formulas::comparison::*;
use nd4rs_spec::formulas::distance::*;
use nd4rs_spec::formulas::division::*;
use nd4rs_spec::formulas::logic::*;
use nd4rs_spec::formulas::math::*;
use nd4rs_spec::formulas::special::*;
use nd4rs_spec::{Formula, leading_params};

use super::condition;

macro_rules! rows {
    ($($name:literal, $behaviour:expr => $($family:ident $number:literal),+;)+) => {
        &[$($(Op::legacy(
            Family::$family,
            $number,
            concat!($name, rows!(@suffix $family)),
            &aligned($behaviour, Family::$family),
        )),+),+]
    };
    (@suffix Pairwise) => { "_pairwise" };
    (@suffix PairwiseBool) => { "_pairwise" };
    (@suffix Broadcast) => { "_broadcast" };
    (@suffix BroadcastBool) => { "_broadcast" };
    (@suffix Scalar) => { "_scalar" };
    (@suffix ScalarBool) => { "_scalar" };
}

const fn aligned(behaviour: Elementwise, family: Family) -> Elementwise {
    match family {
        Family::Broadcast | Family::BroadcastBool => behaviour.along_axes(),
        Family::Scalar | Family::ScalarBool => behaviour.with_scalar(),
        _ => behaviour,
    }
}

const fn of(formula: &'static Formula) -> Elementwise {
    Elementwise::paired(formula)
}

const fn comparison(formula: &'static Formula) -> Elementwise {
    of(formula).driven_by(exact::compare)
}

const EXCEEDS_THRESHOLD: Elementwise =
    of(&EXCEEDS_ERROR).params(|call| Ok(leading_params(&call.first_floats::<1>()?)));

const MATCH_CONDITION: Elementwise =
    of(&MATCHES_OPERAND).params(condition::matching_operand).driven_by(exact::match_operand);

pub static OPS: &[Op] = rows! {
    "add", of(&ADD) => Pairwise 0, Broadcast 0, Scalar 0;
    "sub", of(&SUBTRACT) => Pairwise 6, Broadcast 1, Scalar 1;
    "mul", of(&MULTIPLY) => Pairwise 3, Broadcast 2, Scalar 2;
    "div", of(&DIVIDE) => Pairwise 2, Broadcast 3, Scalar 3;
    "rdiv", of(&REVERSE_DIVIDE) => Pairwise 11, Broadcast 4, Scalar 4;
    "rsub", of(&REVERSE_SUBTRACT) => Pairwise 5, Broadcast 5, Scalar 5;
    "copy", Elementwise::COPY => Pairwise 1, Broadcast 6, Scalar 14;
    "copy2", Elementwise::COPY => Pairwise 9;
    "axpy", of(&AXPY) => Pairwise 10;
    "squared_sub", of(&SQUARED_DIFFERENCE) => Pairwise 20, Broadcast 17, Scalar 22;
    "squared_rsub", of(&SQUARED_DIFFERENCE) => Scalar 44;

    "max", of(&MAXIMUM) => Pairwise 7, Broadcast 14, Scalar 6;
    "min", of(&MINIMUM) => Pairwise 8, Broadcast 13, Scalar 13;
    "amax", of(&FARTHER_FROM_ZERO) => Pairwise 34, Broadcast 16, Scalar 24;
    "amin", of(&NEARER_TO_ZERO) => Pairwise 35, Broadcast 15, Scalar 25;
    "lstm_clip", of(&CLIP_MAGNITUDE) => Scalar 42;
    "replace_nans", of(&REPLACE_NAN) => Pairwise 37, Scalar 37;
    "cas", of(&REPLACE_WHERE_Y_MATCHES).params(condition::replacing) => Pairwise 12, Scalar 33;
    "car", of(&REPLACE_WHERE_X_MATCHES).params(condition::replacing) => Pairwise 13;

    "floor_div", of(&FLOORED_QUOTIENT) => Pairwise 18, Broadcast 19, Scalar 20;
    "truncate_div", of(&TRUNCATED_QUOTIENT) => Pairwise 17, Broadcast 23, Scalar 19;
    "safe_div", of(&QUOTIENT_OR_ZERO) => Pairwise 22, Broadcast 21, Scalar 23;
    "div_no_nan", of(&QUOTIENT_OR_ZERO) => Pairwise 38, Broadcast 31, Scalar 46;
    "mod", of(&FLOORED_REMAINDER) => Pairwise 23, Broadcast 22, Scalar 15;
    "floor_mod", of(&FLOORED_REMAINDER) => Pairwise 19, Broadcast 18, Scalar 21;
    "fmod", of(&TRUNCATED_REMAINDER) => Pairwise 15, Scalar 18;
    "truncate_mod", of(&TRUNCATED_REMAINDER) => Pairwise 36, Scalar 43;
    "reverse_mod", of(&REVERSE_TRUNCATED_REMAINDER) => Pairwise 21, Broadcast 20, Scalar 16;
    "remainder", of(&NEAREST_REMAINDER) => Pairwise 14, Scalar 17;

    "pow", of(&POWER) => Pairwise 4, Broadcast 7, Scalar 31;
    "reverse_pow", of(&REVERSE_POWER) => Scalar 45;
    "pow_derivative", of(&POWER_DERIVATIVE) => Pairwise 31, Broadcast 34, Scalar 32;
    "log_x", of(&LOG_TO_BASE) => Scalar 38;
    "atan2", of(&ANGLE) => Pairwise 16, Broadcast 26, Scalar 26;
    "igamma", of(&LOWER_GAMMA) => Pairwise 39, Broadcast 32, Scalar 47;
    "igammac", of(&UPPER_GAMMA) => Pairwise 40, Broadcast 33, Scalar 48;

    "relative_error", of(&RELATIVE_ERROR) => Pairwise 24;
    "binary_relative_error", EXCEEDS_THRESHOLD => Pairwise 25;
    "binary_minimal_relative_error", of(&EXCEEDS_ERROR) => Pairwise 26;
    "log_poisson_loss", of(&LOG_POISSON) => Pairwise 32;
    "full_log_poisson_loss", of(&FULL_LOG_POISSON) => Pairwise 33;
    "smooth_labels", of(&SMOOTH_LABEL) => Scalar 34;

    "relu", of(&MAXIMUM) => Scalar 39;
    "relu_derivative", of(&STEP) => Scalar 49;
    "relu6", of(&RELU6) => Scalar 40;
    "step", of(&STEP) => Scalar 41;
    "leakyrelu", of(&LEAKY_RELU).driven_by(exact::rectify) => Scalar 35;
    "leakyrelu_derivative", of(&LEAKY_RELU_DERIVATIVE) => Scalar 36;
    "elu", of(&ELU_BY_OPERAND).driven_by(exact::rectify) => Scalar 7;
    "elu_derivative", of(&ELU_DERIVATIVE) => Scalar 8;

    "logical_or", of(&BITS_OR) => Pairwise 27, Broadcast 27, Scalar 27;
    "logical_xor", of(&BITS_XOR) => Pairwise 28, Broadcast 28, Scalar 28;
    "logical_nand", of(&NOT_BOTH) => Pairwise 29, Broadcast 29, Scalar 29;
    "logical_and", of(&BITS_AND) => Pairwise 30, Broadcast 30, Scalar 30;

    "equals", comparison(&EQUAL) => PairwiseBool 0, BroadcastBool 0, ScalarBool 0;
    "greater", comparison(&GREATER) => PairwiseBool 1, BroadcastBool 1, ScalarBool 1;
    "less", comparison(&LESS) => PairwiseBool 2, BroadcastBool 2, ScalarBool 2;
    "eps", comparison(&NEAR) => PairwiseBool 3, BroadcastBool 3, ScalarBool 3;
    "greater_equal", comparison(&GREATER_OR_EQUAL)
        => PairwiseBool 4, BroadcastBool 4, ScalarBool 4;
    "match_condition", MATCH_CONDITION => PairwiseBool 5, ScalarBool 5;
    "not_equals", comparison(&NOT_EQUAL) => PairwiseBool 6, BroadcastBool 6, ScalarBool 6;
    "and", of(&BOTH) => PairwiseBool 7, BroadcastBool 7, ScalarBool 7;
    "or", of(&EITHER) => PairwiseBool 8, BroadcastBool 8, ScalarBool 8;
    "xor", of(&JUST_ONE) => PairwiseBool 9, BroadcastBool 9, ScalarBool 9;
    "not", of(&NOT_EQUAL) => PairwiseBool 10, BroadcastBool 10, ScalarBool 10;
    "less_equal", comparison(&LESS_OR_EQUAL) => PairwiseBool 11, BroadcastBool 11, ScalarBool 11;
};
