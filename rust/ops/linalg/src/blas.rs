//! What BLAS levels 2 and 3 need beyond the matrix product.
//!
//! The first six integer arguments of a `compact_` op describe a matrix: its scheme, its meaning, its rows and columns,
//! and the diagonals stored below and above the main one. The codes are those of `CompactMatrix` in Java.

use nd4rs_core::{Result, View, ensure, invalid};
use nd4rs_linalg::compact::{Compact, Meaning, Scheme};
use nd4rs_linalg::triangular::{Triangle, copy_triangle};
use nd4rs_op::{Behaviour, Call, Op, Spec, Specs, Traits};

use crate::matrices::{Matrices, OnCopies};

pub static OPS: &[Op] = &[
    Op::internal("compact_multiply", &MULTIPLY),
    Op::internal("compact_solve", &SOLVE),
    Op::internal("compact_update", &UPDATE),
    Op::internal("copy_triangle", &CopyTriangle),
];

fn compact<'a>(call: &Call, array: View<'a>) -> Result<Compact<'a>> {
    let arguments: [i64; 6] = call.first_ints()?;
    ensure!(arguments.iter().all(|&count| count >= 0), "a count of diagonals is negative");
    let [scheme, meaning, rows, columns, below, above] = arguments.map(|count| count as usize);
    let unknown = || invalid!("there is no such way to store a matrix");
    let scheme = *[Scheme::Full, Scheme::Band, Scheme::Packed].get(scheme).ok_or_else(unknown)?;
    let meaning = *[Meaning::Plain, Meaning::UnitDiagonal, Meaning::Symmetric].get(meaning).ok_or_else(unknown)?;
    ensure!(array.dtype().is_float(), "{array:?} is not floating-point");
    match scheme {
        Scheme::Full => {
            ensure!(array.shape() == [rows, columns], "the matrix must be {rows}x{columns}");
        }
        Scheme::Band => {
            let diagonals = (below + above).saturating_add(1);
            let fits = matches!(*array.shape(), [height, width] if height >= diagonals && width == columns);
            ensure!(fits, "the band needs a matrix of {columns} columns and at least {diagonals} rows");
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

fn check_triangle(matrix: Compact) -> Result<()> {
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

fn matrix_and_vector(call: &Call) -> Result<Specs> {
    let [array, x] = call.first_inputs()?;
    let Compact { rows, columns, .. } = compact(call, array)?;
    let (taken, given) = if call.flag_or(0, false) { (rows, columns) } else { (columns, rows) };
    check_vector(x, taken)?;
    Spec::new(x.dtype(), &[given]).alone()
}

/// Inputs: the matrix and x. Floats: alpha and beta. The flag transposes the matrix.
static MULTIPLY: OnCopies = OnCopies {
    shapes: matrix_and_vector,
    run: |call| {
        let ([array, x], [alpha, beta]) = (call.first_inputs()?, call.first_floats()?);
        compact(call, array)?.multiply(call.flag_or(0, false), alpha, x, beta, call.outputs[0])
    },
};

/// Inputs: the matrix and the right-hand side. The flag transposes the matrix.
static SOLVE: OnCopies = OnCopies {
    shapes: |call| {
        let specs = matrix_and_vector(call)?;
        check_triangle(compact(call, call.inputs[0])?).map(|()| specs)
    },
    run: |call| compact(call, call.inputs[0])?.solve(call.flag_or(0, false), call.inputs[1], call.outputs[0]),
};

/// Inputs: the matrix, which is also the output, x and perhaps y. The float is alpha.
static UPDATE: OnCopies = OnCopies {
    shapes: |call| {
        let [array, _] = call.first_inputs()?;
        let matrix = compact(call, array)?;
        call.inputs[1..].iter().try_for_each(|&vector| check_vector(vector, matrix.rows))?;
        Spec::like(array).alone()
    },
    run: |call| {
        compact(call, call.outputs[0])?.update(call.float_or(0, 1.0), call.inputs[1], call.inputs.get(2).copied())
    },
};

/// Flags: whether the triangle is the lower one, and whether to leave out the diagonal. The rest of the output stays.
struct CopyTriangle;

impl Behaviour for CopyTriangle {
    fn shapes(&self, call: &Call) -> Result<Specs> {
        let [source] = call.first_inputs()?;
        Matrices::of_any_type(source)?.single()?;
        Spec::like(source).alone()
    }

    fn run_kernels(&self, call: &Call) -> Result<()> {
        let triangle = Triangle { is_lower: call.flag_or(0, true), has_unit_diagonal: call.flag_or(1, false) };
        copy_triangle(call.inputs[0], triangle, call.outputs[0])
    }

    fn traits(&self, _: &Call) -> Traits {
        Traits { reads_outputs: true, ..Traits::default() }
    }
}
