//! Lines to cells. The csv crate divides and unquotes them. It knows only separators of one byte,
//! no space before a quote and no comment after a row, so each line is tidied on its way there.

use std::io::{self, Cursor, Read};

use csv::{ReaderBuilder, StringRecord, Terminator};
use nd4rs_core::memory::{ensure_room_for, scratch};
use nd4rs_core::{Error, Result, ensure, invalid};

use crate::excerpt;
use crate::text::{Lines, is_cell_error, is_within_number};

/// Keeps a quote that is never closed from swallowing the file.
const MOST_LINES_IN_A_RECORD: u64 = 100;

/// Below this length, a record's scratch memory is not worth counting.
const SHORT_RECORD_BYTES: usize = 64 << 10;

const ASCII_UNIT_SEPARATOR: u8 = 0x1F;

#[derive(Clone, Copy, PartialEq)]
pub enum Separator<'a> {
    /// Any run of spaces and tabs.
    Blanks,
    Exactly(&'a str),
}

impl<'a> Separator<'a> {
    pub fn new(text: &'a str) -> Result<Self> {
        ensure!(
            !text.contains(['"', '#', '\r', '\n']),
            "the separator cannot be '{}'",
            excerpt(text)
        );
        Ok(if matches!(text, "" | " ") { Self::Blanks } else { Self::Exactly(text) })
    }

    /// What stands for it in a tidied line.
    fn delimiter(self) -> u8 {
        match self {
            Self::Blanks => b' ',
            Self::Exactly(text) if text.len() == 1 => text.as_bytes()[0],
            Self::Exactly(_) => ASCII_UNIT_SEPARATOR,
        }
    }

    /// Finds a comment in text that has no quotes. A doubtful `#` is left in its cell, where
    /// nothing is lost by it.
    fn comment_start(self, text: &str, starts_line: bool) -> Option<usize> {
        let mut from = 0;
        while let Some(at) = text[from..].find('#').map(|found| from + found) {
            let (before, rest) = text.split_at(at);
            let (cell, is_cell) = match self {
                Self::Blanks => {
                    let cell = rest.split_ascii_whitespace().next().unwrap_or(rest);
                    (
                        cell,
                        is_cell_error(cell)
                            && !before.ends_with(|c: char| !c.is_ascii_whitespace()),
                    )
                }
                Self::Exactly(separator) => {
                    let cell = rest.split(separator).next().unwrap_or(rest);
                    let before = before.trim_end_matches(' ');
                    let starts_cell =
                        before.is_empty() || before.ends_with(separator.trim_end_matches(' '));
                    let starts_with_number =
                        cell[1..].starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c));
                    let is_disabled_row = starts_line && before.is_empty() && starts_with_number;
                    let is_one_word = !cell.trim_end().contains(char::is_whitespace);
                    (cell, starts_cell && !is_disabled_row && (is_one_word || is_cell_error(cell)))
                }
            };
            if !is_cell && !is_within_number(text, at) {
                return Some(at);
            }
            from = at + cell.len();
        }
        None
    }

    /// Appends text that has no quotes, with delimiters between its cells and no space before them.
    fn delimit(self, text: &str, tidied: &mut Vec<u8>) {
        let Self::Exactly(separator) = self else {
            for byte in
                text.bytes().map(|byte| if byte.is_ascii_whitespace() { b' ' } else { byte })
            {
                if byte != b' ' || tidied.last().is_some_and(|&last| last != b' ') {
                    tidied.push(byte);
                }
            }
            return;
        };
        for (index, cell) in text.split(separator).enumerate() {
            if index > 0 {
                tidied.push(self.delimiter());
            }
            let follows_quote = tidied.last() == Some(&b'"');
            tidied
                .extend_from_slice(if follows_quote { cell } else { cell.trim_start() }.as_bytes());
        }
    }

    fn tidy(self, line: &str, mut is_quoted: bool, tidied: &mut Vec<u8>) {
        for (index, piece) in line.split('"').enumerate() {
            if index > 0 {
                tidied.push(b'"');
                is_quoted = !is_quoted;
            }
            if is_quoted {
                tidied.extend_from_slice(piece.as_bytes());
                continue;
            }
            let comment = self.comment_start(piece, index == 0);
            self.delimit(&piece[..comment.unwrap_or(piece.len())], tidied);
            if comment.is_some() {
                break;
            }
        }
        if self == Self::Blanks {
            tidied.pop_if(|last| *last == b' ');
        }
        tidied.push(b'\n');
    }
}

/// Follows the bytes in a vector of the csv crate's, which doubles as it grows and serves one
/// record after another.
#[derive(Default)]
struct Growth {
    /// By this record so far.
    needed: usize,
    /// By the largest record so far.
    held: usize,
}

impl Growth {
    /// Returns the most that the vector grows by, to take so many more bytes.
    fn add(&mut self, bytes: usize) -> usize {
        self.needed += bytes;
        let growth = if self.needed > self.held { 2 * self.needed - self.held } else { 0 };
        self.held = self.held.max(self.needed);
        growth
    }
}

/// Gives the csv crate one tidied line at a time, so that it asks for another only within a quoted
/// cell.
struct Feed<'l, 'a> {
    lines: &'l mut Lines<'a>,
    separator: Separator<'l>,
    tidied: Cursor<Vec<u8>>,
    first_line: u64,
    text: Growth,
    cell_ends: Growth,
    is_unclosed: bool,
}

impl Feed<'_, '_> {
    /// Returns whether the line is blank, unless the file has ended.
    fn take_line(&mut self, is_quoted: bool) -> Result<Option<bool>> {
        let Some(line) = self.lines.next_line()? else { return Ok(None) };
        self.tidied.set_position(0);
        self.tidied.get_mut().clear();
        scratch::reserve(self.tidied.get_mut(), line.len() + 1)?;
        let for_text = self.text.add(line.len());
        if self.text.needed > SHORT_RECORD_BYTES {
            let cells = match self.separator {
                Separator::Blanks => line.split_ascii_whitespace().count(),
                Separator::Exactly(separator) => line.split(separator).count(),
            };
            ensure_room_for::<u8>(for_text + self.cell_ends.add(size_of::<usize>() * cells))?;
        }
        self.separator.tidy(line, is_quoted, self.tidied.get_mut());
        Ok(Some(line.trim().is_empty()))
    }
}

impl Read for Feed<'_, '_> {
    fn read(&mut self, target: &mut [u8]) -> io::Result<usize> {
        if self.tidied.position() == self.tidied.get_ref().len() as u64 {
            self.is_unclosed = self.lines.number() - self.first_line >= MOST_LINES_IN_A_RECORD
                || self.take_line(true).map_err(io::Error::other)?.is_none();
        }
        self.tidied.read(target)
    }
}

/// A line's cells, or those of several lines that a quoted cell joins.
#[derive(Default)]
pub struct Record {
    cells: StringRecord,
    pub line: u64,
    pub last_line: u64,
    /// A blank line since the record before.
    pub blank_line: Option<u64>,
    /// It has a quote that is never closed, and no record follows.
    pub is_unclosed: bool,
}

impl Record {
    pub fn cells(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.cells.iter().map(str::trim)
    }

    pub fn len(&self) -> usize {
        self.cells.len()
    }

    /// The cells up to the last that is not empty.
    pub fn used(&self) -> usize {
        self.len() - self.cells().rev().take_while(|cell| cell.is_empty()).count()
    }

    pub fn check_closed(&self) -> Result<()> {
        if self.is_unclosed { Err(unclosed_quote(self.line)) } else { Ok(()) }
    }
}

pub fn unclosed_quote(line: u64) -> Error {
    invalid!("line {line}: a quote opens and is not closed: close it or remove it")
}

pub struct Records<'l, 'a> {
    reader: csv::Reader<Feed<'l, 'a>>,
    record: Record,
}

impl<'l, 'a> Records<'l, 'a> {
    pub fn new(lines: &'l mut Lines<'a>, separator: Separator<'l>) -> Self {
        let feed = Feed {
            lines,
            separator,
            tidied: Cursor::default(),
            first_line: 0,
            text: Growth::default(),
            cell_ends: Growth::default(),
            is_unclosed: false,
        };
        let mut reader = ReaderBuilder::new()
            .flexible(true)
            .delimiter(separator.delimiter())
            .terminator(Terminator::Any(b'\n'))
            .from_reader(feed);
        // Given headers, the crate neither takes the first record for them nor keeps copies of it.
        reader.set_headers(StringRecord::new());
        Self { reader, record: Record::default() }
    }

    /// Returns the next record, unless it would start after line `last_line`.
    pub fn next_up_to(&mut self, last_line: u64) -> Result<Option<&Record>> {
        self.record.blank_line = None;
        loop {
            let feed = self.reader.get_mut();
            feed.first_line = feed.lines.number() + 1;
            (feed.text.needed, feed.cell_ends.needed) = (0, 0);
            if feed.is_unclosed || feed.first_line > last_line {
                return Ok(None);
            }
            let Some(is_blank) = feed.take_line(false)? else { return Ok(None) };
            if feed.tidied.get_ref() != b"\n" {
                break;
            } else if is_blank {
                self.record.blank_line.get_or_insert(feed.first_line);
            }
        }
        self.reader.read_record(&mut self.record.cells).map_err(csv_error)?;
        let (feed, record) = (self.reader.get_ref(), &mut self.record);
        (record.line, record.last_line, record.is_unclosed) =
            (feed.first_line, feed.lines.number(), feed.is_unclosed);
        Ok(Some(record))
    }

    /// Also skips the rest of a quoted cell that starts on those lines. Returns how many cells the
    /// last of them uses.
    pub fn skip_lines(mut self, count: u64) -> Result<usize> {
        let mut used = 0;
        while let Some(record) = self.next_up_to(count)? {
            record.check_closed()?;
            used = record.used();
        }
        Ok(used)
    }
}

/// Recovers the error that [`Feed`] passed through the crate.
fn csv_error(cause: csv::Error) -> Error {
    let described = invalid!("{cause}");
    match cause.into_kind() {
        csv::ErrorKind::Io(cause) => cause.downcast().unwrap_or(described),
        _ => described,
    }
}
