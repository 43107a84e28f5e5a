//! Reduces a matrix to an upper bidiagonal one, by reflections from each side in turn. A step
//! applies the two reflections before it in the same pass over the matrix that prepares its own.

use std::sync::Mutex;

use faer::linalg::householder::make_householder_in_place;
use faer::{ColMut, MatMut};
use nd4rs_core::Result;
use nd4rs_core::memory::scratch;
use nd4rs_host::{Host, parallel, simd};

use super::iteration::Bidiagonal;
use crate::stack::column_of;

/// Each part of a step has a vector of partial sums, which the caller adds up alone.
const MOST_PARTS: usize = 16;
/// The work of updating an element and reading it twice, in streamed elements.
const WORK: usize = 2;
/// A column's product is summed in so many independent lanes, which vectorises.
const LANES: usize = 16;

/// A reflection is I − v·vᵀ/τ. These are the τ of each.
pub struct Divisors {
    pub left: Vec<f64>,
    pub right: Vec<f64>,
}

/// A step's two reflections take u·yᵀ + z·vᵀ from the matrix. The vectors have a place for each
/// row or column of the whole matrix.
struct Update {
    u: Vec<f64>,
    y: Vec<f64>,
    z: Vec<f64>,
    v: Vec<f64>,
}

impl Update {
    fn none(rows: usize, columns: usize) -> Result<Self> {
        let ([u, z], [y, v]) = ([rows; 2].map(scratch::zeros), [columns; 2].map(scratch::zeros));
        Ok(Self { u: u?, y: y?, z: z?, v: v? })
    }

    /// Applies it to one column, from row `top` down, and returns that part.
    fn apply<'a>(&self, a: MatMut<'a, f64>, column: usize, top: usize) -> &'a mut [f64] {
        let elements = &mut column_of(a, column)[top..];
        for ((element, u), z) in elements.iter_mut().zip(&self.u[top..]).zip(&self.z[top..]) {
            *element -= u * self.y[column] + z * self.v[column];
        }
        elements
    }
}

/// `a` has no more columns than rows. The left reflections' vectors replace it under its diagonal.
/// Those of the right ones, which leave the first column alone, go under the diagonal of `right`.
pub fn reduce(
    host: &Host,
    mut a: MatMut<f64>,
    mut right: Option<MatMut<f64>>,
) -> Result<(Bidiagonal, Divisors)> {
    let (rows, columns) = a.shape();
    let list = || scratch::with_capacity(columns);
    let mut reduced = Bidiagonal { diagonal: list()?, above: list()? };
    let mut divisors = Divisors { left: list()?, right: list()? };
    let (mut pending, mut own) = (Update::none(rows, columns)?, Update::none(rows, columns)?);
    let mut partials = scratch::zeros(MOST_PARTS * rows)?;
    for step in 0..columns {
        let next = step + 1;
        let (head, tail) = pending.apply(a.as_mut(), step, step).split_at_mut(1);
        let divisor = make_householder_in_place(&mut head[0], ColMut::from_slice_mut(tail)).tau;
        own.u[step] = 1.0;
        own.u[next..].copy_from_slice(tail);
        reduced.diagonal.push(head[0]);
        divisors.left.push(divisor);
        if next == columns {
            break;
        }

        reflect_columns(host, a.as_mut(), step, &pending, divisor, &mut own, &mut partials);
        let (head, tail) = own.v[next..].split_at_mut(1);
        let reflection = make_householder_in_place(&mut head[0], ColMut::from_slice_mut(tail));
        reduced.above.push(std::mem::replace(&mut head[0], 1.0));
        divisors.right.push(reflection.tau);
        if let Some(right) = &mut right {
            column_of(right.as_mut(), step)[next..].copy_from_slice(tail);
        }

        // The partial sums took the row before it was scaled into v. An infinite τ reflects nothing.
        let scale = if reflection.tau.is_finite() { reflection.head_with_beta_inv } else { 0.0 };
        let overlap: f64 = (next..columns).map(|at| own.y[at] * own.v[at]).sum();
        let (first, reciprocal) = (column_of(a.as_mut(), next), reflection.tau.recip());
        for row in next..rows {
            own.z[row] = (first[row] + scale * partials[row] - overlap * own.u[row]) * reciprocal;
        }
        std::mem::swap(&mut pending, &mut own);
    }
    Ok((reduced, divisors))
}

/// Brings the columns after `step` up to date. Sets `own.y`, and `own.v` to what the left reflection
/// makes of the step's row. The first vector of `partials` gets the sum of the columns times that
/// row, but for the first. The parts depend on the sizes alone.
fn reflect_columns(
    host: &Host,
    a: MatMut<f64>,
    step: usize,
    pending: &Update,
    divisor: f64,
    own: &mut Update,
    partials: &mut [f64],
) {
    let (rows, next, width) = (a.nrows(), step + 1, a.ncols() - step - 1);
    let count = parallel::task_count(WORK * (rows - step) * width).min(MOST_PARTS).min(width);
    let (mut rest, mut ys, mut vs) =
        (a.get_mut(.., next..), &mut own.y[next..], &mut own.v[next..]);
    let mut parts = Vec::with_capacity(count);
    for (part, sums) in partials.chunks_exact_mut(rows).take(count).enumerate() {
        let len = parallel::part(width, count, part).len();
        let (columns, y, v);
        ((columns, rest), (y, ys), (v, vs)) =
            (rest.split_at_col_mut(len), ys.split_at_mut(len), vs.split_at_mut(len));
        parts.push(Mutex::new((columns, y, v, &mut sums[step..])));
    }
    let [old_u, old_z, u] = [&pending.u, &pending.z, &own.u].map(|vector| &vector[step..]);
    host.for_each(count, &|part| {
        let (columns, y, v, sums) = &mut *parts[part].lock().expect("each part is locked once");
        let first = next + parallel::part(width, count, part).start;
        sums.fill(0.0);
        simd::dispatch(
            #[inline(always)]
            || {
                for (number, at) in (first..first + y.len()).enumerate() {
                    let column = &mut column_of(columns.as_mut(), number)[step..];
                    let factors = [pending.y[at], pending.v[at]];
                    y[number] = update_and_multiply(column, [old_u, old_z], factors, u) / divisor;
                    v[number] = column[0] - y[number];
                    if at > next {
                        let factor = v[number];
                        sums.iter_mut().zip(&*column).for_each(|(sum, x)| *sum += factor * x);
                    }
                }
            },
        );
    });
    drop(parts);
    let (total, others) = partials.split_at_mut(rows);
    for sums in others.chunks_exact(rows).take(count - 1) {
        total[step..].iter_mut().zip(&sums[step..]).for_each(|(sum, more)| *sum += more);
    }
}

/// Takes two vectors, each times its factor, from a column. Returns the column's product with `u`.
#[inline(always)]
fn update_and_multiply(
    column: &mut [f64],
    [first, second]: [&[f64]; 2],
    factors: [f64; 2],
    u: &[f64],
) -> f64 {
    let updated = |x: f64, first: f64, second: f64| x - (first * factors[0] + second * factors[1]);
    // The groups end where the column does, so they stay as aligned as that from step to step.
    let head = column.len() % LANES;
    let mut of_head = 0.0;
    for row in 0..head {
        column[row] = updated(column[row], first[row], second[row]);
        of_head += column[row] * u[row];
    }
    let [first, second, u] = [first, second, u].map(|vector| vector[head..].as_chunks::<LANES>().0);
    let mut lanes = [0.0; LANES];
    for (group, elements) in column[head..].as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
        simd::keep_loop_whole();
        let (first, second, u, mut new_elements) =
            (first[group], second[group], u[group], *elements);
        for i in 0..LANES {
            new_elements[i] = updated(new_elements[i], first[i], second[i]);
            lanes[i] += new_elements[i] * u[i];
        }
        *elements = new_elements;
    }
    // Seeing the scalar sum, a compiler would keep the lanes in narrow vectors.
    of_head + std::hint::black_box(lanes).iter().sum::<f64>()
}
