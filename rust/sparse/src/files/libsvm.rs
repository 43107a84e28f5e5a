//! The format of LIBSVM and SVMlight: on each line a label, and then `index:value` for each feature.

use std::io::Read;
use std::path::Path;

use nd4rs_core::{DType, Result, ensure, invalid};

use super::text::{Shortest, for_each_line, quoted, real_number, whole_number};
use crate::stored::check_dtype;
use crate::triplets::Triplets;
use crate::{Entries, Format};

/// What a file does not say about itself.
#[derive(Clone, Copy)]
pub struct Options {
    pub dtype: DType,
    /// Without this, the greatest index decides.
    pub columns: Option<usize>,
    pub is_zero_based: bool,
}

impl Options {
    fn column(self, index: &str) -> Result<i64> {
        let index = whole_number(index, "a feature's index")?;
        let column = index.checked_sub(usize::from(!self.is_zero_based)).ok_or_else(|| {
            invalid!("an index is 0, but LIBSVM counts from 1. Pass zeroBased for a file such as scikit-learn writes")
        })?;
        let columns = self.columns.unwrap_or(i64::MAX as usize);
        ensure!(column < columns, "index {index} lies outside the {columns} columns");
        Ok(column as i64)
    }
}

/// Returns the features as CSR, and the labels as a vector.
pub fn read(source: impl Read, options: Options) -> Result<(Entries, Entries)> {
    let dtype = options.dtype;
    check_dtype(dtype)?;
    let (mut features, mut labels) = (Triplets::with_capacity(&[0, 0], 0)?, Triplets::with_capacity(&[0], 0)?);
    for_each_line(source, |line| {
        let mut tokens = line.split_once('#').map_or(line, |halves| halves.0).split_whitespace();
        let Some(label) = tokens.next() else { return Ok(()) };
        let row = labels.len() as i64;
        let label = real_number(label, dtype).map_err(|error| error.within("a line starts with a single label"))?;
        labels.push([row], label)?;
        tokens.try_for_each(|token| match token.split_once(':') {
            Some((name, _)) if name.eq_ignore_ascii_case("qid") => Ok(()),
            Some((index, value)) => features.push([row, options.column(index)?], real_number(value, dtype)?),
            None => Err(invalid!("{} should be index:value", quoted(token))),
        })
    })?;
    ensure!(!labels.values.is_empty(), "it has no examples");
    let used_columns = || features.axes[1].iter().max().map_or(0, |&last| last as usize + 1);
    features.shape = [labels.len(), options.columns.unwrap_or_else(used_columns)][..].into();
    labels.shape[0] = labels.len();
    Ok((features.store(dtype, Format::Csr)?, labels.store_sorted(dtype, Format::Coo)?))
}

/// Indices count from 1.
pub fn write(features: &Entries, labels: &Entries, path: &Path) -> Result<()> {
    let [rows, _] = features.shape[..] else { return Err(invalid!("{features} is not a matrix")) };
    let axis = labels.vector_axis().ok().filter(|&axis| labels.shape[axis] == rows);
    let axis = axis.ok_or_else(|| invalid!("{rows} rows need a label each, and not labels of {:?}", labels.shape))?;
    let (entries, listed) = (features.triplets(0..features.nnz())?, labels.triplets(0..labels.nnz())?);
    super::write_text(path, |sink| {
        let (mut entry, mut label) = ((0..entries.len()).peekable(), (0..listed.len()).peekable());
        for row in 0..rows as i64 {
            let label = label.next_if(|&k| listed.axes[axis][k] == row).map_or(0.0, |k| listed.values[k]);
            write!(sink, "{}", Shortest(label, labels.dtype()))?;
            while let Some(k) = entry.next_if(|&k| entries.axes[0][k] == row) {
                write!(sink, " {}:{}", entries.axes[1][k] + 1, Shortest(entries.values[k], features.dtype()))?;
            }
            writeln!(sink)?;
        }
        Ok(())
    })
}
