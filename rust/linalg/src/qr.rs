//! Q·R by Householder reflections.
//!
//! This is in DOUBLE because faer drops what is left of a column below 16·rows·ε of its norm, which
//! for a tall FLOAT matrix would be much of it.

use faer::dyn_stack::MemStack;
use faer::linalg::householder::{
    apply_block_householder_sequence_on_the_left_in_place_scratch as reflect_scratch,
    apply_block_householder_sequence_on_the_left_in_place_with_conj as reflect,
};
use faer::linalg::qr::no_pivoting::factor::{
    qr_in_place, qr_in_place_scratch, recommended_block_size,
};
use faer::{Conj, MatMut, Par};
use nd4rs_core::{Output, Result, View};
use nd4rs_host::Host;

use crate::scaling::{normalise, scale};
use crate::stack::{Stack, for_each_matrix, scratch, set_identity, sides};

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
    let (rows, columns) = matrix.shape();
    let (steps, block) = (rows.min(columns), recommended_block_size::<f64>(rows, columns).max(1));
    let mut coefficients = Stack::new(host, &[], block, steps)?;
    coefficients.only().fill(0.0);
    let needed = qr_in_place_scratch::<f64>(rows, columns, block, Par::Seq, Default::default());
    let mut memory = scratch(needed.or(reflect_scratch::<f64>(rows, block, r.nrows())))?;
    let stack = MemStack::new(&mut memory);
    qr_in_place(matrix.as_mut(), coefficients.only(), Par::Seq, stack, Default::default());
    r.fill(0.0);
    r.get_mut(..steps, ..).copy_from_triangular_upper(matrix.as_ref().get(..steps, ..));
    if let Some(mut q) = q {
        set_identity(q.as_mut());
        reflect(
            matrix.as_ref().get(.., ..steps),
            coefficients.only().as_ref(),
            Conj::No,
            q,
            Par::Seq,
            stack,
        );
    }
    Ok(())
}
