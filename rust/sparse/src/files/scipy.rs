//! The npz archives of `scipy.sparse.save_npz`: arrays named `format`, `shape` and `data`, and the
//! format's indices.

use std::fs::File;
use std::io::{BufReader, BufWriter, Read, Seek};
use std::path::Path;

use nd4rs_core::shape_cache::check_rank;
use nd4rs_core::{Bool, DType, Element, Layout, Order, Result, Tensor, View, ensure, invalid};
use nd4rs_formats::{npy, npz};
use nd4rs_host::Host;

use super::io_error;
use super::text::quoted;
use crate::buffer::{Buffer, Packed};
use crate::build::{doubles, integers, sides};
use crate::stored::{Values, check_dtype, with_indices};
use crate::triplets::Triplets;
use crate::{Entries, Format, RowPointers};

struct Archive<'a, R> {
    host: &'a Host,
    arrays: npz::Reader<R>,
}

impl<R: Read + Seek> Archive<'_, R> {
    fn has(&self, name: &str) -> bool {
        self.arrays.names().any(|known| known == name)
    }

    fn numbers(&mut self, name: &str) -> Result<Tensor> {
        self.arrays.read(name, |array| array.numbers())
    }

    fn integers(&mut self, name: &str) -> Result<Buffer<i64>> {
        integers(self.host, self.numbers(name)?.view(), &format!("elements of '{name}'"))
    }

    fn compressed(&mut self, values: Buffer<f64>, shape: [usize; 2]) -> Result<Triplets> {
        let (indices, pointers) = (self.numbers("indices")?, self.numbers("indptr")?);
        let pointers = RowPointers::Joined(pointers.view());
        Triplets::of_rows(self.host, values, indices.view(), pointers, shape)
    }

    /// `data` holds dense blocks, whose places are those of a CSR matrix's entries.
    fn blocks(&mut self, data: View, shape: [usize; 2]) -> Result<Triplets> {
        let &[count, height @ (1..), width @ (1..)] = data.shape() else {
            return Err(invalid!("{data:?} holds no blocks"));
        };
        ensure!(
            shape[0].is_multiple_of(height) && shape[1].is_multiple_of(width),
            "blocks of {data:?} do not tile shape {shape:?}"
        );
        let places =
            self.compressed(Buffer::zeros(count)?, [shape[0] / height, shape[1] / width])?;
        let elements = Buffer::<f64>::of_view(self.host, data)?;
        let mut triplets = Triplets::with_capacity(&shape, 0)?;
        for (k, block) in elements.chunks_exact(height * width).enumerate() {
            let (row, column) = (places.axes[0][k] as usize, places.axes[1][k] as usize);
            ensure!(column < places.shape[1], "block {k} lies outside shape {shape:?}");
            for (at, &value) in block.iter().enumerate().filter(|element| *element.1 != 0.0) {
                triplets.push(
                    [row * height + at / width, column * width + at % width].map(|i| i as i64),
                    value,
                )?;
            }
        }
        Ok(triplets)
    }

    /// `data` has a row for each diagonal, indexed by column.
    fn diagonals(&mut self, data: View, shape: [usize; 2]) -> Result<Triplets> {
        let offsets = self.integers("offsets")?;
        ensure!(
            data.rank() == 2 && data.shape()[0] == offsets.len(),
            "{data:?} is not {} diagonals",
            offsets.len()
        );
        let elements = Buffer::<f64>::of_view(self.host, data)?;
        let mut triplets = Triplets::with_capacity(&shape, 0)?;
        for (diagonal, &offset) in elements.chunks(data.shape()[1].max(1)).zip(offsets.iter()) {
            for (&value, column) in diagonal.iter().zip(0..shape[1] as i64) {
                let row = column.saturating_sub(offset);
                if value != 0.0 && (0..shape[0] as i64).contains(&row) {
                    triplets.push([row, column], value)?;
                }
            }
        }
        Ok(triplets)
    }
}

/// Refuses an integer that DOUBLE would round.
fn check_exact(host: &Host, data: View) -> Result<()> {
    let is_rounded = |&value: &i128| value as f64 as i128 != value;
    let changed = match data.dtype() {
        DType::I64 => {
            Packed::<i64>::new(host, data)?.iter().map(|&value| value.into()).find(is_rounded)
        }
        DType::U64 => {
            Packed::<u64>::new(host, data)?.iter().map(|&value| value.into()).find(is_rounded)
        }
        _ => None,
    };
    let Some(value) = changed else { return Ok(()) };
    Err(invalid!(
        "DOUBLE would round its integer {value}. To accept that, save the matrix as float64"
    ))
}

pub fn read_file(host: &Host, path: &Path) -> Result<Entries> {
    read(host, BufReader::new(File::open(path).map_err(io_error)?))
}

/// A CSR matrix stays CSR, and all else becomes COO. Integers and booleans become DOUBLE.
pub fn read(host: &Host, source: impl Read + Seek) -> Result<Entries> {
    let mut archive = Archive { host, arrays: npz::Reader::new(source)? };
    ensure!(
        archive.has("format"),
        "it has no array 'format', so scipy.sparse.save_npz did not write it"
    );
    let format = archive.arrays.read("format", |array| array.strings())?;
    let format = format.iter().next().unwrap_or("");
    let shape = archive.integers("shape")?;
    check_rank(shape.len())?;
    let (shape, data) = (sides(&shape)?, archive.numbers("data")?);
    let data = data.view();
    check_exact(host, data)?;
    let triplets = match (format, &shape[..]) {
        ("csr", &[rows, columns]) => archive.compressed(doubles(host, data)?, [rows, columns])?,
        ("csr", &[len]) => {
            let mut row = archive.compressed(doubles(host, data)?, [1, len])?;
            row.axes.remove(0);
            Triplets { shape, ..row }
        }
        ("csc", &[rows, columns]) => {
            let mut transposed = archive.compressed(doubles(host, data)?, [columns, rows])?;
            transposed.axes.reverse();
            Triplets { shape, ..transposed }
        }
        ("coo", _) if archive.has("coords") => {
            let coordinates = archive.numbers("coords")?;
            let by_entry = coordinates.view().select((0..coordinates.view().rank()).rev())?;
            Triplets::of_coordinates(host, data, coordinates.view().relaid(&by_entry), shape)?
        }
        ("coo", [_, _]) => Triplets {
            axes: vec![archive.integers("row")?, archive.integers("col")?],
            values: doubles(host, data)?,
            shape,
        },
        // Before SciPy had `coords`, it wrote a vector as a row.
        ("coo", [_]) => {
            Triplets { axes: vec![archive.integers("col")?], values: doubles(host, data)?, shape }
        }
        ("bsr", &[rows, columns]) => archive.blocks(data, [rows, columns])?,
        ("dia", &[rows, columns]) => archive.diagonals(data, [rows, columns])?,
        _ => return Err(invalid!("SciPy has no format {} of shape {shape:?}", quoted(format))),
    };
    let dtype = check_dtype(data.dtype()).map_or(DType::F64, |()| data.dtype());
    let is_csr = format == "csr" && triplets.shape.len() == 2;
    triplets.store(host, dtype, Format::csr_if(is_csr))
}

type Writer = npz::Writer<BufWriter<File>>;

fn add<T: Element>(
    archive: &mut Writer,
    name: &str,
    elements: &[T],
    shape: &[usize],
) -> Result<()> {
    let layout = Layout::dense(shape, Order::RowMajor)?;
    archive.add(name, &npy::Array::numbers(View::of_slice(elements, &layout))?)
}

/// SciPy has no sparse HALF, so that is written as FLOAT.
pub fn write(host: &Host, array: &Entries, path: &Path) -> Result<()> {
    ensure!(!array.shape.is_empty(), "SciPy has no sparse scalars");
    let mut archive = Writer::new(BufWriter::new(File::create(path).map_err(io_error)?), true);
    add_parts(host, &mut archive, array)?;
    archive.finish().map(drop)
}

fn add_parts(host: &Host, archive: &mut Writer, array: &Entries) -> Result<()> {
    let (rank, nnz) = (array.shape.len(), array.nnz());
    archive.add(
        "format",
        &npy::Array::byte_strings(&[], &[if array.pointers.is_some() { "csr" } else { "coo" }])?,
    )?;
    add(archive, "shape", &Vec::from_iter(array.shape.iter().map(|&side| side as i64)), &[rank])?;
    add(archive, "_is_array", &[Bool::from(true)], &[])?;
    match &array.values {
        Values::Half(values) => {
            add(archive, "data", &Buffer::<f32>::converted(host, values)?, &[nnz])
        }
        Values::Float(values) => add(archive, "data", values, &[nnz]),
        Values::Double(values) => add(archive, "data", values, &[nnz]),
    }?;
    if let Some(pointers) = &array.pointers {
        with_indices!(&array.axes[0], columns => add(archive, "indices", columns, &[nnz]))?;
        add(archive, "indptr", pointers, &[pointers.len()])?;
    } else if rank == 2 {
        for (name, axis) in ["row", "col"].into_iter().zip(&array.axes) {
            with_indices!(axis, indices => add(archive, name, indices, &[nnz]))?;
        }
    } else {
        let mut coordinates = Buffer::<i64>::with_len(rank * nnz)?;
        for axis in 0..rank {
            let along = array.coordinates(host, axis, 0..nnz)?;
            coordinates[axis * nnz..][..nnz].copy_from_slice(&along);
        }
        add(archive, "coords", &coordinates, &[rank, nnz])?;
    }
    Ok(())
}
