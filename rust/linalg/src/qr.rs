//! Q·R by Householder reflections.
//!
//! This is in DOUBLE because faer drops what is left of a column below 16·rows·ε of its norm, which
//! for a tall FLOAT matrix would be much of it.

use faer::dyn_stack::MemStack;
use faer::linalg::qr::no_pivoting::factor::{
    qr_in_place, qr_in_place_scratch, recommended_block_size,
};
use faer::reborrow::IntoConst;
use faer::{MatMut, MatRef, Par};
use nd4rs_core::{Output, Result, View};
use nd4rs_host::Host;

use crate::blocks::PARALLEL_FROM;
use crate::reflections::Reflections;
use crate::scaling::{normalise, scale};
use crate::stack::{Stack, for_each_matrix, scratch, sides};

/// `q` has as many columns as `r` has rows: either all of `a`'s rows, or the shorter of its sides.
pub fn factor(host: &Host, a: View, q: Output, r: Output) -> Result<()> {
    let batch = sides(a).0;
    let mut work = Stack::copy_of(host, a)?;
    let mut qs = Stack::room_for(host, batch, Some(q))?;
    let mut rs = Stack::room_for(host, batch, Some(r))?;
    for_each_matrix(host, [&mut work, &mut qs, &mut rs], &|[mut matrix, mut q, mut r]| {
        let Some(divisor) = normalise(matrix.as_mut(), &mut [q.as_mut(), r.as_mut()]) else {
            return Ok(());
        };
        decompose(host, matrix, Some(q), r.as_mut())?;
        scale(r, divisor);
        Ok(())
    })?;
    qs.write_to(host, q)?;
    rs.write_to(host, r)
}

/// Destroys `matrix`.
pub(crate) fn decompose(
    host: &Host,
    mut matrix: MatMut<f64>,
    q: Option<MatMut<f64>>,
    mut r: MatMut<f64>,
) -> Result<()> {
    let mut factors = triangulate(host, matrix.as_mut())?;
    let steps = matrix.nrows().min(matrix.ncols());
    r.fill(0.0);
    r.get_mut(..steps, ..).copy_from_triangular_upper(matrix.as_ref().get(..steps, ..));
    q.map_or(Ok(()), |q| reflections(matrix.as_ref(), &mut factors).write(host, q))
}

/// Q, from what [`triangulate`] has left and returned.
pub(crate) fn reflections<'a>(
    matrix: MatRef<'a, f64>,
    factors: &'a mut Stack<f64>,
) -> Reflections<'a> {
    let factors = factors.only().into_const();
    Reflections { vectors: matrix.subcols(0, factors.ncols()), factors }
}

/// Whether threads would share the factorisation of a matrix with these sides.
pub(crate) fn is_large(rows: usize, columns: usize) -> bool {
    (rows * columns).saturating_mul(rows.min(columns)) >= PARALLEL_FROM
}

/// Leaves R in the upper triangle and the vectors of Q's reflections under it, and returns their
/// factors. Of a large matrix faer takes one block of columns at a time, and threads share the
/// update of the rest.
pub(crate) fn triangulate(host: &Host, mut matrix: MatMut<f64>) -> Result<Stack<f64>> {
    let (rows, columns) = matrix.shape();
    let (steps, block) = (rows.min(columns), recommended_block_size::<f64>(rows, columns).max(1));
    let panel_width = if is_large(rows, columns) { block } else { columns.max(1) };
    let mut factors = Stack::new(host, &[], block, steps)?;
    let needed = qr_in_place_scratch::<f64>(rows, panel_width, block, Par::Seq, Default::default());
    let mut memory = scratch(needed)?;
    for start in (0..steps).step_by(panel_width) {
        let rest = matrix.as_mut().get_mut(start.., start..);
        let (mut panel, later) = rest.split_at_col_mut(panel_width.min(columns - start));
        let count = panel_width.min(steps - start);
        let mut own_factors = factors.only().submatrix_mut(0, start, block.min(count), count);
        let stack = MemStack::new(&mut memory);
        qr_in_place(panel.as_mut(), own_factors.as_mut(), Par::Seq, stack, Default::default());
        if later.ncols() > 0 {
            let vectors = panel.as_ref().subcols(0, count);
            Reflections { vectors, factors: own_factors.as_ref() }.undo(host, later)?;
        }
    }
    Ok(factors)
}
