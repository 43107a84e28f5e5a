//! ND4J's `Condition`s, from the numbers that its ops send.

use nd4rs_core::{DType, Element, Result, invalid, with_element};
use nd4rs_op::Call;
use nd4rs_spec::Params;
use nd4rs_spec::formulas::comparison::{
    Condition, GAP_OF_MAGNITUDE, GAP_OF_VALUE, IGNORES_OPERAND,
};

// The indices of ND4J's `Conditions.ConditionMode`.
const AGGREGATE: i64 = -1;
const EPSILON_EQUALS: i64 = 0;
const EPSILON_NOT_EQUALS: i64 = 1;
const LESS: i64 = 2;
const GREATER: i64 = 3;
const LESS_OR_EQUAL: i64 = 4;
const GREATER_OR_EQUAL: i64 = 5;
const ABS_LESS: i64 = 6;
const ABS_GREATER: i64 = 7;
const IS_INFINITE: i64 = 8;
const IS_NAN: i64 = 9;
const ABS_EQUALS: i64 = 10;
const NOT_EQUALS: i64 = 11;
const ABS_GREATER_OR_EQUAL: i64 = 12;
const ABS_LESS_OR_EQUAL: i64 = 13;
const IS_FINITE: i64 = 14;
const NOT_FINITE: i64 = 15;

/// For ops that send the value, a tolerance and the mode.
pub fn matching(call: &Call) -> Result<Params> {
    let [value, tolerance, mode] = call.first_floats()?;
    Ok(condition(call, mode, value, tolerance)?.params(0.0))
}

/// For ops that send the value, a replacement, a tolerance and the mode.
pub fn replacing(call: &Call) -> Result<Params> {
    let [value, replacement, tolerance, mode] = call.first_floats()?;
    Ok(condition(call, mode, value, tolerance)?.params(replacement))
}

/// For ops whose second operand is the value. They send the arguments of [`matching`] all the same.
pub fn matching_operand(call: &Call) -> Result<Params> {
    let [_, tolerance, mode] = call.first_floats()?;
    let around_zero = condition(call, mode, 0.0, tolerance)?;
    Ok(match mode as i64 {
        ABS_LESS | ABS_GREATER | ABS_EQUALS | ABS_GREATER_OR_EQUAL | ABS_LESS_OR_EQUAL => {
            Condition { of_magnitude: false, ..around_zero }.params(GAP_OF_MAGNITUDE)
        }
        IS_INFINITE | IS_NAN | IS_FINITE | NOT_FINITE => around_zero.params(IGNORES_OPERAND),
        _ => around_zero.params(GAP_OF_VALUE),
    })
}

/// A FLOAT 0.1 must equal the 0.1 that the caller wrote, so a float array's type rounds the value
/// first.
fn rounded(value: f64, dtype: DType) -> f64 {
    if dtype.is_float() { with_element!(dtype, T => value.convert::<T>().convert()) } else { value }
}

fn condition(call: &Call, mode: f64, value: f64, tolerance: f64) -> Result<Condition> {
    let [x] = call.first_inputs()?;
    let value = rounded(value, x.dtype());
    let between =
        |low, high| Condition { of_magnitude: false, centre: 0.0, low, high, negated: false };
    let nothing = between(1.0, 0.0);
    let near = if value.is_finite() {
        Condition { centre: value, ..between(-tolerance, tolerance) }
    } else {
        between(value, value)
    };
    let at_most = between(f64::NEG_INFINITY, value);
    let at_least = between(value, f64::INFINITY);
    let below = if value == f64::NEG_INFINITY {
        nothing
    } else {
        between(f64::NEG_INFINITY, value.next_down())
    };
    let above =
        if value == f64::INFINITY { nothing } else { between(value.next_up(), f64::INFINITY) };
    let finite = between(f64::MIN, f64::MAX);
    let magnitude = |condition| Condition { of_magnitude: true, ..condition };
    let not = |condition| Condition { negated: true, ..condition };
    Ok(match mode as i64 {
        EPSILON_EQUALS => near,
        // NaN is no distance from anything, so it is neither near nor far.
        EPSILON_NOT_EQUALS if value.is_finite() => {
            Condition { centre: value, ..magnitude(between(tolerance.next_up(), f64::INFINITY)) }
        }
        EPSILON_NOT_EQUALS => not(near),
        LESS => below,
        GREATER => above,
        LESS_OR_EQUAL => at_most,
        GREATER_OR_EQUAL => at_least,
        ABS_LESS => magnitude(below),
        ABS_GREATER => magnitude(above),
        IS_INFINITE => magnitude(between(f64::INFINITY, f64::INFINITY)),
        IS_NAN => not(between(f64::NEG_INFINITY, f64::INFINITY)),
        ABS_EQUALS => magnitude(between(value, value)),
        NOT_EQUALS => not(between(value, value)),
        ABS_GREATER_OR_EQUAL => magnitude(at_least),
        ABS_LESS_OR_EQUAL => magnitude(at_most),
        IS_FINITE => finite,
        NOT_FINITE => not(finite),
        AGGREGATE => {
            return Err(invalid!(
                "this op does not keep a compound or custom condition: use INDArray.cond"
            ));
        }
        other => return Err(invalid!("{other} is not the mode of a simple condition")),
    })
}
