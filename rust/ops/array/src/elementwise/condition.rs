//! ND4J's `Condition`s, from the numbers that its ops send.

use nd4rs_core::{DType, Element, Result, invalid, with_element};
use nd4rs_cpu::elementwise::Params;
use nd4rs_cpu::formulas::comparison::Condition;
use nd4rs_op::Call;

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
        6 | 7 | 10 | 12 | 13 => Condition { of_magnitude: false, ..around_zero }.params(1.0),
        8 | 9 | 14 | 15 => around_zero.params(2.0),
        _ => around_zero.params(0.0),
    })
}

/// A FLOAT 0.1 must equal the 0.1 that the caller wrote, so a float array's type rounds the value first.
fn rounded(value: f64, dtype: DType) -> f64 {
    if dtype.is_float() { with_element!(dtype, T => value.convert::<T>().convert()) } else { value }
}

/// `mode` is the index of a `Conditions.ConditionMode`.
fn condition(call: &Call, mode: f64, value: f64, tolerance: f64) -> Result<Condition> {
    let [x] = call.first_inputs()?;
    let value = rounded(value, x.dtype());
    let between = |low, high| Condition { of_magnitude: false, centre: 0.0, low, high, negated: false };
    let nothing = between(1.0, 0.0);
    let near = if value.is_finite() {
        Condition { centre: value, ..between(-tolerance, tolerance) }
    } else {
        between(value, value)
    };
    let at_most = between(f64::NEG_INFINITY, value);
    let at_least = between(value, f64::INFINITY);
    let below = if value == f64::NEG_INFINITY { nothing } else { between(f64::NEG_INFINITY, value.next_down()) };
    let above = if value == f64::INFINITY { nothing } else { between(value.next_up(), f64::INFINITY) };
    let finite = between(f64::MIN, f64::MAX);
    let magnitude = |condition| Condition { of_magnitude: true, ..condition };
    let not = |condition| Condition { negated: true, ..condition };
    Ok(match mode as i64 {
        0 => near,
        // NaN is no distance from anything, so it is neither near nor far.
        1 if value.is_finite() => Condition { centre: value, ..magnitude(between(tolerance.next_up(), f64::INFINITY)) },
        1 => not(near),
        2 => below,
        3 => above,
        4 => at_most,
        5 => at_least,
        6 => magnitude(below),
        7 => magnitude(above),
        8 => magnitude(between(f64::INFINITY, f64::INFINITY)),
        9 => not(between(f64::NEG_INFINITY, f64::INFINITY)),
        10 => magnitude(between(value, value)),
        11 => not(between(value, value)),
        12 => magnitude(at_least),
        13 => magnitude(at_most),
        14 => finite,
        15 => not(finite),
        -1 => return Err(invalid!("this op does not keep a compound or custom condition: use INDArray.cond")),
        other => return Err(invalid!("{other} is not the mode of a simple condition")),
    })
}
