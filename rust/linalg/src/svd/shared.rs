//! The decomposition of a large matrix, by way of a bidiagonal one. Threads share the reduction to
//! it, and all work on the vectors. faer's own is on one thread, and does not lend out its steps.

use faer::MatMut;
use nd4rs_core::Result;
use nd4rs_core::memory::scratch;
use nd4rs_host::Host;

use super::reduction::reduce;
use super::rotations::Rotated;
use crate::reflections::{Reflections, block_factors};
use crate::stack::{Stack, set_identity};

/// Destroys `a`, which has no more columns than rows, and whose largest element is near 1.
pub fn decompose(
    host: &Host,
    mut a: MatMut<f64>,
    mut values: MatMut<f64>,
    mut u: MatMut<f64>,
    mut v: MatMut<f64>,
) -> Result<()> {
    let (count, has_u, has_v) = (a.ncols(), u.ncols() > 0, v.ncols() > 0);
    let side = v.ncols().saturating_sub(1);
    let mut right = Stack::new(host, &[], side, side)?;
    let (mut bidiagonal, divisors) = reduce(host, a.as_mut(), has_v.then(|| right.only()))?;
    if has_u {
        write_product(host, a, &divisors.left, u.as_mut())?;
    }
    if has_v {
        set_identity(v.as_mut());
        write_product(host, right.only(), &divisors.right, v.as_mut().get_mut(1.., 1..))?;
    }
    drop(right);

    let thin_u = u.subcols_mut(0, if has_u { count } else { 0 });
    let mut sides = [Rotated::new(host, thin_u)?, Rotated::new(host, v)?];
    bidiagonal.diagonalise(&mut sides)?;
    let (signed, [left, right]) = (bidiagonal.diagonal, sides);
    let mut order = scratch::collect(0..count)?;
    scratch::sort_by(&mut order, |&i, &j| signed[j].abs().total_cmp(&signed[i].abs()))?;
    for (place, &source) in order.iter().enumerate() {
        values[(place, 0)] = signed[source].abs();
    }
    left.finish(order.iter().map(|&source| (source, 1.0)));
    right.finish(order.iter().map(|&source| (source, signed[source].signum())));
    Ok(())
}

/// Writes the first columns of the product of the reflections whose vectors lie under the diagonal.
fn write_product(
    host: &Host,
    mut vectors: MatMut<f64>,
    divisors: &[f64],
    target: MatMut<f64>,
) -> Result<()> {
    let mut factors = block_factors(host, vectors.as_mut(), divisors)?;
    Reflections { vectors: vectors.as_ref(), factors: factors.only().as_ref() }.write(host, target)
}
