//! NIST's Matrix Market exchange format: a banner, a size, and then entries or all of the elements.

use std::io::Read;
use std::path::Path;

use nd4rs_core::{DType, Result, ensure, invalid};
use nd4rs_host::Host;

use super::text::{Shortest, ValueType, for_each_line, quoted, real_number, whole_number};
use crate::stored::{check_dtype, rounded};
use crate::triplets::Triplets;
use crate::{Entries, Format};

const GENERAL_BANNER: &str = "%%MatrixMarket matrix coordinate real general";

/// The format's own limit, to which only the banner is held.
const LONGEST_LINE: usize = 1024;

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

#[derive(Clone, Copy)]
struct Banner {
    body: Body,
    symmetry: Symmetry,
    has_integers: bool,
}

fn banner(line: &str) -> Result<Banner> {
    let lower_case = line.chars().take(LONGEST_LINE).collect::<String>().to_ascii_lowercase();
    let words: Vec<&str> = lower_case.trim_start_matches('%').split_whitespace().collect();
    let ["matrixmarket", "matrix", layout, field, symmetry] = words[..] else {
        return Err(invalid!(
            "a banner such as '{GENERAL_BANNER}' must come first, and not {}",
            quoted(line)
        ));
    };
    ensure!(field != "complex", "the matrix is complex, and ND4J has no complex numbers");
    let body = match (layout, field) {
        ("coordinate", "pattern") => Body::Pattern,
        ("coordinate", "real" | "double" | "integer" | "unsigned-integer") => Body::Coordinates,
        ("array", "real" | "double" | "integer" | "unsigned-integer") => Body::Array,
        _ => {
            return Err(invalid!(
                "the banner has the unknown kind {}",
                quoted(&format!("{layout} {field}"))
            ));
        }
    };
    let symmetry = match symmetry {
        "general" => Symmetry::General,
        "symmetric" | "hermitian" => Symmetry::Symmetric,
        "skew-symmetric" => Symmetry::Skew,
        _ => return Err(invalid!("the banner has the unknown symmetry {}", quoted(symmetry))),
    };
    Ok(Banner { body, symmetry, has_integers: field.ends_with("integer") })
}

/// A `%` that ends a number is left there to be refused, since 50% is not 50.
fn without_comment(line: &str) -> &str {
    match line.split_once('%') {
        Some((content, comment))
            if !comment.is_empty() || !content.ends_with(|c: char| c.is_ascii_digit()) =>
        {
            content.trim_end()
        }
        _ => line,
    }
}

fn fields<'a, const N: usize>(line: &'a str, what: &str) -> Result<[&'a str; N]> {
    let mut tokens = line.split_whitespace();
    let fields = std::array::from_fn(|_| tokens.next().unwrap_or(""));
    ensure!(
        !fields.contains(&"") && tokens.next().is_none(),
        "{} should be {what}, with spaces between",
        quoted(line)
    );
    Ok(fields)
}

/// A matrix whose size has been read.
struct Matrix {
    body: Body,
    symmetry: Symmetry,
    /// Whether the values are integers that must not be rounded.
    is_exact: bool,
    value_type: ValueType,
    /// Whether an entry lay above the diagonal, and whether one lay below.
    triangles: [bool; 2],
    triplets: Triplets,
    promised: u128,
    found: u128,
    /// The row and column of an array's next element.
    next: [usize; 2],
}

impl Matrix {
    fn new(
        Banner { body, symmetry, has_integers }: Banner,
        size: &str,
        value_type: ValueType,
    ) -> Result<Self> {
        let [rows, columns, count] = match body {
            Body::Array => fields(size, "the numbers of rows and columns")
                .map(|[rows, columns]| [rows, columns, "0"])?,
            _ => fields(size, "the numbers of rows, columns and entries")?,
        };
        let shape = [
            whole_number(rows, "the number of rows")?,
            whole_number(columns, "the number of columns")?,
        ];
        ensure!(
            symmetry == Symmetry::General || shape[0] == shape[1],
            "a matrix with a symmetry must be square"
        );
        let [rows, columns] = shape.map(|side| side as u128);
        let promised = match (body, symmetry) {
            (Body::Array, Symmetry::General) => rows * columns,
            (Body::Array, Symmetry::Symmetric) => (rows * rows + rows) / 2,
            (Body::Array, Symmetry::Skew) => (rows * rows - rows) / 2,
            _ => whole_number(count, "the number of entries")? as u128,
        };
        let next = [usize::from(symmetry == Symmetry::Skew), 0];
        let is_exact = has_integers && matches!(value_type, ValueType::Default(_));
        let triplets = Triplets::with_capacity(&shape, 0)?;
        Ok(Self {
            body,
            symmetry,
            is_exact,
            value_type,
            triangles: [false; 2],
            triplets,
            promised,
            found: 0,
            next,
        })
    }

    fn place(&self, row: &str, column: &str) -> Result<[usize; 2]> {
        let (row, column) = (whole_number(row, "a row")?, whole_number(column, "a column")?);
        let (rows, columns) = (self.triplets.shape[0], self.triplets.shape[1]);
        ensure!(
            (1..=rows).contains(&row) && (1..=columns).contains(&column),
            "row {row} and column {column} lie outside the {rows} x {columns} matrix, whose \
             indices start at 1"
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

    fn value(&self, token: &str) -> Result<f64> {
        if self.is_exact {
            self.value_type.integer(token)
        } else {
            real_number(token, self.value_type.dtype())
        }
    }

    fn add(&mut self, line: &str) -> Result<()> {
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
                (self.place(row, column)?, self.value(value)?)
            }
            Body::Pattern => {
                let [row, column] = fields(line, "a row and a column")?;
                (self.place(row, column)?, 1.0)
            }
            Body::Array => (self.advance(), self.value(line)?),
        };
        if self.body == Body::Array && value == 0.0 {
            return Ok(());
        }
        let [row, column] = place.map(|index| index as i64);
        ensure!(
            self.symmetry != Symmetry::Skew || row != column || value == 0.0,
            "{} lies on the diagonal, which in a skew-symmetric matrix is zero",
            quoted(line)
        );
        self.triangles = [self.triangles[0] || row < column, self.triangles[1] || row > column];
        self.triplets.push([row, column], value)?;
        match self.symmetry {
            Symmetry::Symmetric if row != column => self.triplets.push([column, row], value),
            Symmetry::Skew if row != column => self.triplets.push([column, row], -value),
            _ => Ok(()),
        }
    }

    fn store(self, host: &Host) -> Result<Entries> {
        let Self { promised, found, triplets, value_type, .. } = self;
        ensure!(
            found == promised,
            "it is truncated: the header promises {promised} entries, and {found} follow"
        );
        let (listed, dtype) = (triplets.len(), value_type.dtype());
        let entries =
            triplets.store(host, if self.is_exact { DType::F64 } else { dtype }, Format::Coo)?;
        let has_repeats = entries.nnz() < listed;
        ensure!(
            !(has_repeats && self.symmetry != Symmetry::General && self.triangles == [true; 2]),
            "its banner names a symmetry, but it lists both triangles, whose entries would count \
             twice: keep only the lower one, or name the symmetry 'general'"
        );
        if has_repeats && self.is_exact {
            let sums = entries.triplets(host, 0..entries.nnz())?.values;
            let changed =
                sums.iter().find(|&&sum| sum.fract() == 0.0 && rounded(sum, dtype) != sum);
            changed.map_or(Ok(()), |sum| {
                Err(value_type.rounding(sum).within("where entries repeat"))
            })?;
        }
        if entries.dtype() == dtype {
            Ok(entries)
        } else {
            entries.converted(host, dtype, Format::Coo)
        }
    }
}

/// The result is COO, because CSR would need a pointer for every row that the header claims.
pub fn read(host: &Host, source: impl Read, value_type: ValueType) -> Result<Entries> {
    check_dtype(value_type.dtype())?;
    let (mut kind, mut matrix) = (None, None::<Matrix>);
    for_each_line(source, |line| {
        let content = without_comment(line);
        match (kind, &mut matrix) {
            (None, _) => kind = Some(banner(line)?),
            _ if content.is_empty() => {}
            (Some(kind), None) => matrix = Some(Matrix::new(kind, content, value_type)?),
            (_, Some(matrix)) => matrix.add(content)?,
        }
        Ok(())
    })?;
    ensure!(kind.is_some(), "it is empty");
    matrix.ok_or_else(|| invalid!("it ends before the matrix's size"))?.store(host)
}

pub fn write(host: &Host, matrix: &Entries, path: &Path) -> Result<()> {
    let [rows, columns] = matrix.shape[..] else {
        return Err(invalid!("{matrix} is not a matrix"));
    };
    let Triplets { axes, values, .. } = matrix.triplets(host, 0..matrix.nnz())?;
    super::write_text(path, |sink| {
        writeln!(sink, "{GENERAL_BANNER}\n{rows} {columns} {}", values.len())?;
        values.iter().enumerate().try_for_each(|(k, &value)| {
            writeln!(
                sink,
                "{} {} {}",
                axes[0][k] + 1,
                axes[1][k] + 1,
                Shortest(value, matrix.dtype())
            )
        })
    })
}
