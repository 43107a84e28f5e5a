//! What a cell holds, and its value as an element.

use nd4rs_core::{DType, Element, Result, ensure, invalid, with_element};

use super::notation::{LONGEST_NUMBER, Mark};
use crate::bytes::Spool;
use crate::excerpt;
use crate::text::is_cell_error;

/// How R, pandas, databases, Weka and spreadsheets of several languages write that there is no
/// value.
const NO_VALUE: [&str; 12] =
    ["NA", "N/A", "<NA>", "null", "None", "\\N", "?", "#N/A", "#NA", "#NV", "#N/D", "#N/B"];

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Empty,
    /// A mark for no value, or a spreadsheet's error.
    Missing,
    Number,
    Word,
}

impl Kind {
    pub fn of(cell: &str) -> Self {
        if cell.is_empty() {
            Self::Empty
        } else if real(cell, DType::F64).is_some() || Mark::any_reads(cell) {
            Self::Number
        } else if says_no_value(cell) || is_cell_error(cell) {
            Self::Missing
        } else {
            Self::Word
        }
    }
}

fn says_no_value(cell: &str) -> bool {
    NO_VALUE.iter().any(|mark| mark.eq_ignore_ascii_case(cell))
}

/// Appends a cell as an element. Returns false if it is no value of the type.
pub fn push(elements: &mut Spool, cell: &str, dtype: DType) -> Result<bool> {
    if !dtype.is_float() {
        let Some(value) = whole(cell, dtype) else { return Ok(false) };
        return with_element!(dtype, T => elements.push(value.convert::<T>())).map(|()| true);
    }
    let Some(value) = real(cell, dtype).or_else(|| says_no_value(cell).then_some(f64::NAN)) else {
        return Ok(false);
    };
    let is_infinite = with_element!(dtype, T => value.convert::<T>().to_f64()).is_infinite();
    let is_in_digits = || cell.contains(|c: char| c.is_ascii_digit()) && !cell.contains('#');
    ensure!(!(is_infinite && is_in_digits()), "'{}' is too large for {dtype}", excerpt(cell));
    with_element!(dtype, T => elements.push(value.convert::<T>())).map(|()| true)
}

/// Appends NaN, or in a type without it a placeholder.
pub fn push_empty(elements: &mut Spool, dtype: DType) -> Result<()> {
    with_element!(dtype, T => elements.push(f64::NAN.convert::<T>()))
}

pub fn refusal(cell: &str, dtype: DType, remedy: &str) -> nd4rs_core::Error {
    invalid!("'{}' is not a value of type {dtype}: {remedy}", excerpt(cell))
}

fn truth(cell: &str) -> Option<bool> {
    let is_true = cell.eq_ignore_ascii_case("true");
    (is_true || cell.eq_ignore_ascii_case("false")).then_some(is_true)
}

fn real(cell: &str, dtype: DType) -> Option<f64> {
    // Going through DOUBLE would round a FLOAT twice.
    let parsed =
        if dtype == DType::F32 { cell.parse::<f32>().map(f64::from) } else { cell.parse() };
    parsed.ok().or_else(|| not_finite(cell)).or_else(|| truth(cell).map(f64::from))
}

/// As Java's DecimalFormat and Visual C write them. Visual C pads its names to the precision.
fn not_finite(cell: &str) -> Option<f64> {
    let (sign, unsigned) = cell.strip_prefix('-').map_or((1.0, cell), |unsigned| (-1.0, unsigned));
    match unsigned.trim_end_matches(['0', 'e', '+']) {
        "1.#INF" => Some(sign * f64::INFINITY),
        "1.#IND" | "1.#QNAN" | "1.#SNAN" | "nan(ind)" => Some(f64::NAN),
        _ => (unsigned == "∞").then_some(sign * f64::INFINITY),
    }
}

/// A UINT64 comes as its bits.
fn whole(cell: &str, dtype: DType) -> Option<i64> {
    let value = cell
        .parse()
        .ok()
        .or_else(|| truth(cell).map(i128::from))
        .or_else(|| whole_decimal(cell))?;
    let bits = 8 * dtype.width();
    let range = match dtype {
        DType::Bool => 0..2,
        DType::U8 | DType::U16 | DType::U32 | DType::U64 => 0..1 << bits,
        _ => -(1 << (bits - 1))..1 << (bits - 1),
    };
    range.contains(&value).then_some(value as i64)
}

/// Reads a whole number such as `1.50e+01`, which is how `savetxt` writes integers, without passing
/// through a double.
fn whole_decimal(cell: &str) -> Option<i128> {
    let (digits, exponent) = cell.split_once(['e', 'E']).unwrap_or((cell, "0"));
    let (integer, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let fraction = fraction.trim_end_matches('0');
    if cell.len() > LONGEST_NUMBER || !fraction.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let digits: i128 = format!("{integer}{fraction}").parse().ok()?;
    let shift = exponent.parse::<i32>().ok()?.checked_sub(fraction.len().try_into().ok()?)?;
    let scale = 10_i128.checked_pow(shift.unsigned_abs())?;
    if shift >= 0 {
        digits.checked_mul(scale)
    } else {
        (digits % scale == 0).then_some(digits / scale)
    }
}
