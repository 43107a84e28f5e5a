//! A look at a table's first lines, which settles its separator, its width and its notation.

use nd4rs_core::memory::scratch;
use nd4rs_core::{Error, Result};

use super::notation::Notation;
use super::outline::Outline;
use super::records::{Records, Separator};
use crate::text::{Lines, unless_binary};

const MOST_LINES: u64 = 2000;

/// Once it has seen this many bytes, a survey takes only a few more lines.
const ENOUGH_BYTES: usize = 256 << 10;
const FEW_LINES: u64 = 3;

/// Where several fit, the first wins. A space or a comma may also stand within a number.
const USUAL_SEPARATORS: [Separator; 5] = [
    Separator::Exactly("\t"),
    Separator::Exactly(";"),
    Separator::Exactly("|"),
    Separator::Blanks,
    Separator::Exactly(","),
];

/// How a first line tells Excel the separator.
pub const DECLARATION: &str = "sep=";

pub struct Survey<'a> {
    pub separator: Separator<'a>,
    /// Without the comments.
    pub records: Vec<Outline>,
    /// The columns that have values.
    pub width: usize,
    /// The line of a quote that is not closed, where the survey stopped.
    pub unclosed: Option<u64>,
}

fn last_surveyed_line(lines: &mut Lines) -> Result<u64> {
    let (mut last_line, mut bytes) = (lines.number() + MOST_LINES, 0);
    while lines.number() < last_line {
        let Some(line) = lines.next_line()? else { break };
        bytes += line.len();
        if bytes > ENOUGH_BYTES {
            last_line = last_line.min(lines.number() + FEW_LINES);
        }
    }
    Ok(last_line)
}

fn declared_separator(lines: &mut Lines) -> Result<Option<Separator<'static>>> {
    let declared =
        lines.next_line()?.and_then(|line| line.trim_matches('"').strip_prefix(DECLARATION));
    Ok(USUAL_SEPARATORS
        .into_iter()
        .find(|&usual| declared.is_some_and(|text| usual == Separator::Exactly(text))))
}

impl<'a> Survey<'a> {
    /// Leaves `lines` where they were.
    pub fn of(lines: &mut Lines, separator: Separator<'a>) -> Result<Self> {
        let last_line = lines.look_ahead(last_surveyed_line)?;
        let (mut records, mut unclosed) = (Vec::new(), None);
        lines.look_ahead(|lines| {
            let mut reader = Records::new(lines, separator);
            while let Some(record) = reader.next_up_to(last_line)? {
                if record.is_unclosed {
                    unclosed = Some(record.line);
                } else {
                    scratch::push(&mut records, Outline::of(record, separator)?)?;
                }
            }
            Ok(())
        })?;
        let rows =
            records.iter().filter(|record| record.is_row() && !record.start.starts_with('#'));
        let width = rows.map(|row| row.used).max().unwrap_or(1);
        records.retain(|record| !record.is_comment(separator, width));
        Ok(Self { separator, records, width, unclosed })
    }

    pub fn of_likeliest_separator(lines: &mut Lines) -> Result<Self> {
        if let Some(separator) = lines.look_ahead(declared_separator)? {
            return Self::of(lines, separator);
        }
        let mut best = Self::of(lines, USUAL_SEPARATORS[0])?;
        for &separator in &USUAL_SEPARATORS[1..] {
            let survey = Self::of(lines, separator)?;
            if survey.fit() > best.fit() {
                best = survey;
            }
        }
        Ok(best)
    }

    /// Greater is better: most rows of numbers, and then rows that it divides. Where no line is
    /// such a row, the separator that finds most numbers leads to the most telling error.
    fn fit(&self) -> (usize, usize) {
        let rows = || self.records.iter().filter(|record| record.is_row() && record.numbers > 0);
        match rows().count() {
            0 => (0, self.records.iter().map(|record| record.numbers).sum()),
            count => (count, rows().any(|row| row.cells > 1).into()),
        }
    }

    pub fn explain(&self, error: Error) -> Error {
        unless_binary(error, self.records.first().map_or("", |first| &first.start))
    }

    pub fn notation_after(&self, line: u64) -> Notation {
        let mut rows = self.records.iter().filter(|record| record.line > line);
        Notation { mark: rows.find_map(|row| Some((row.mark?, row.line))), doubts_points: false }
    }

    /// Whether 1.200 could well be 1200, if no other number shows the notation. Spreadsheets that
    /// write it so use semicolons, or else tabs. Programs use tabs too, but give all of a column's
    /// numbers their three decimals.
    pub fn may_group_by_points(&self) -> bool {
        let rows = || self.records.iter().filter(|record| record.is_row());
        let column_has = |column: usize, is_integer| {
            rows().any(|row| row.integers.get(column) == Some(&Some(is_integer)))
        };
        match self.separator {
            Separator::Exactly(";") => true,
            Separator::Exactly("\t") => {
                let mut with_decimals =
                    (0..self.width).filter(|&column| column_has(column, false)).peekable();
                with_decimals.peek().is_none()
                    || with_decimals.any(|column| column_has(column, true))
            }
            _ => false,
        }
    }
}
