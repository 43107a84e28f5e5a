//! NIST's Matrix Market exchange format: a banner, a size, and then entries or all of the elements.

use std::io::Read;
use std::path::Path;

use nd4rs_core::{DType, Result, ensure, invalid};

use super::text::{Shortest, for_each_line, quoted, real_number, whole_number};
use crate::stored::check_dtype;
use crate::triplets::Triplets;
use crate::{Entries, Format};

const GENERAL_BANNER: &str = "%%MatrixMarket matrix coordinate real general";

#[derive(Clone, Copy, PartialEq)]
enum Body {
    /// A row, a column and a value on each line.
    Coordinates,
    /// A row and a column, where the matrix is 1.
    Pattern,
    /// A value on each line, column by column.
    Array,
}

#[derive(Clone, Copy, PartialEq)]
enum Symmetry {
    General,
    Symmetric,
    Skew,
}

fn banner(line: &str) -> Result<(Body, Symmetry)> {
    let lower_case = line.to_ascii_lowercase();
    let words: Vec<&str> = lower_case.trim_start_matches('%').split_whitespace().collect();
    let ["matrixmarket", "matrix", layout, field, symmetry] = words[..] else {
        return Err(invalid!("a banner such as '{GENERAL_BANNER}' must come first, and not {}", quoted(line)));
    };
    ensure!(field != "complex", "the matrix is complex, and ND4J has no complex numbers");
    let body = match (layout, field) {
        ("coordinate", "pattern") => Body::Pattern,
        ("coordinate", "real" | "double" | "integer" | "unsigned-integer") => Body::Coordinates,
        ("array", "real" | "double" | "integer" | "unsigned-integer") => Body::Array,
        _ => return Err(invalid!("the banner has the unknown kind {}", quoted(&format!("{layout} {field}")))),
    };
    match symmetry {
        "general" => Ok((body, Symmetry::General)),
        "symmetric" | "hermitian" => Ok((body, Symmetry::Symmetric)),
        "skew-symmetric" => Ok((body, Symmetry::Skew)),
        _ => Err(invalid!("the banner has the unknown symmetry {}", quoted(symmetry))),
    }
}

fn fields<'a, const N: usize>(line: &'a str, what: &str) -> Result<[&'a str; N]> {
    let mut tokens = line.split_whitespace();
    let fields = std::array::from_fn(|_| tokens.next().unwrap_or(""));
    ensure!(!fields.contains(&"") && tokens.next().is_none(), "{} should be {what}, with spaces between", quoted(line));
    Ok(fields)
}

/// A matrix whose size has been read.
struct Matrix {
    body: Body,
    symmetry: Symmetry,
    triplets: Triplets,
    promised: u128,
    found: u128,
    /// The row and column of an array's next element.
    next: [usize; 2],
}

impl Matrix {
    fn new((body, symmetry): (Body, Symmetry), size: &str) -> Result<Self> {
        let [rows, columns, count] = match body {
            Body::Array => {
                fields(size, "the numbers of rows and columns").map(|[rows, columns]| [rows, columns, "0"])?
            }
            _ => fields(size, "the numbers of rows, columns and entries")?,
        };
        let shape = [whole_number(rows, "the number of rows")?, whole_number(columns, "the number of columns")?];
        ensure!(symmetry == Symmetry::General || shape[0] == shape[1], "a matrix with a symmetry must be square");
        let [rows, columns] = shape.map(|side| side as u128);
        let promised = match (body, symmetry) {
            (Body::Array, Symmetry::General) => rows * columns,
            (Body::Array, Symmetry::Symmetric) => (rows * rows + rows) / 2,
            (Body::Array, Symmetry::Skew) => (rows * rows - rows) / 2,
            _ => whole_number(count, "the number of entries")? as u128,
        };
        let next = [usize::from(symmetry == Symmetry::Skew), 0];
        Ok(Self { body, symmetry, triplets: Triplets::with_capacity(&shape, 0)?, promised, found: 0, next })
    }

    fn place(&self, row: &str, column: &str) -> Result<[usize; 2]> {
        let (row, column) = (whole_number(row, "a row")?, whole_number(column, "a column")?);
        let (rows, columns) = (self.triplets.shape[0], self.triplets.shape[1]);
        ensure!(
            (1..=rows).contains(&row) && (1..=columns).contains(&column),
            "row {row} and column {column} lie outside the {rows} x {columns} matrix, whose indices start at 1"
        );
        Ok([row - 1, column - 1])
    }

    /// With a symmetry, an array lists only its lower triangle.
    fn advance(&mut self) -> [usize; 2] {
        let [row, column] = self.next;
        self.next = match self.symmetry {
            _ if row + 1 < self.triplets.shape[0] => [row + 1, column],
            Symmetry::General => [0, column + 1],
            Symmetry::Symmetric => [column + 1, column + 1],
            Symmetry::Skew => [column + 2, column + 1],
        };
        [row, column]
    }

    fn add(&mut self, line: &str, dtype: DType) -> Result<()> {
        ensure!(
            self.found < self.promised,
            "{} follows the {} entries that the header promises",
            quoted(line),
            self.found
        );
        self.found += 1;
        let (place, value) = match self.body {
            Body::Coordinates => {
                let [row, column, value] = fields(line, "a row, a column and a value")?;
                (self.place(row, column)?, real_number(value, dtype)?)
            }
            Body::Pattern => {
                let [row, column] = fields(line, "a row and a column")?;
                (self.place(row, column)?, 1.0)
            }
            Body::Array => (self.advance(), real_number(line, dtype)?),
        };
        if self.body == Body::Array && value == 0.0 {
            return Ok(());
        }
        let [row, column] = place.map(|index| index as i64);
        self.triplets.push([row, column], value)?;
        match self.symmetry {
            Symmetry::Symmetric if row != column => self.triplets.push([column, row], value),
            Symmetry::Skew if row != column => self.triplets.push([column, row], -value),
            _ => Ok(()),
        }
    }
}

/// The result is COO, because CSR would need a pointer for every row that the header claims.
pub fn read(source: impl Read, dtype: DType) -> Result<Entries> {
    check_dtype(dtype)?;
    let (mut kind, mut matrix) = (None, None::<Matrix>);
    for_each_line(source, |line| {
        let content = line.split_once('%').map_or(line, |halves| halves.0.trim_end());
        match (kind, &mut matrix) {
            (None, _) => kind = Some(banner(line)?),
            _ if content.is_empty() => {}
            (Some(kind), None) => matrix = Some(Matrix::new(kind, content)?),
            (_, Some(matrix)) => matrix.add(content, dtype)?,
        }
        Ok(())
    })?;
    ensure!(kind.is_some(), "it is empty");
    let Matrix { triplets, promised, found, .. } =
        matrix.ok_or_else(|| invalid!("it ends before the matrix's size"))?;
    ensure!(found == promised, "it is truncated: the header promises {promised} entries, and {found} follow");
    triplets.store(dtype, Format::Coo)
}

pub fn write(matrix: &Entries, path: &Path) -> Result<()> {
    let [rows, columns] = matrix.shape[..] else { return Err(invalid!("{matrix} is not a matrix")) };
    let Triplets { axes, values, .. } = matrix.triplets(0..matrix.nnz())?;
    super::write_text(path, |sink| {
        writeln!(sink, "{GENERAL_BANNER}\n{rows} {columns} {}", values.len())?;
        values.iter().enumerate().try_for_each(|(k, &value)| {
            writeln!(sink, "{} {} {}", axes[0][k] + 1, axes[1][k] + 1, Shortest(value, matrix.dtype()))
        })
    })
}
