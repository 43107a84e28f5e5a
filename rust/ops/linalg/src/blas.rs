//! What BLAS levels 2 and 3 need beyond the matrix product.
//!
//! The first six integer arguments of a `compact_` op describe a matrix: its scheme, its meaning,
//! its rows and columns, and the diagonals stored below and above the main one. The codes are those
//! of `CompactMatrix` in Java.

use nd4rs_core::{Access, Layout, Output, Result, Strided, View, ensure, invalid};
use nd4rs_dispatch::Context;
use nd4rs_linalg::compact::{Compact, Meaning, Scheme};
use nd4rs_linalg::triangular::Triangle;
use nd4rs_op::{Behaviour, Call, Op, Plan, Spec, Traits};

use crate::matrices::{Matrices, OnCopies, on_host};

pub static OPS: &[Op] = &[
    Op::internal("compact_multiply", &OnCopies(multiply)),
    Op::internal("compact_solve", &OnCopies(solve)),
    Op::internal("compact_update", &OnCopies(update)),
    Op::internal("copy_triangle", &CopyTriangle),
];

fn compact<'a, A: Access>(call: Call, array: Strided<'a, A>) -> Result<Compact<'a, A>> {
    let arguments: [i64; 6] = call.first_ints()?;
    ensure!(arguments.iter().all(|&count| count >= 0), "a count of diagonals is negative");
    let [scheme, meaning, rows, columns, below, above] = arguments.map(|count| count as usize);
    let unknown = || invalid!("there is no such way to store a matrix");
    let scheme = *[Scheme::Full, Scheme::Band, Scheme::Packed].get(scheme).ok_or_else(unknown)?;
    let meaning = *[Meaning::Plain, Meaning::UnitDiagonal, Meaning::Symmetric]
        .get(meaning)
        .ok_or_else(unknown)?;
    ensure!(array.dtype().is_float(), "{array:?} is not floating-point");
    match scheme {
        Scheme::Full => {
            ensure!(array.shape() == [rows, columns], "the matrix must be {rows}x{columns}");
        }
        Scheme::Band => {
            let diagonals = (below + above).saturating_add(1);
            let fits =
                array.rank() == 2 && array.shape()[0] >= diagonals && array.shape()[1] == columns;
            ensure!(
                fits,
                "the band needs a matrix of {columns} columns and at least {diagonals} rows"
            );
        }
        Scheme::Packed => {
            let len = columns.saturating_mul(columns + 1) / 2;
            ensure!(array.len() >= len, "a packed triangle of side {columns} needs {len} elements");
        }
    }
    let matrix = Compact { array, scheme, meaning, rows, columns, below, above };
    if meaning != Meaning::Plain || scheme == Scheme::Packed {
        check_triangle(matrix)?;
    }
    Ok(matrix)
}

fn check_triangle<A: Access>(matrix: Compact<A>) -> Result<()> {
    ensure!(
        matrix.rows == matrix.columns && matrix.below.min(matrix.above) == 0,
        "the matrix must be a square's triangle"
    );
    Ok(())
}

fn check_vector(vector: View, len: usize) -> Result<()> {
    let is_vector = vector.shape().iter().filter(|&&size| size != 1).count() <= 1;
    ensure!(vector.dtype().is_float(), "{vector:?} is not floating-point");
    ensure!(is_vector && vector.len() == len, "{vector:?} is not a vector of {len} elements");
    Ok(())
}

/// The two inputs, and the vector that they give. The flag transposes the matrix.
fn matrix_and_vector(call: Call<'_>) -> Result<(Compact<'_>, View<'_>, Spec)> {
    let [array, x] = call.first_inputs()?;
    let matrix = compact(call, array)?;
    let Compact { rows, columns, .. } = matrix;
    let (taken, given) = if call.flag_or(0, false) { (rows, columns) } else { (columns, rows) };
    check_vector(x, taken)?;
    Ok((matrix, x, Spec::new(x.dtype(), &[given])))
}

/// Inputs: the matrix and x. Floats: alpha and beta. The flag transposes the matrix.
fn multiply(call: Call) -> Result<Plan> {
    let (matrix, x, spec) = matrix_and_vector(call)?;
    let [alpha, beta] = call.first_floats()?;
    on_host(call, [spec], move |host, outputs| {
        matrix.multiply(host, call.flag_or(0, false), alpha, x, beta, outputs[0])
    })
}

/// Inputs: the matrix and the right-hand side. The flag transposes the matrix.
fn solve(call: Call) -> Result<Plan> {
    let (matrix, b, spec) = matrix_and_vector(call)?;
    check_triangle(matrix)?;
    on_host(call, [spec], move |host, outputs| {
        matrix.solve(host, call.flag_or(0, false), b, outputs[0])
    })
}

/// Inputs: the matrix, which is also the output, x and perhaps y. The float is alpha.
fn update(call: Call) -> Result<Plan> {
    let [array, x] = call.first_inputs()?;
    let rows = compact(call, array)?.rows;
    call.inputs[1..].iter().try_for_each(|&vector| check_vector(vector, rows))?;
    let y = call.inputs.get(2).copied();
    on_host(call, [Spec::like(array)], move |host, outputs| {
        compact(call, outputs[0])?.update(host, call.float_or(0, 1.0), x, y)
    })
}

/// Flags: whether the triangle is the lower one, and whether to leave out the diagonal. The rest of
/// the output stays.
struct CopyTriangle;

impl Behaviour for CopyTriangle {
    fn plan<'a>(&'a self, call: Call<'a>) -> Result<Plan<'a>> {
        let [source] = call.first_inputs()?;
        Matrices::of_any_type(source)?.single()?;
        let triangle =
            Triangle { is_lower: call.flag_or(0, true), has_unit_diagonal: call.flag_or(1, false) };
        Plan::one(Spec::like(source), move |cx, target| {
            if target.strides()[1] != 1 {
                return copy_columns(cx, source, triangle, target);
            }
            // The target's rows are dense, so it is quicker to copy the transpose.
            let (from, to) = (source.select([1, 0])?, target.select([1, 0])?);
            let mirrored = Triangle { is_lower: !triangle.is_lower, ..triangle };
            copy_columns(cx, source.relaid(&from), mirrored, target.relaid(&to))
        })
    }

    fn traits(&self, _: &Call) -> Traits {
        Traits { reads_outputs: true, ..Traits::default() }
    }
}

/// The matrices need not be square. A unit diagonal is not copied.
fn copy_columns(cx: &Context, source: View, triangle: Triangle, target: Output) -> Result<()> {
    let (rows, columns) = (target.shape()[0], target.shape()[1]);
    let skipped = usize::from(triangle.has_unit_diagonal);
    for column in 0..columns {
        let run = if triangle.is_lower {
            (column + skipped).min(rows)..rows
        } else {
            0..(column + 1 - skipped).min(rows)
        };
        let start = |matrix: &Layout| {
            run.start as isize * matrix.strides()[0] + column as isize * matrix.strides()[1]
        };
        let layout = |matrix: &Layout| Layout::new(&[run.len()], &matrix.strides()[..1]);
        let (from, to) = (layout(&source)?, layout(&target)?);
        cx.copy(source.part(start(&source), &from), target.part(start(&target), &to))?;
    }
    Ok(())
}
