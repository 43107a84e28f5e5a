//! Numbers as text: the rows that `numpy.savetxt` and spreadsheets write, and the files of ND4J's
//! `writeTxt`.

mod cells;
mod heading;
mod notation;
mod outline;
mod records;
mod rows;
mod survey;
mod write_txt;

use std::io::Read;

use nd4rs_core::memory::Storage;
use nd4rs_core::{DType, Layout, Result, View};

use self::heading::Heading;
use self::notation::Notation;
use self::records::{Records, Separator};
use self::survey::Survey;
use crate::Bytes;
use crate::text::Lines;

/// The way out of any doubt about where a table starts, or how it is divided.
const SAY_THE_LAYOUT: &str = "give the separator and the number of lines to skip";

/// Numbers in row-major order.
pub struct Table {
    dtype: DType,
    layout: Layout,
    elements: Bytes,
}

impl Table {
    /// Reads a matrix with a row on each line, and finds its separator and its first row.
    pub fn read(source: impl Read, dtype: DType) -> Result<Self> {
        let mut lines = Lines::new(source)?;
        let survey = Survey::of_likeliest_separator(&mut lines)?;
        let heading = Heading::find(&survey).map_err(|error| survey.explain(error))?;
        let notation = Notation {
            doubts_points: survey.may_group_by_points(),
            ..survey.notation_after(heading.last_line)
        };
        rows::read(&mut lines, &survey, heading, notation, dtype)
            .map_err(|error| survey.explain(error))
    }

    /// Reads a matrix with a row on each line after the first `skipped_lines`. A blank `separator`
    /// means any run of white space.
    pub fn delimited(
        source: impl Read,
        dtype: DType,
        separator: &str,
        skipped_lines: u64,
    ) -> Result<Self> {
        let (mut lines, separator) = (Lines::new(source)?, Separator::new(separator)?);
        let names = Records::new(&mut lines, separator).skip_lines(skipped_lines)?;
        let heading = Heading { last_line: lines.number(), names };
        let survey = Survey::of(&mut lines, separator)?;
        let notation = survey.notation_after(heading.last_line);
        rows::read(&mut lines, &survey, heading, notation, dtype)
            .map_err(|error| survey.explain(error))
    }

    pub fn view(&mut self) -> View<'_> {
        // SAFETY: the bytes are aligned for any type, and hold each element of the dense layout.
        unsafe { View::from_raw(self.elements.as_mut_ptr(), self.dtype, &self.layout) }
    }

    pub fn into_storage(self) -> Storage {
        self.elements.into_storage()
    }
}
