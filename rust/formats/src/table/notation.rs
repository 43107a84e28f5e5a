//! Decimal commas and marks between thousands. A file has one notation, which its plain cases
//! settle for the doubtful.

use std::borrow::Cow;

use nd4rs_core::{Result, ensure, invalid};

use super::SAY_THE_LAYOUT;
use crate::excerpt;

/// Far more than the 1,077 characters that the least double has in full.
pub const LONGEST_NUMBER: usize = 4096;

/// What groups digits in either notation.
const GAPS: [char; 6] = [' ', '\u{A0}', '\u{2009}', '\u{202F}', '\'', '’'];

#[derive(Clone, Copy, PartialEq)]
pub enum Mark {
    /// 1,234.5
    Point,
    /// 1.234,5
    Comma,
}

impl Mark {
    fn name(self) -> &'static str {
        if self == Self::Point { "point" } else { "comma" }
    }

    /// Returns a number of this notation as Rust parses it.
    fn respell(self, cell: &str) -> Option<String> {
        let (decimal, thousands) = if self == Self::Point { ('.', ',') } else { (',', '.') };
        let cell = (cell.len() <= LONGEST_NUMBER).then(|| cell.replace('−', "-"))?;
        let (sign, unsigned) = cell.split_at(usize::from(cell.starts_with(['+', '-'])));
        let (digits, exponent) =
            unsigned.split_at(unsigned.find(['e', 'E']).unwrap_or(unsigned.len()));
        let (integer, fraction) = digits.split_once(decimal).unwrap_or((digits, "0"));
        let groups: Vec<&str> = integer.split(|c| c == thousands || GAPS.contains(&c)).collect();
        let leads_groups = (1..=3).contains(&groups[0].len()) && !groups[0].starts_with('0');
        let is_well_grouped =
            groups.len() == 1 || (leads_groups && groups[1..].iter().all(|group| group.len() == 3));
        // A comma at either end is a separator that was not expected.
        let has_both_sides = !integer.is_empty() && !fraction.is_empty();
        let is_complete = has_both_sides || (self == Self::Point && digits.contains('.'));
        let plain = format!("{sign}{}.{fraction}{exponent}", groups.concat());
        (is_well_grouped && is_complete && plain.parse::<f64>().is_ok()).then_some(plain)
    }

    pub fn any_reads(cell: &str) -> bool {
        Self::Point.respell(cell).or_else(|| Self::Comma.respell(cell)).is_some()
    }

    /// The notation of a number that is valid in only one.
    pub fn shown_by(cell: &str) -> Option<Self> {
        match (Self::Point.respell(cell), Self::Comma.respell(cell)) {
            (Some(_), None) => Some(Self::Point),
            (None, Some(_)) => Some(Self::Comma),
            _ => None,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Notation {
    /// The file's mark once it is known, and the line that showed it.
    pub mark: Option<(Mark, u64)>,
    /// Whether until then 1.200 is refused, as 1,200 is.
    pub doubts_points: bool,
}

impl Notation {
    /// Returns a number as Rust parses it, and any other cell as it is.
    pub fn plain<'a>(&mut self, cell: &'a str, line: u64) -> Result<Cow<'a, str>> {
        let known = self.mark.map(|(mark, _)| mark);
        let is_plain = |byte: u8| match byte {
            b'.' => known == Some(Mark::Point),
            _ => byte.is_ascii_alphanumeric() || byte == b'+' || byte == b'-',
        };
        // Without a decimal comma, a space may well stand between two numbers.
        if cell.bytes().all(is_plain) || (cell.contains(' ') && !cell.contains(',')) {
            return Ok(cell.into());
        }
        let (mark, plain) = match (Mark::Point.respell(cell), Mark::Comma.respell(cell), known) {
            (None, None, _) => return Ok(cell.into()),
            (Some(by_point), Some(by_comma), _) if by_point == by_comma => {
                return Ok(by_point.into());
            }
            (Some(_), Some(_), None) if cell.contains(',') => {
                return Err(invalid!(
                    "'{}' may have a decimal comma or a comma between thousands: save the file \
                     with decimal points, and without marks between thousands",
                    excerpt(cell)
                ));
            }
            (Some(_), Some(_), None) if self.doubts_points => {
                return Err(invalid!(
                    "'{}' may have a decimal point or a point between thousands: for a decimal \
                     point, {SAY_THE_LAYOUT}, and else save the file without marks between \
                     thousands",
                    excerpt(cell)
                ));
            }
            (_, Some(plain), Some(Mark::Comma)) | (None, Some(plain), _) => (Mark::Comma, plain),
            (Some(plain), ..) => (Mark::Point, plain),
        };
        let (settled, settled_on) = *self.mark.get_or_insert((mark, line));
        ensure!(
            settled == mark,
            "'{}' is written for a decimal {}, but line {settled_on} for a decimal {}: write all \
             numbers one way",
            excerpt(cell),
            mark.name(),
            settled.name()
        );
        Ok(plain.into())
    }
}
