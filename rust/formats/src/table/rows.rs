//! Records to a matrix.

use nd4rs_core::{DType, Error, Layout, Order, Result, ensure, invalid};

use super::cells::{self, Kind};
use super::heading::Heading;
use super::notation::Notation;
use super::outline::Outline;
use super::records::{Record, Records, Separator};
use super::survey::Survey;
use super::{SAY_THE_LAYOUT, Table};
use crate::bytes::{Bytes, Spool};
use crate::text::Lines;

pub fn read(
    lines: &mut Lines,
    survey: &Survey,
    heading: Heading,
    notation: Notation,
    dtype: DType,
) -> Result<Table> {
    let mut rows = Rows::new(survey, heading, notation, dtype);
    let mut records = Records::new(lines, survey.separator);
    while let Some(record) = records.next_up_to(u64::MAX)? {
        record.check_closed()?;
        let may_be_comment = record.cells().next().is_some_and(|first| first.starts_with('#'));
        let is_comment = may_be_comment
            && Outline::of(record, survey.separator)?.is_comment(survey.separator, survey.width);
        if record.line > heading.last_line && !is_comment {
            rows.add(record)?;
        }
    }
    rows.finish()
}

/// A number of cells or of rows, and the first line to show it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Count {
    of: usize,
    line: u64,
}

/// Whether the empty cells at the end of a row are columns is known only at the end of the file, so
/// they are kept until then.
struct Rows<'a> {
    survey: &'a Survey<'a>,
    heading: Heading,
    dtype: DType,
    notation: Notation,
    elements: Spool,
    count: usize,
    /// The elements kept for each row, which are as many as the first has cells.
    stride: usize,
    /// The columns up to the last that has a value or a name.
    columns: Count,
    fewest_cells: Count,
    /// The fewest cells before an empty one.
    before_empty: Count,
    /// Rows of bare separators since the last with a value. A spreadsheet leaves such rows under
    /// its table.
    bare: Count,
}

impl<'a> Rows<'a> {
    fn new(survey: &'a Survey<'a>, heading: Heading, notation: Notation, dtype: DType) -> Self {
        let (none, unbounded) = (Count { of: 0, line: 0 }, Count { of: usize::MAX, line: 0 });
        Self {
            survey,
            heading,
            dtype,
            notation,
            elements: Spool::default(),
            count: 0,
            stride: 0,
            columns: none,
            fewest_cells: unbounded,
            before_empty: unbounded,
            bare: none,
        }
    }

    fn add(&mut self, record: &Record) -> Result<()> {
        let (line, used) = (record.line, record.used());
        // pandas writes the empty cell of a single column as two quotes.
        if used == 0 && (record.len() > 1 || self.survey.width > 1) {
            if record.len() >= self.survey.width {
                self.bare = Count {
                    of: self.bare.of + 1,
                    line: if self.bare.of == 0 { line } else { self.bare.line },
                };
            }
            return Ok(());
        }
        if self.count == 0 {
            self.start(record);
        } else if let Some(blank) = record.blank_line.filter(|_| self.stride == 1) {
            ensure!(
                self.survey.separator == Separator::Blanks,
                "line {blank} is blank, which in a single column may be an empty cell: write NaN \
                 there, delete it, or give a space as the separator to ignore such lines"
            );
        }
        self.add_bare_rows()?;
        for (column, cell) in
            record.cells().chain(std::iter::repeat("")).take(self.stride).enumerate()
        {
            let added = self.add_cell(cell, Count { of: column, line });
            added.map_err(|error| {
                error.within(format_args!("line {line}, column {}", column + 1))
            })?;
        }
        self.count += 1;
        if used > self.columns.of {
            self.columns = Count { of: used, line };
        }
        self.fewest_cells = self.fewest_cells.min(Count { of: record.len(), line });
        self.check_whole()
    }

    fn start(&mut self, first: &Record) {
        self.stride = first.len();
        let named = if self.heading.names <= self.stride { self.heading.names } else { 0 };
        self.columns = Count {
            of: named.max(1),
            line: if named > 0 { self.heading.last_line } else { first.line },
        };
    }

    fn add_bare_rows(&mut self) -> Result<()> {
        for _ in 0..std::mem::take(&mut self.bare.of) {
            (0..self.stride).try_for_each(|column| {
                self.add_cell("", Count { of: column, line: self.bare.line })
            })?;
            self.count += 1;
        }
        Ok(())
    }

    fn add_cell(&mut self, cell: &str, before: Count) -> Result<()> {
        if cell.is_empty() {
            self.before_empty = self.before_empty.min(before);
            return cells::push_empty(&mut self.elements, self.dtype);
        }
        let plain = self.notation.plain(cell, before.line)?;
        if cells::push(&mut self.elements, &plain, self.dtype)? {
            Ok(())
        } else {
            Err(self.refusal(cell))
        }
    }

    fn refusal(&self, cell: &str) -> Error {
        let divides_values = |&c: &char| {
            cell.contains(c) && cell.split(c).all(|part| Kind::of(part.trim()) != Kind::Word)
        };
        let other_separator = ";\t|, ".chars().find(divides_values);
        let remedy = match (Kind::of(cell), other_separator) {
            (Kind::Number | Kind::Missing, _) if !self.dtype.is_float() && !cell.contains(' ') => {
                "read the file in a type that holds it, such as DOUBLE".into()
            }
            (_, Some(other)) => format!("is the separator {other:?}?"),
            _ if cell.starts_with('#') => {
                "mend or empty a spreadsheet's cell, or put a space after the # of a comment".into()
            }
            _ if self.count == 0 => {
                format!(
                    "correct it, or remove a column of text. If this line is a heading, \
                     {SAY_THE_LAYOUT}"
                )
            }
            _ => "correct it, empty the cell for NaN, or delete a line that is no row".into(),
        };
        cells::refusal(cell, self.dtype, &remedy)
    }

    fn check_whole(&self) -> Result<()> {
        let (short, full, empty) = (self.fewest_cells, self.columns, self.before_empty);
        ensure!(
            short.of >= full.of,
            "line {} has {} values, and line {} has {}: give every row as many cells, and put \
             quotes around any that holds the separator",
            short.line,
            short.of,
            full.line,
            full.of
        );
        if !self.dtype.is_float() && empty.of < full.of {
            return Err(invalid!(
                "line {}, column {}: the cell is empty, and {} has no NaN: fill it, or read the \
                 file as DOUBLE",
                empty.line,
                empty.of + 1,
                self.dtype
            ));
        }
        Ok(())
    }

    fn finish(self) -> Result<Table> {
        let (columns, width) = (self.columns.of, self.dtype.width());
        let layout = Layout::dense(&[self.count, columns], Order::RowMajor)?;
        let mut elements = Bytes::new(layout.len() * width)?;
        if columns == self.stride {
            self.elements.copy_to(&mut elements);
        } else {
            let all = self.elements.pieces().flat_map(|piece| piece.chunks(width));
            let kept = all.zip((0..self.stride).cycle()).filter(|&(_, column)| column < columns);
            elements
                .chunks_mut(width)
                .zip(kept)
                .for_each(|(target, (element, _))| target.copy_from_slice(element));
        }
        Ok(Table { dtype: self.dtype, layout, elements })
    }
}
