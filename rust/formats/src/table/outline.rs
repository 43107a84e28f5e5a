//! What a record is made of, which tells a row from a title, a heading or a comment.

use nd4rs_core::Result;
use nd4rs_core::memory::scratch;

use super::cells::Kind;
use super::notation::Mark;
use super::records::{Record, Separator};
use crate::text::is_cell_error;

/// Enough to show in a message, and to hold any one number as people write it.
const START_CHARS: usize = 80;

pub struct Outline {
    pub line: u64,
    pub last_line: u64,
    /// The start of the line, without its quotes.
    pub start: String,
    pub cells: usize,
    /// The cells up to the last that is not empty.
    pub used: usize,
    pub first: Kind,
    pub numbers: usize,
    pub missing: usize,
    pub words: usize,
    /// Whether a word starts with a letter, as "5 kg" and "$5" do not.
    pub has_name: bool,
    /// For each cell that is a number, whether it is written as an integer.
    pub integers: Vec<Option<bool>>,
    /// The first of the numbers, if they count up by one.
    pub counts_from: Option<i64>,
    pub mark: Option<Mark>,
    starts_with_error: bool,
}

fn is_name(word: &str) -> bool {
    // A letter of another encoding has become U+FFFD, but so has a currency's sign.
    let foreign = || word.contains('\u{FFFD}') && !word.contains(|c: char| c.is_ascii_digit());
    word.chars().find(|c| c.is_alphanumeric()).is_some_and(char::is_alphabetic) || foreign()
}

impl Outline {
    pub fn of(record: &Record, separator: Separator) -> Result<Self> {
        let kinds = scratch::collect(record.cells().map(Kind::of))?;
        let of_kind = |kind| {
            record.cells().zip(&kinds).filter(move |pair| *pair.1 == kind).map(|pair| pair.0)
        };
        let integers = || of_kind(Kind::Number).map(|number| number.parse::<i64>().ok());
        let is_integer = |(cell, &kind): (&str, &Kind)| {
            (kind == Kind::Number).then(|| cell.parse::<i64>().is_ok())
        };
        let counts_up = |&first: &i64| {
            integers().zip(0..).all(|(number, k)| number == Some(first.saturating_add(k)))
        };
        let between = if let Separator::Exactly(text) = separator { text } else { " " };
        let joined = record.cells().flat_map(|cell| between.chars().chain(cell.chars()));
        Ok(Self {
            line: record.line,
            last_line: record.last_line,
            start: joined.skip(between.chars().count()).take(START_CHARS).collect(),
            cells: record.len(),
            used: record.used(),
            first: kinds.first().copied().unwrap_or(Kind::Empty),
            numbers: of_kind(Kind::Number).count(),
            missing: of_kind(Kind::Missing).count(),
            words: of_kind(Kind::Word).count(),
            has_name: of_kind(Kind::Word).any(is_name),
            integers: scratch::collect(record.cells().zip(&kinds).map(is_integer))?,
            counts_from: integers().next().flatten().filter(counts_up),
            mark: of_kind(Kind::Number).find_map(Mark::shown_by),
            starts_with_error: record.cells().next().is_some_and(is_cell_error),
        })
    }

    /// Whether it has values, and nothing else.
    pub fn is_row(&self) -> bool {
        self.used > 0 && self.words == 0
    }

    /// Whether a line that starts with `#` cannot be a row of a table this wide, whose first cell
    /// is spoilt.
    pub fn is_comment(&self, separator: Separator, width: usize) -> bool {
        if !self.start.starts_with('#') || self.last_line > self.line {
            return false;
        }
        let has_other_values =
            self.numbers + self.missing > usize::from(self.first == Kind::Missing);
        let has_other_words = self.words > usize::from(self.first == Kind::Word);
        let could_be_row = match (self.starts_with_error, separator) {
            (true, _) if self.cells == 1 => width == 1,
            (true, Separator::Blanks) => has_other_values && self.cells == width,
            (true, Separator::Exactly(_)) => has_other_values || !has_other_words,
            (false, _) => has_other_values && !has_other_words && self.cells >= width,
        };
        !could_be_row
    }
}
