//! Sparse arrays from dense ones: coordinates, compressed rows, or all of the elements.

use nd4rs_core::{DType, Dims, Element, Result, View, ensure, f16, invalid};
use nd4rs_host::Host;

use crate::buffer::{Buffer, Packed};
use crate::stored::check_dtype;
use crate::triplets::Triplets;
use crate::{Entries, Format};

/// Where the rows of a CSR matrix lie among its values.
#[derive(Clone, Copy)]
pub enum RowPointers<'a> {
    /// Each row's start, and the last one's end.
    Joined(View<'a>),
    /// Each row's start, and each row's end. Values between two rows are ignored.
    Apart(View<'a>, View<'a>),
}

pub(crate) fn sides(shape: &[i64]) -> Result<Dims> {
    shape
        .iter()
        .map(|&side| {
            usize::try_from(side).map_err(|_| invalid!("shape {shape:?} has a negative side"))
        })
        .collect()
}

fn check_vector(view: View, what: &str) -> Result<()> {
    let is_vector = view.shape().iter().filter(|&&side| side != 1).count() <= 1;
    ensure!(is_vector, "the {what} must be a vector, and not {view:?}");
    Ok(())
}

pub(crate) fn integers(host: &Host, view: View, what: &str) -> Result<Buffer<i64>> {
    ensure!(
        !view.dtype().is_float() && view.dtype() != DType::Bool,
        "the {what} must be integers, and not {view:?}"
    );
    check_vector(view, what)?;
    Buffer::of_view(host, view)
}

pub(crate) fn doubles(host: &Host, values: View) -> Result<Buffer<f64>> {
    check_vector(values, "values")?;
    Buffer::of_view(host, values)
}

impl Triplets {
    /// `coordinates` has a row for each value.
    pub(crate) fn of_coordinates(
        host: &Host,
        values: View,
        coordinates: View,
        shape: Dims,
    ) -> Result<Self> {
        let needed = [values.len(), shape.len()];
        ensure!(
            coordinates.shape() == needed,
            "the coordinates must have shape {needed:?}, and are {coordinates:?}"
        );
        let column = coordinates.select([0])?;
        let axis = |axis| {
            integers(
                host,
                coordinates.part(axis as isize * coordinates.strides()[1], &column),
                "coordinates",
            )
        };
        Ok(Self {
            axes: (0..shape.len()).map(axis).collect::<Result<_>>()?,
            values: doubles(host, values)?,
            shape,
        })
    }

    /// Leaves the columns for [`Self::store`] to check.
    pub(crate) fn of_rows(
        host: &Host,
        values: Buffer<f64>,
        columns: View,
        pointers: RowPointers,
        shape: [usize; 2],
    ) -> Result<Self> {
        let columns = integers(host, columns, "indices")?;
        let count = values.len() as i64;
        let rows = shape[0];
        ensure!(
            columns.len() == values.len(),
            "there are {count} values, but {} indices",
            columns.len()
        );
        let (first, second);
        let (begins, ends) = match pointers {
            RowPointers::Joined(pointers) => {
                first = integers(host, pointers, "row pointers")?;
                ensure!(
                    first.len() == rows + 1,
                    "{rows} rows need {} pointers, and not {}",
                    rows + 1,
                    first.len()
                );
                let (start, end) = (first[0], first[rows]);
                ensure!(
                    start == 0 && end == count,
                    "the row pointers run from {start} to {end}, and not 0 to {count}"
                );
                (&first[..rows], &first[1..])
            }
            RowPointers::Apart(begins, ends) => {
                first = integers(host, begins, "row pointers")?;
                second = integers(host, ends, "row pointers")?;
                let counts = [first.len(), second.len()];
                ensure!(
                    counts == [rows; 2],
                    "{rows} rows need as many pointers of each kind, and not {counts:?}"
                );
                (&*first, &*second)
            }
        };
        let mut triplets = Self::with_capacity(&shape, values.len())?;
        let mut reached = 0;
        for ((&begin, &end), row) in begins.iter().zip(ends).zip(0..) {
            ensure!(
                reached <= begin && begin <= end && end <= count,
                "the row pointers are out of order: row {row} runs from {begin} to {end}, among \
                 {count} values"
            );
            (begin as usize..end as usize)
                .try_for_each(|k| triplets.push([row, columns[k]], values[k]))?;
            reached = end;
        }
        Ok(triplets)
    }
}

impl Entries {
    /// `coordinates` has a row for each value. Entries may come in any order, and those that repeat
    /// are summed.
    pub fn coo(host: &Host, values: View, coordinates: View, shape: &[i64]) -> Result<Self> {
        let triplets = Triplets::of_coordinates(host, values, coordinates, sides(shape)?)?;
        triplets.store(host, values.dtype(), Format::Coo)
    }

    /// A row's entries may come in any order, and those that repeat are summed.
    pub fn csr(
        host: &Host,
        values: View,
        columns: View,
        pointers: RowPointers,
        shape: &[i64],
    ) -> Result<Self> {
        let [rows, width] = sides(shape)?[..] else {
            return Err(invalid!("CSR needs a matrix, and not shape {shape:?}"));
        };
        let doubles = doubles(host, values)?;
        let triplets = Triplets::of_rows(host, doubles, columns, pointers, [rows, width])?;
        triplets.store(host, values.dtype(), Format::Csr)
    }

    /// The elements that are not zero.
    pub fn of_dense(host: &Host, dense: View, format: Format) -> Result<Self> {
        check_dtype(dense.dtype())?;
        let (mut offsets, values) = match dense.dtype() {
            DType::F16 => non_zeros::<f16>(host, dense),
            DType::F32 => non_zeros::<f32>(host, dense),
            _ => non_zeros::<f64>(host, dense),
        }?;
        let mut axes = Vec::new();
        for side in dense.shape().iter().rev().map(|&side| side as i64) {
            let split = |offset: &mut i64| std::mem::replace(offset, *offset / side) % side;
            axes.insert(0, Buffer::collect(offsets.iter_mut().map(split))?);
        }
        let triplets = Triplets { shape: dense.shape().into(), axes, values };
        triplets.store_sorted(host, dense.dtype(), format)
    }
}

/// Their row-major offsets, and their values.
fn non_zeros<T: Element>(host: &Host, dense: View) -> Result<(Buffer<i64>, Buffer<f64>)> {
    let elements = Packed::<T>::new(host, dense)?;
    let mut offsets =
        Buffer::with_capacity(elements.iter().filter(|&&element| element != T::default()).count())?;
    for (_, offset) in elements.iter().zip(0..).filter(|pair| *pair.0 != T::default()) {
        offsets.push(offset)?;
    }
    let values =
        Buffer::collect(offsets.iter().map(|&offset: &i64| elements[offset as usize].to_f64()))?;
    Ok((offsets, values))
}
