//! The singular value decomposition.

mod iteration;
mod reduction;
mod rotations;
mod shared;

use faer::dyn_stack::MemStack;
use faer::linalg::svd::{ComputeSvdVectors, SvdParams, svd, svd_scratch};
use faer::perm::{swap_cols_idx, swap_rows_idx};
use faer::{MatMut, MatRef, Par};
use nd4rs_core::{Output, Result, View, invalid};
use nd4rs_host::Host;

use crate::qr;
use crate::scaling::{normalise, scale};
use crate::stack::{Stack, for_each_matrix, scratch, set_identity, sides};

/// a = u·diag(values)·vᵀ, with the values descending. Each of `u` and `v` is square, or has a
/// column for each value.
pub fn factor(
    host: &Host,
    a: View,
    values: Output,
    u: Option<Output>,
    v: Option<Output>,
) -> Result<()> {
    let (batch, rows, columns) = sides(a);
    let mut work = Stack::copy_of(host, a)?;
    let mut all_values = Stack::new(host, batch, rows.min(columns), 1)?;
    let (mut us, mut vs) = (Stack::room_for(host, batch, u)?, Stack::room_for(host, batch, v)?);
    for_each_matrix(host, [&mut work, &mut all_values, &mut us, &mut vs], &|[a, values, u, v]| {
        decompose(host, a, values, u, v)
    })?;
    all_values.write_to(host, values)?;
    u.map_or(Ok(()), |u| us.write_to(host, u))?;
    v.map_or(Ok(()), |v| vs.write_to(host, v))
}

/// Destroys `a`. Vectors are not computed into a matrix without columns.
pub(crate) fn decompose(
    host: &Host,
    mut a: MatMut<f64>,
    mut values: MatMut<f64>,
    mut u: MatMut<f64>,
    mut v: MatMut<f64>,
) -> Result<()> {
    let Some(divisor) = normalise(a.as_mut(), &mut [values.as_mut(), u.as_mut(), v.as_mut()])
    else {
        return Ok(());
    };
    let count = values.nrows();
    if count == 0 {
        set_identity(u);
        set_identity(v);
        return Ok(());
    }
    let (rows, columns) = a.shape();
    if !qr::is_large(rows, columns) {
        decompose_alone(a.as_ref(), values.as_mut(), u, v)?;
    } else if rows >= columns {
        decompose_tall(host, a, values.as_mut(), u, v)?;
    } else {
        let mut tall = Stack::new(host, &[], columns, rows)?;
        tall.only().copy_from(a.transpose());
        decompose_tall(host, tall.only(), values.as_mut(), v, u)?;
    }
    scale(values, divisor);
    Ok(())
}

/// If `a` is much taller than wide, it is quicker to decompose only R of a = Q·R.
fn decompose_tall(
    host: &Host,
    mut a: MatMut<f64>,
    values: MatMut<f64>,
    mut u: MatMut<f64>,
    v: MatMut<f64>,
) -> Result<()> {
    let side = a.ncols();
    if a.nrows() < 2 * side {
        return shared::decompose(host, a, values, u, v);
    }
    let mut factors = qr::triangulate(host, a.as_mut())?;
    let mut r = Stack::new(host, &[], side, side)?;
    r.only().copy_from_triangular_upper(a.as_ref().get(..side, ..));
    if u.ncols() == 0 {
        return shared::decompose(host, r.only(), values, u, v);
    }
    set_identity(u.as_mut());
    let mut corner = u.as_mut().get_mut(..side, ..side);
    corner.fill(0.0);
    shared::decompose(host, r.only(), values, corner, v)?;
    qr::reflections(a.as_ref(), &mut factors).apply(host, u)
}

/// By faer, on this thread.
fn decompose_alone(
    a: MatRef<f64>,
    mut values: MatMut<f64>,
    u: MatMut<f64>,
    v: MatMut<f64>,
) -> Result<()> {
    let count = values.nrows();
    let job = |vectors: &MatMut<f64>| match vectors.ncols() {
        0 => ComputeSvdVectors::No,
        columns if columns == count => ComputeSvdVectors::Thin,
        _ => ComputeSvdVectors::Full,
    };
    let mut params = faer::Spec::<SvdParams, f64>::default();
    if u.ncols() == 0 && v.ncols() == 0 {
        // Dividing and conquering pays only for vectors.
        params.recursion_threshold = params.recursion_threshold.max(count + 1);
    }
    let needed = svd_scratch::<f64>(a.nrows(), a.ncols(), job(&u), job(&v), Par::Seq, params);
    let (mut u, mut v) = ((u.ncols() > 0).then_some(u), (v.ncols() > 0).then_some(v));
    let diagonal = values.as_mut().col_mut(0).as_diagonal_mut();
    let (left, right) = (u.as_mut().map(MatMut::as_mut), v.as_mut().map(MatMut::as_mut));
    svd(a, diagonal, left, right, Par::Seq, MemStack::new(&mut scratch(needed)?), params)
        .map_err(|_| invalid!("the singular values did not converge"))?;
    // From 128 values on, faer can leave nearly equal ones out of order.
    for place in 0..count {
        let largest = (place..count)
            .fold(place, |best, at| if values[(at, 0)] > values[(best, 0)] { at } else { best });
        swap_rows_idx(values.as_mut(), place, largest);
        [&mut u, &mut v]
            .into_iter()
            .flatten()
            .for_each(|vectors| swap_cols_idx(vectors.as_mut(), place, largest));
    }
    Ok(())
}
