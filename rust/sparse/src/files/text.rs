//! What the text formats share: lines, and numbers.

use std::fmt;
use std::io::Read;

use nd4rs_core::{DType, Result, ensure, invalid};
use nd4rs_formats::text::{Lines, unless_binary};

use crate::stored::rounded;

/// Longer than any number that Fortran writes.
const LONGEST_FORTRAN_NUMBER: usize = 100;

/// The type in which a file's numbers are stored.
#[derive(Clone, Copy)]
pub enum ValueType {
    /// The caller chose it, and so accepts that numbers are rounded to it.
    Named(DType),
    /// Nobody chose it, so an integer that it would change is refused.
    Default(DType),
}

impl ValueType {
    pub fn dtype(self) -> DType {
        let (Self::Named(dtype) | Self::Default(dtype)) = self;
        dtype
    }

    /// As [`real_number`], where the digits of an integer all matter.
    pub(super) fn integer(self, token: &str) -> Result<f64> {
        let (dtype, value) = (self.dtype(), real_number(token, self.dtype())?);
        let is_changed =
            token.parse::<i128>().is_ok_and(|exact| exact != rounded(value, dtype) as i128);
        if is_changed && matches!(self, Self::Default(_)) {
            Err(self.rounding(token))
        } else {
            Ok(value)
        }
    }

    pub(super) fn rounding(self, integer: impl fmt::Display) -> nd4rs_core::Error {
        invalid!(
            "{} would round the integer {integer}: name a type. DOUBLE holds every integer up to \
             2^53",
            self.dtype()
        )
    }
}

/// Calls `action` with each line that is not blank, trimmed, and puts the line's number in its
/// error.
pub fn for_each_line(source: impl Read, mut action: impl FnMut(&str) -> Result<()>) -> Result<()> {
    let mut lines = Lines::new(source)?;
    while let Some(line) = lines.next_line()?.map(str::trim) {
        if !line.is_empty() {
            let done = action(line).map_err(|error| unless_binary(error, line));
            done.map_err(|error| error.within(format_args!("line {}", lines.number())))?;
        }
    }
    Ok(())
}

/// The start of some input, in quotes.
pub fn quoted(text: &str) -> String {
    format!("'{}'", text.chars().take(60).collect::<String>().escape_default())
}

pub fn whole_number(token: &str, what: &str) -> Result<usize> {
    let number = token.parse::<i64>().ok().and_then(|number| usize::try_from(number).ok());
    number.ok_or_else(|| {
        invalid!("{what} must be a whole number from 0 to 2^63 - 1, and is {}", quoted(token))
    })
}

/// Reads a value that is to be stored as a `dtype`.
pub fn real_number(token: &str, dtype: DType) -> Result<f64> {
    // Going through DOUBLE would round a FLOAT twice.
    let parse = |text: &str| {
        if dtype == DType::F64 { text.parse() } else { text.parse::<f32>().map(f64::from) }
    };
    // Fortran writes the exponent of a double with a D.
    let from_fortran =
        || (token.len() <= LONGEST_FORTRAN_NUMBER).then(|| token.replace(['d', 'D'], "e"));
    let value = parse(token).ok().or_else(|| parse(&from_fortran()?).ok());
    let advice =
        || if token.contains(',') { ": write it with a decimal point, and no commas" } else { "" };
    let value = value.ok_or_else(|| invalid!("{} is not a number{}", quoted(token), advice()))?;
    let overflows =
        rounded(value, dtype).is_infinite() && token.contains(|c: char| c.is_ascii_digit());
    ensure!(!overflows, "{} is too large for {dtype}", quoted(token));
    Ok(value)
}

/// Shows a value of this type with the fewest digits that read back as it.
pub struct Shortest(pub f64, pub DType);

impl fmt::Display for Shortest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            // Without ".0", for programs that read labels and counts as integers.
            Self(value, _) if value.fract() == 0.0 && value.abs() < 1e15 => write!(f, "{value}"),
            Self(value, DType::F64) => write!(f, "{value:?}"),
            Self(value, _) => write!(f, "{:?}", value as f32),
        }
    }
}
