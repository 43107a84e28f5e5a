//! Where a table's rows start. A line is left out only if it cannot be a row, and any doubt is an
//! error.

use std::ops::RangeInclusive;

use nd4rs_core::{Result, ensure, invalid};

use super::SAY_THE_LAYOUT;
use super::cells::Kind;
use super::notation::Mark;
use super::outline::Outline;
use super::records::{Separator, unclosed_quote};
use super::survey::{DECLARATION, Survey};
use crate::excerpt;

const YEARS: RangeInclusive<i64> = 1800..=2100;

/// All that comes before the rows.
#[derive(Clone, Copy)]
pub struct Heading {
    pub last_line: u64,
    /// The columns up to the last that has a name.
    pub names: usize,
}

impl Heading {
    pub fn find(survey: &Survey) -> Result<Self> {
        let records = &survey.records[..];
        let Some(first_row) = records.iter().position(Outline::is_row) else {
            return without_rows(survey);
        };
        let (above, rows) = records.split_at(first_row);
        let text: Vec<&Outline> = above.iter().filter(|record| record.used > 0).collect();
        if let Some(doubtful) = (0..text.len()).find(|&index| !is_surely_text(survey, &text, index))
        {
            // Reading it as a row names the cell that is no number.
            return Ok(Self { last_line: text[doubtful].line - 1, names: 0 });
        }
        let Some(heading) = text.last() else {
            return check_not_numbered(rows).map(|()| Self { last_line: 0, names: 0 });
        };
        check_divided_alike(survey, heading, rows)?;
        if names_columns(survey, heading) {
            return Ok(Self { last_line: heading.last_line, names: heading.used });
        }
        // Rows of bare separators under a title are its margin.
        check_not_numbered(rows).map(|()| Self { last_line: rows[0].line - 1, names: 0 })
    }
}

/// Starts at the likeliest row, so that reading it names the cause.
fn without_rows(survey: &Survey) -> Result<Heading> {
    let mut text = survey.records.iter().filter(|record| record.used > 0);
    let likeliest =
        text.clone().find(|record| record.numbers > 0 && record.numbers >= record.words);
    match (likeliest.or_else(|| text.clone().nth(1)), text.next(), survey.unclosed) {
        (None, _, Some(line)) => Err(unclosed_quote(line)),
        (Some(row), ..) => Ok(Heading { last_line: row.line - 1, names: 0 }),
        (None, Some(only), _) => Err(invalid!(
            "line {}, '{}', is not a row of numbers, and none follows",
            only.line,
            excerpt(&only.start)
        )),
        (None, None, _) => Err(invalid!(
            "it has no rows, or none near its start: if they come later, {SAY_THE_LAYOUT}"
        )),
    }
}

fn names_columns(survey: &Survey, record: &Outline) -> bool {
    record.numbers == 0
        && record.has_name
        && record.used >= survey.width
        && !record.start.starts_with(DECLARATION)
}

/// Whether one of the lines above the first row is a title or a heading, and not a row that is
/// spoilt.
fn is_surely_text(survey: &Survey, text: &[&Outline], index: usize) -> bool {
    let (record, has_blanks) = (text[index], survey.separator == Separator::Blanks);
    let above = text[..index].last().filter(|above| above.last_line + 1 == record.line);
    if let Some(above) = above.filter(|above| names_columns(survey, above)) {
        // Without separators to tell them apart, a title of several words looks like a heading.
        let may_be_title = has_blanks || (above.cells == 1 && above.start.contains(' '));
        return may_be_title && names_columns(survey, record);
    }
    if record.numbers > 0 {
        let is_above_heading = text[index..].iter().any(|below| names_columns(survey, below));
        let is_sentence =
            has_blanks && record.cells != survey.width && record.numbers + 1 < survey.width;
        return record.has_name
            && (is_above_heading || (is_sentence && record.first == Kind::Word));
    }
    record.has_name || record.used < survey.width
}

/// An unquoted comma within a number gives a row more cells than the heading has.
fn check_divided_alike(survey: &Survey, heading: &Outline, rows: &[Outline]) -> Result<()> {
    let row = &rows[0];
    let are_single_numbers = || rows.iter().all(|row| row.used == 0 || Mark::any_reads(&row.start));
    ensure!(
        heading.cells > 1 || row.cells == 1 || !are_single_numbers(),
        "line {}: under a heading of one column, '{}' may be {} numbers, or one with a decimal \
         comma or marks between thousands: {SAY_THE_LAYOUT}. For one column, give a separator that \
         the file does not have",
        row.line,
        excerpt(&row.start),
        row.cells
    );
    // Words of a name, or of a title, look like names.
    let is_countable = survey.separator != Separator::Blanks && heading.words > 1 && row.cells > 1;
    ensure!(
        !is_countable || (row.used <= heading.cells && heading.used <= row.cells),
        "line {}, '{}', has {} cells, but the heading on line {} has {}: put quotes around any \
         cell that holds the separator, or {SAY_THE_LAYOUT}",
        row.line,
        excerpt(&row.start),
        row.cells,
        heading.line,
        heading.cells
    );
    Ok(())
}

/// pandas numbers the columns that have no names, and people head theirs with years.
fn check_not_numbered(rows: &[Outline]) -> Result<()> {
    let [first, second, ..] = rows else { return Ok(()) };
    let is_under_index = first.first == Kind::Empty && second.first == Kind::Number;
    let is_numbered = match first.counts_from.filter(|_| first.numbers > 1) {
        Some(0) => is_under_index || !second.integers.contains(&Some(true)),
        Some(year) if YEARS.contains(&year) => {
            !second.counts_from.is_some_and(|next| YEARS.contains(&next))
        }
        _ => false,
    };
    ensure!(
        !is_numbered,
        "line {}, '{}', may be a row, or a heading that numbers the columns: {SAY_THE_LAYOUT}",
        first.line,
        excerpt(&first.start)
    );
    Ok(())
}
