use std::any::Any;
use std::fmt;
use std::ops::Range;
use std::sync::OnceLock;

use nd4rs_core::{DType, Dims, Element, Result, View, ensure};
use nd4rs_host::Host;

use crate::buffer::Buffer;
use crate::stored::{Indices, Values, with_indices, with_values};
use crate::triplets::Triplets;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Coo,
    Csr,
}

impl Format {
    pub fn csr_if(is_csr: bool) -> Self {
        if is_csr { Self::Csr } else { Self::Coo }
    }
}

/// The stored entries of a sparse array. An entry's value may be zero.
///
/// Kernels rely on this: the entries are in row-major order, no two have the same coordinates,
/// every coordinate lies inside the shape, and all buffers but the pointers are equally long.
pub struct Entries {
    pub(crate) shape: Dims,
    /// For CSR: where each row starts, and where the last one ends.
    pub(crate) pointers: Option<Buffer<i64>>,
    /// One for each axis, but none for the rows of CSR.
    pub(crate) axes: Vec<Indices>,
    pub(crate) values: Values,
    /// Whoever changes the entries must empty this.
    pub(crate) cache: OnceLock<Box<dyn Any + Send + Sync>>,
}

impl Entries {
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    pub fn dtype(&self) -> DType {
        self.values.dtype()
    }

    pub fn format(&self) -> Format {
        Format::csr_if(self.pointers.is_some())
    }

    pub fn nnz(&self) -> usize {
        with_values!(&self.values, values => values.len())
    }

    /// A place for what a caller derives from the entries. It is dropped when they change.
    ///
    /// # Panics
    /// If it was first asked for as another type.
    pub fn cache<T: Any + Default + Send + Sync>(&self) -> &T {
        let cache = self.cache.get_or_init(|| Box::new(T::default()));
        cache.downcast_ref().expect("the cache has one type")
    }

    pub(crate) fn duplicate(&self) -> Result<Self> {
        Ok(Self {
            shape: self.shape.clone(),
            pointers: self.pointers.as_ref().map(Buffer::duplicate).transpose()?,
            axes: self.axes.iter().map(Indices::duplicate).collect::<Result<_>>()?,
            values: self.values.duplicate()?,
            cache: OnceLock::new(),
        })
    }

    pub fn converted(&self, host: &Host, dtype: DType, format: Format) -> Result<Self> {
        self.triplets(host, 0..self.nnz())?.store_sorted(host, dtype, format)
    }

    /// Reverses the axes.
    pub fn transposed(&self, host: &Host) -> Result<Self> {
        let mut triplets = self.triplets(host, 0..self.nnz())?;
        triplets.shape.reverse();
        triplets.axes.reverse();
        triplets.store(host, self.dtype(), self.format())
    }

    /// The pointers for the rows of CSR, and else the axis's own indices.
    fn axis(&self, axis: usize) -> Axis<'_> {
        match &self.pointers {
            Some(pointers) if axis == 0 => Axis::Compressed(pointers),
            pointers => Axis::Listed(&self.axes[axis - usize::from(pointers.is_some())]),
        }
    }

    /// The part of `positions` whose coordinates on `axis` lie in `span`. `positions` are those of
    /// all the entries that share some coordinates on the axes before.
    pub(crate) fn narrow(
        &self,
        positions: Range<usize>,
        axis: usize,
        span: Range<usize>,
    ) -> Range<usize> {
        let first_from = |bound: usize| match self.axis(axis) {
            Axis::Compressed(pointers) => pointers[bound] as usize,
            Axis::Listed(indices) => with_indices!(indices, indices => {
                let candidates = &indices[positions.clone()];
                positions.start + candidates.partition_point(|&index| (index as usize) < bound)
            }),
        };
        first_from(span.start)..first_from(span.end)
    }

    /// The position of the entry at `index`, or else the position that it would take.
    pub(crate) fn find(&self, index: &[usize]) -> Result<usize, usize> {
        let axes = index.iter().enumerate();
        let found = axes
            .fold(0..self.nnz(), |positions, (axis, &at)| self.narrow(positions, axis, at..at + 1));
        if found.is_empty() { Err(found.start) } else { Ok(found.start) }
    }

    pub(crate) fn coordinates(
        &self,
        host: &Host,
        axis: usize,
        positions: Range<usize>,
    ) -> Result<Buffer<i64>> {
        let pointers = match self.axis(axis) {
            Axis::Listed(indices) => {
                return with_indices!(indices, indices => {
                    Buffer::converted(host, &indices[positions])
                });
            }
            Axis::Compressed(pointers) => pointers,
        };
        let mut rows = Buffer::with_len(positions.len())?;
        let mut row = pointers.partition_point(|&start| start as usize <= positions.start) - 1;
        let mut filled = 0;
        while filled < rows.len() {
            let end = positions.end.min(pointers[row + 1] as usize) - positions.start;
            rows[filled..end].fill(row as i64);
            (row, filled) = (row + 1, end);
        }
        Ok(rows)
    }

    pub(crate) fn triplets(&self, host: &Host, positions: Range<usize>) -> Result<Triplets> {
        let axes =
            (0..self.shape.len()).map(|axis| self.coordinates(host, axis, positions.clone()));
        Ok(Triplets {
            shape: self.shape.clone(),
            axes: axes.collect::<Result<_>>()?,
            values: with_values!(&self.values, values => {
                Buffer::converted(host, &values[positions])
            })?,
        })
    }

    /// Where each entry lies in a dense array of this shape and these strides.
    pub(crate) fn offsets(&self, strides: &[isize]) -> Result<Buffer<i64>> {
        let mut offsets = Buffer::<i64>::zeros(self.nnz())?;
        for (axis, &stride) in strides.iter().enumerate().filter(|axis| *axis.1 != 0) {
            match self.axis(axis) {
                Axis::Compressed(pointers) => {
                    pointers.windows(2).zip(0..).for_each(|(ends, row)| {
                        offsets[ends[0] as usize..ends[1] as usize].fill(row * stride as i64);
                    })
                }
                Axis::Listed(indices) => with_indices!(indices, indices => {
                    for (sum, index) in offsets.iter_mut().zip(indices.iter()) {
                        *sum += index.to_i64() * stride as i64;
                    }
                }),
            }
        }
        Ok(offsets)
    }

    pub fn row_pointers(&self) -> Result<&[i64]> {
        self.pointers
            .as_deref()
            .ok_or_else(|| nd4rs_core::invalid!("{self} has no row pointers: call toCsr() first"))
    }

    /// The one axis of a vector that may be longer than 1.
    pub fn vector_axis(&self) -> Result<usize> {
        let mut long_axes = (0..self.shape.len()).filter(|&axis| self.shape[axis] != 1);
        let axis = long_axes.next().unwrap_or(0);
        ensure!(!self.shape.is_empty() && long_axes.next().is_none(), "{self} is not a vector");
        Ok(axis)
    }

    pub(crate) fn check_dtype_of(&self, dense: View) -> Result<()> {
        ensure!(
            dense.dtype() == self.dtype(),
            "{self} and the dense {dense:?} differ in type: castTo() one of them"
        );
        Ok(())
    }
}

enum Axis<'a> {
    Compressed(&'a [i64]),
    Listed(&'a Indices),
}

impl fmt::Display for Entries {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the sparse {}{:?}", self.dtype(), self.shape())
    }
}
