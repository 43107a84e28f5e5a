//! The parts of a sparse array as dense ones.

use nd4rs_core::{Layout, Order, Output, Result, View, ensure};
use nd4rs_host::Host;

use crate::buffer::{Buffer, copy_out, vector_layout};
use crate::stored::{with_indices, with_values};
use crate::{Entries, Format};

impl Entries {
    /// Fills a vector with the values.
    pub fn export_values(&self, host: &Host, target: Output) -> Result<()> {
        check_target(target, &[self.nnz()])?;
        with_values!(&self.values, values => copy_out(host, values, target))
    }

    /// Fills a vector with the coordinates along one axis.
    pub fn export_axis(&self, host: &Host, axis: usize, target: Output) -> Result<()> {
        check_target(target, &[self.nnz()])?;
        copy_out(host, &self.coordinates(host, axis, 0..self.nnz())?, target)
    }

    /// Fills a matrix with a row of coordinates for each entry.
    pub fn export_coordinates(&self, host: &Host, target: Output) -> Result<()> {
        check_target(target, &[self.nnz(), self.shape.len()])?;
        let column = target.select([0])?;
        (0..self.shape.len()).try_for_each(|axis| {
            self.export_axis(host, axis, target.part(axis as isize * target.strides()[1], &column))
        })
    }

    pub fn export_row_pointers(&self, host: &Host, target: Output) -> Result<()> {
        let pointers = self.row_pointers()?;
        check_target(target, &[pointers.len()])?;
        copy_out(host, pointers, target)
    }

    /// Lends two vectors: each entry's LONG position in row-major order, and the values. The
    /// positions are distinct, and lie inside the shape.
    pub fn with_positions<R>(&self, action: impl FnOnce([View; 2]) -> Result<R>) -> Result<R> {
        let positions = self.offsets(Layout::dense(&self.shape, Order::RowMajor)?.strides())?;
        let each = vector_layout(self.nnz())?;
        let values = with_values!(&self.values, values => View::of_slice(values, &each));
        action([View::of_slice(&positions, &each), values])
    }

    /// Lends the row pointers, the columns and the values of this matrix as CSR, or of its
    /// transpose. A vector is a row.
    pub fn with_rows<R>(
        &self,
        host: &Host,
        is_transposed: bool,
        action: impl FnOnce([View; 3]) -> Result<R>,
    ) -> Result<R> {
        let mut triplets = self.triplets(host, 0..self.nnz())?;
        if triplets.shape.len() == 1 {
            triplets.shape.insert(0, 1);
            triplets.axes.insert(0, Buffer::zeros(self.nnz())?);
        }
        if is_transposed {
            triplets.shape.reverse();
            triplets.axes.reverse();
        }
        let rows = triplets.store(host, self.dtype(), Format::Csr)?;
        let pointers = rows.row_pointers()?;
        let each = vector_layout(rows.nnz())?;
        let columns = with_indices!(&rows.axes[0], columns => View::of_slice(columns, &each));
        let values = with_values!(&rows.values, values => View::of_slice(values, &each));
        action([View::of_slice(pointers, &vector_layout(pointers.len())?), columns, values])
    }
}

fn check_target(target: Output, shape: &[usize]) -> Result<()> {
    ensure!(target.shape() == shape, "the output must have shape {shape:?}");
    Ok(())
}
