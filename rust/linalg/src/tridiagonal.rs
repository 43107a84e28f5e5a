//! Eigenvalues and vectors of a large symmetric matrix, by way of a tridiagonal one. Threads share
//! the reduction to it, and the way back for the vectors.

use std::sync::Mutex;

use faer::dyn_stack::MemStack;
use faer::linalg::evd::{EvdError, tridiagonal_self_adjoint_evd};
use faer::linalg::householder::make_householder_in_place;
use faer::{ColMut, MatMut, Par};
use nd4rs_core::Result;
use nd4rs_core::memory::scratch;
use nd4rs_host::{Host, parallel, simd};

use crate::reflections::{Reflections, block_factors};
use crate::stack::column_of;

/// Each part of a step has a vector of partial sums, which the caller adds up alone.
const MOST_PARTS: usize = 16;
/// The work of updating and reading one element, in streamed elements.
const WORK: usize = 2;
/// A column's product is summed in so many independent lanes, which vectorises.
const LANES: usize = 8;

/// Destroys `a`, which has a lower triangle and zeros above it. The stack is enough for faer's own
/// decomposition of it.
pub fn decompose(
    host: &Host,
    mut a: MatMut<f64>,
    values: ColMut<f64>,
    mut vectors: Option<MatMut<f64>>,
    stack: &mut MemStack,
) -> Result<Result<(), EvdError>> {
    let size = a.nrows();
    let divisors = reduce(host, a.as_mut())?;
    let outcome = tridiagonal_self_adjoint_evd(
        a.as_ref().diagonal(),
        a.as_ref().get(1.., ..).diagonal(),
        values.as_diagonal_mut(),
        vectors.as_mut().map(MatMut::as_mut),
        Par::Seq,
        stack,
        Default::default(),
    );
    if let (Ok(()), Some(vectors)) = (outcome, vectors) {
        let mut basis = a.get_mut(1.., ..size - 1);
        let mut factors = block_factors(host, basis.as_mut(), &divisors)?;
        Reflections { vectors: basis.as_ref(), factors: factors.only().as_ref() }
            .apply(host, vectors.get_mut(1.., ..))?;
    }
    Ok(outcome)
}

/// A reflection I − v·vᵀ/τ on both sides of A takes v·wᵀ + w·vᵀ from it. The vectors have a place
/// for each row of the whole matrix.
struct Update {
    v: Vec<f64>,
    w: Vec<f64>,
}

/// Leaves the tridiagonal matrix on the diagonal and under it, and the reflections' vectors under
/// that. Returns each one's τ. A step applies the reflection before it in the same pass over the
/// matrix that prepares its own.
fn reduce(host: &Host, mut a: MatMut<f64>) -> Result<Vec<f64>> {
    let size = a.nrows();
    let mut pending = Update { v: scratch::zeros(size)?, w: scratch::zeros(size)? };
    let (mut v, mut partials) = (scratch::zeros(size)?, scratch::zeros(MOST_PARTS * size)?);
    let mut divisors = scratch::with_capacity(size)?;
    for step in 0..size {
        let column = column_of(a.as_mut(), step);
        for (row, element) in column.iter_mut().enumerate().skip(step) {
            *element -= pending.v[row] * pending.w[step] + pending.w[row] * pending.v[step];
        }
        let next = step + 1;
        let Some((head, tail)) = column[next..].split_first_mut() else { break };
        let divisor = make_householder_in_place(head, ColMut::from_slice_mut(tail)).tau;
        v[next] = 1.0;
        v[next + 1..].copy_from_slice(tail);
        divisors.push(divisor);

        update_and_multiply(host, a.as_mut(), next, &pending, &v, &mut partials);
        let product = &partials[..size];
        let overlap: f64 = (next..size).map(|row| product[row] * v[row]).sum();
        let shift = overlap / (2.0 * divisor);
        for row in next..size {
            pending.w[row] = (product[row] - shift * v[row]) / divisor;
        }
        std::mem::swap(&mut pending.v, &mut v);
    }
    Ok(divisors)
}

/// Updates the matrix from row and column `start` on, and leaves its product with `v` in the first
/// vector of `partials`. The parts depend on the sizes alone.
fn update_and_multiply(
    host: &Host,
    a: MatMut<f64>,
    start: usize,
    update: &Update,
    v: &[f64],
    partials: &mut [f64],
) {
    let (size, side) = (a.nrows(), a.nrows() - start);
    let count = parallel::task_count(WORK * side * side / 2).min(MOST_PARTS);
    // These cut the triangle into equal areas.
    let first_of = |part: usize| size - (side * side * (count - part) / count).isqrt();
    let (mut parts, mut rest) = (Vec::with_capacity(count), a.get_mut(.., start..));
    for (part, sums) in partials.chunks_exact_mut(size).take(count).enumerate() {
        let (columns, later) = rest.split_at_col_mut(first_of(part + 1) - first_of(part));
        parts.push(Mutex::new((columns, sums)));
        rest = later;
    }
    host.for_each(count, &|part| {
        let (columns, sums) = &mut *parts[part].lock().expect("each part is locked once");
        let first = first_of(part);
        sums[first..].fill(0.0);
        for at in first..first + columns.ncols() {
            let column = &mut column_of(columns.as_mut(), at - first)[at..];
            simd::dispatch(
                #[inline(always)]
                || pass_column(column, &update.v[at..], &update.w[at..], &v[at..], &mut sums[at..]),
            );
        }
    });
    drop(parts);
    let (product, others) = partials.split_at_mut(size);
    for (sums, part) in others.chunks_exact(size).zip(1..count) {
        let first = first_of(part);
        product[first..].iter_mut().zip(&sums[first..]).for_each(|(sum, more)| *sum += more);
    }
}

/// Updates a column, from the diagonal down, and adds to `sums` its share of the product with `v`:
/// as a column, and as the row that mirrors it.
#[inline(always)]
fn pass_column(column: &mut [f64], old_v: &[f64], old_w: &[f64], v: &[f64], sums: &mut [f64]) {
    let (own_old_v, own_old_w, own_v) = (old_v[0], old_w[0], v[0]);
    let updated =
        |element: f64, old_v: f64, old_w: f64| element - (old_v * own_old_w + old_w * own_old_v);
    let head = 1 + (column.len() - 1) % LANES;
    let mut lanes = [0.0; LANES];
    for row in 0..head {
        column[row] = updated(column[row], old_v[row], old_w[row]);
        sums[row] += column[row] * own_v;
        lanes[0] += if row == 0 { 0.0 } else { column[row] * v[row] };
    }
    let [old_v, old_w, v] = [old_v, old_w, v].map(|vector| vector[head..].as_chunks::<LANES>().0);
    let [elements, later_sums] =
        [column, &mut *sums].map(|run| run[head..].as_chunks_mut::<LANES>().0);
    for (group, (elements, sums)) in elements.iter_mut().zip(later_sums).enumerate() {
        simd::keep_loop_whole();
        let (old_v, old_w, v) = (old_v[group], old_w[group], v[group]);
        let (mut new_elements, mut new_sums) = (*elements, *sums);
        for i in 0..LANES {
            new_elements[i] = updated(new_elements[i], old_v[i], old_w[i]);
            new_sums[i] += new_elements[i] * own_v;
            lanes[i] += new_elements[i] * v[i];
        }
        (*elements, *sums) = (new_elements, new_sums);
    }
    // Seeing the scalar sum, a compiler would keep the lanes in narrow vectors.
    sums[0] += std::hint::black_box(lanes).iter().sum::<f64>();
}
