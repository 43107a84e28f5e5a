//! Eigenvalues and eigenvectors.

use faer::dyn_stack::MemStack;
use faer::linalg::evd::{ComputeEigenvectors, EvdError, evd_real, evd_scratch};
use faer::linalg::evd::{self_adjoint_evd, self_adjoint_evd_scratch};
use faer::{MatMut, MatRef, Par};
use nd4rs_core::{Error, Output, Result, View, invalid};
use nd4rs_host::Host;

use crate::scaling::{normalise, scale};
use crate::stack::{Stack, clear_above_diagonal, scratch, sides};
use crate::{svd, tridiagonal};

/// faer takes a product of two gaps between complex values for zero below epsilon times the norm.
/// That spoils the vectors of small values unless the norm is about this large.
const MAGNIFIER: f64 = 1.0 / f64::EPSILON;

/// Of a smaller symmetric matrix, threads could share little.
const SHARED_FROM: usize = 400;

/// Of one symmetric matrix, given by its lower triangle. The values ascend, and the vectors are
/// orthonormal columns.
pub fn symmetric(host: &Host, a: View, values: Output, vectors: Option<Output>) -> Result<()> {
    let mut own_values = Stack::new(host, &[], values.len(), 1)?;
    let mut own_vectors = Stack::room_for(host, &[], vectors)?;
    decompose_symmetric(
        host,
        Stack::copy_of(host, a)?.only(),
        own_values.only(),
        own_vectors.only(),
    )?;
    own_values.write_to(host, values)?;
    vectors.map_or(Ok(()), |vectors| own_vectors.write_to(host, vectors))
}

/// Destroys `a`. Vectors are not computed into a matrix without columns.
pub(crate) fn decompose_symmetric(
    host: &Host,
    mut a: MatMut<f64>,
    mut values: MatMut<f64>,
    mut vectors: MatMut<f64>,
) -> Result<()> {
    if a.nrows() == 0 {
        return Ok(());
    }
    clear_above_diagonal(a.as_mut());
    let Some(divisor) = normalise(a.as_mut(), &mut [values.as_mut(), vectors.as_mut()]) else {
        return Ok(());
    };
    let vectors = (vectors.ncols() > 0).then_some(vectors);
    let job = if vectors.is_some() { ComputeEigenvectors::Yes } else { ComputeEigenvectors::No };
    let mut memory =
        scratch(self_adjoint_evd_scratch::<f64>(a.nrows(), job, Par::Seq, Default::default()))?;
    let (column, stack) = (values.as_mut().col_mut(0), MemStack::new(&mut memory));
    let outcome = if a.nrows() >= SHARED_FROM {
        tridiagonal::decompose(host, a, column, vectors, stack)?
    } else {
        self_adjoint_evd(
            a.as_ref(),
            column.as_diagonal_mut(),
            vectors,
            Par::Seq,
            stack,
            Default::default(),
        )
    };
    outcome.map_err(not_converged)?;
    scale(values, divisor);
    Ok(())
}

/// Of any one square matrix. The last axis of each output is a real and an imaginary part, and the
/// vectors are columns of length one.
pub fn general(host: &Host, a: View, values: Output, vectors: Output) -> Result<()> {
    let size = sides(a).1;
    let mut own_values = Stack::new(host, &[], size, 2)?;
    let mut real = Stack::new(host, &[], size, size)?;
    let mut imaginary = Stack::new(host, &[], size, size)?;
    if size > 0 {
        let mut work = Stack::copy_of(host, a)?;
        decompose(host, work.only(), own_values.only(), real.only(), imaginary.only())?;
    }
    own_values.write_to(host, values)?;
    let part = vectors.select([0, 1])?;
    real.write_to(host, vectors.relaid(&part))?;
    imaginary.write_to(host, vectors.part(vectors.strides()[2], &part))
}

fn decompose(
    host: &Host,
    mut a: MatMut<f64>,
    mut values: MatMut<f64>,
    mut real: MatMut<f64>,
    mut imaginary: MatMut<f64>,
) -> Result<()> {
    let Some(divisor) =
        normalise(a.as_mut(), &mut [values.as_mut(), real.as_mut(), imaginary.as_mut()])
    else {
        return Ok(());
    };
    scale(a.as_mut(), MAGNIFIER);
    let (size, no, yes) = (a.nrows(), ComputeEigenvectors::No, ComputeEigenvectors::Yes);
    let mut memory = scratch(evd_scratch::<f64>(size, no, yes, Par::Seq, Default::default()))?;
    let (re, im) = values.as_mut().two_cols_mut(0, 1);
    let re = re.as_diagonal_mut();
    let im = im.as_diagonal_mut();
    let stack = MemStack::new(&mut memory);
    evd_real(a.as_ref(), re, im, None, Some(real.as_mut()), Par::Seq, stack, Default::default())
        .map_err(not_converged)?;
    // The vectors of a conjugate pair arrive as the real and the imaginary part of the first.
    imaginary.fill(0.0);
    let (mut column, mut recovered) = (0, None);
    while column < size {
        let count = if values[(column, 1)] == 0.0 { 1 } else { 2 };
        let mut parts = real.as_mut().subcols_mut(column, count);
        if !parts.norm_l2().is_finite() {
            let value = [values[(column, 0)], values[(column, 1)]];
            if !matches!(&recovered, Some((known, _)) if *known == value) {
                recovered = Some((value, null_vector(host, a.as_ref(), value, count)?));
            }
            if let Some((_, vector)) = &mut recovered {
                parts.copy_from(vector.only());
            }
        }
        let length = parts.norm_l2();
        scale(parts.as_mut(), length.recip());
        if count == 2 {
            for row in 0..size {
                (imaginary[(row, column)], imaginary[(row, column + 1)]) =
                    (parts[(row, 1)], -parts[(row, 1)]);
                parts[(row, 1)] = parts[(row, 0)];
            }
        }
        column += count;
    }
    scale(values.as_mut(), MAGNIFIER.recip());
    scale(values, divisor);
    Ok(())
}

/// An eigenvector as the null vector of `a` less its value. It has a column of real parts, and if
/// `parts` is 2 one of imaginary parts. This is for a value that lacks a full set of vectors, where
/// faer's substitution can overflow.
fn null_vector(
    host: &Host,
    a: MatRef<f64>,
    [re, im]: [f64; 2],
    parts: usize,
) -> Result<Stack<f64>> {
    let (size, side) = (a.nrows(), a.nrows() * parts);
    let mut shifted = Stack::new(host, &[], side, side)?;
    let mut matrix = shifted.only();
    for part in 0..parts {
        matrix.as_mut().submatrix_mut(part * size, part * size, size, size).copy_from(a);
    }
    for index in 0..side {
        matrix[(index, index)] -= re;
        if parts == 2 {
            matrix[(index, (index + size) % side)] = if index < size { im } else { -im };
        }
    }
    let mut values = Stack::new(host, &[], side, 1)?;
    let mut u = Stack::new(host, &[], side, 0)?;
    let mut v = Stack::new(host, &[], side, side)?;
    svd::decompose(host, matrix, values.only(), u.only(), v.only())?;
    let mut vector = Stack::new(host, &[], size, parts)?;
    for part in 0..parts {
        vector.only().col_mut(part).copy_from(v.only().col(side - 1).subrows(part * size, size));
    }
    Ok(vector)
}

fn not_converged(_: EvdError) -> Error {
    invalid!("the eigenvalues did not converge")
}
