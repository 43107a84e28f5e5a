//! The format of LIBSVM and SVMlight: on each line a label, and then `index:value` for each
//! feature.

use std::io::Read;
use std::path::Path;

use nd4rs_core::{Result, ensure, invalid};
use nd4rs_formats::text::{is_cell_error, is_within_number};
use nd4rs_host::Host;

use super::text::{Shortest, ValueType, for_each_line, quoted, real_number, whole_number};
use crate::buffer::Buffer;
use crate::stored::check_dtype;
use crate::triplets::Triplets;
use crate::{Entries, Format};

/// The comments in which scikit-learn says whether its indices count from 0.
const DECLARED_BASES: [(&str, bool); 2] =
    [("Column indices are zero-based", true), ("Column indices are one-based", false)];

/// What a file does not say about itself.
#[derive(Clone, Copy)]
pub struct Options {
    pub value_type: ValueType,
    /// Without this, the greatest index decides.
    pub columns: Option<usize>,
    /// Without this, indices count from 1 unless a comment says otherwise.
    pub is_zero_based: Option<bool>,
}

struct Examples {
    options: Options,
    features: Triplets,
    labels: Triplets,
}

/// Keeps a `#` that is part of a value, or that spoils a label, since the features after it would
/// be lost.
fn split_off_comment(line: &str) -> (&str, &str) {
    let mut tokens = line.split_whitespace();
    let is_feature =
        |token: &str| token.split_once(':').is_some_and(|(index, _)| index.parse::<u64>().is_ok());
    if tokens.next().is_some_and(is_cell_error) && tokens.any(is_feature) {
        return (line, "");
    }
    let start = line.find('#').filter(|&at| !is_within_number(line, at));
    start.map_or((line, ""), |at| (&line[..at], line[at + 1..].trim()))
}

impl Examples {
    fn first_index(&self) -> usize {
        usize::from(self.options.is_zero_based != Some(true))
    }

    fn heed(&mut self, comment: &str) -> Result<()> {
        let declared = DECLARED_BASES.iter().find(|(text, _)| text.eq_ignore_ascii_case(comment));
        let Some(&(text, is_zero_based)) = declared else { return Ok(()) };
        let so_far = self.options.is_zero_based.or((self.features.len() > 0).then_some(false));
        ensure!(
            so_far != Some(!is_zero_based),
            "it says '{text}', but they are being read from {}. Pass zeroBased as {is_zero_based}, \
             or delete the comment",
            self.first_index()
        );
        self.options.is_zero_based = Some(is_zero_based);
        Ok(())
    }

    fn column(&self, index: &str) -> Result<i64> {
        let index = whole_number(index, "a feature's index")?;
        let column = index.checked_sub(self.first_index()).ok_or_else(|| {
            invalid!(
                "an index is 0, but LIBSVM counts from 1. Pass zeroBased for a file such as \
                 scikit-learn writes"
            )
        })?;
        let columns = self.options.columns.unwrap_or(i64::MAX as usize);
        ensure!(column < columns, "index {index} lies outside the {columns} columns");
        Ok(column as i64)
    }

    fn add(&mut self, line: &str) -> Result<()> {
        let (content, comment) = split_off_comment(line);
        let mut tokens = content.split_whitespace();
        let Some(label) = tokens.next() else { return self.heed(comment) };
        let row = self.labels.len() as i64;
        let first_feature = self.features.len();
        let value_type = self.options.value_type;
        let label = value_type
            .integer(label)
            .map_err(|error| error.within("a line starts with a single label"))?;
        self.labels.push([row], label)?;
        for token in tokens {
            let (index, value) = token
                .split_once(':')
                .ok_or_else(|| invalid!("{} should be index:value", quoted(token)))?;
            if !index.eq_ignore_ascii_case("qid") {
                self.features
                    .push([row, self.column(index)?], real_number(value, value_type.dtype())?)?;
            }
        }
        self.check_distinct(&self.features.axes[1][first_feature..])
    }

    fn check_distinct(&self, columns: &[i64]) -> Result<()> {
        if columns.is_sorted_by(|a, b| a < b) {
            return Ok(());
        }
        let mut sorted = Buffer::collect(columns.iter().copied())?;
        sorted.sort_unstable();
        let Some(pair) = sorted.windows(2).find(|pair| pair[0] == pair[1]) else { return Ok(()) };
        Err(invalid!(
            "index {} comes twice: give each feature one value",
            pair[0] as usize + self.first_index()
        ))
    }
}

/// Returns the features as CSR, and the labels as a vector.
pub fn read(host: &Host, source: impl Read, options: Options) -> Result<(Entries, Entries)> {
    let dtype = options.value_type.dtype();
    check_dtype(dtype)?;
    let features = Triplets::with_capacity(&[0, 0], 0)?;
    let labels = Triplets::with_capacity(&[0], 0)?;
    let mut examples = Examples { options, features, labels };
    for_each_line(source, |line| examples.add(line))?;
    let Examples { mut features, mut labels, .. } = examples;
    ensure!(!labels.values.is_empty(), "it has no examples");
    let used_columns = || features.axes[1].iter().max().map_or(0, |&last| last as usize + 1);
    features.shape = [labels.len(), options.columns.unwrap_or_else(used_columns)][..].into();
    labels.shape[0] = labels.len();
    Ok((features.store(host, dtype, Format::Csr)?, labels.store_sorted(host, dtype, Format::Coo)?))
}

/// Indices count from 1.
pub fn write(host: &Host, features: &Entries, labels: &Entries, path: &Path) -> Result<()> {
    let [rows, _] = features.shape[..] else { return Err(invalid!("{features} is not a matrix")) };
    let axis = labels.vector_axis().ok().filter(|&axis| labels.shape[axis] == rows);
    let axis = axis.ok_or_else(|| {
        invalid!("{rows} rows need a label each, and not labels of {:?}", labels.shape)
    })?;
    let entries = features.triplets(host, 0..features.nnz())?;
    let listed = labels.triplets(host, 0..labels.nnz())?;
    super::write_text(path, |sink| {
        let (mut entry, mut label) = ((0..entries.len()).peekable(), (0..listed.len()).peekable());
        for row in 0..rows as i64 {
            let label =
                label.next_if(|&k| listed.axes[axis][k] == row).map_or(0.0, |k| listed.values[k]);
            write!(sink, "{}", Shortest(label, labels.dtype()))?;
            while let Some(k) = entry.next_if(|&k| entries.axes[0][k] == row) {
                write!(
                    sink,
                    " {}:{}",
                    entries.axes[1][k] + 1,
                    Shortest(entries.values[k], features.dtype())
                )?;
            }
            writeln!(sink)?;
        }
        Ok(())
    })
}
