//! Matrix products. The kernels are our own, but on Arm those for floats are the `gemm` crate's.
//! Results do not depend on the number of threads.

#[cfg(target_arch = "x86_64")]
mod blocked;
mod integers;
#[cfg(all(test, not(miri)))]
mod large_tests;
mod panels;
mod portable;
pub(crate) mod product;
mod staged;
#[cfg(target_arch = "x86_64")]
mod streams;
#[cfg(target_arch = "x86_64")]
mod thin;
#[cfg(target_arch = "x86_64")]
mod tiles;
pub(crate) mod vector;

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64;

use nd4rs_core::{DType, Dims, Layout, Order, Output, Result, View};
use nd4rs_host::{Host, parallel, simd};
use nd4rs_spec::formulas::arithmetic::ADD;
use nd4rs_spec::number::Number;
use nd4rs_spec::{Gemm, Map};

use self::product::{Product, matrix_of};
use crate::composite::gemm_then_epilogue;
use crate::map::map;

/// Multiply-adds of FLOAT in the smallest block that is worth a task: about 5 µs.
const MIN_BLOCK_WORK: usize = 1 << 18;
/// A thread gets more than one task only if each has this much work, as each packs operands of its
/// own.
const SPARE_TASK_WORK: usize = 1 << 26;
const MOST_DEPTH_PARTS: usize = 16;
/// An inner dimension is shared out only in pieces this long, as each piece needs a result of its
/// own.
const MIN_DEPTH: usize = 1024;

/// A type that products are worked in.
trait Factor: Sized {
    /// Works a product out in about so many tasks. With one, it stays on this thread.
    ///
    /// # Safety
    /// The product is valid.
    unsafe fn multiply(host: &Host, product: Product<Self>, tasks: usize);
}

macro_rules! real_factors {
    ($($real:ty: $wide:ident, $narrow:ident;)+) => {$(
        impl Factor for $real {
            #[cfg_attr(
                not(target_arch = "x86_64"),
                expect(unused_variables, reason = "`portable` cuts its own tasks")
            )]
            unsafe fn multiply(host: &Host, product: Product<Self>, tasks: usize) {
                // SAFETY: the caller's guarantee, and the level is the processor's or lower.
                unsafe {
                    if product.m.min(product.n).min(product.k) == 0 {
                        return product.store(|_, _| 0.0);
                    }
                    match simd::level() {
                        #[cfg(target_arch = "x86_64")]
                        simd::Level::Avx512 => {
                            blocked::multiply::<x86_64::$wide>(host, product, tasks)
                        }
                        #[cfg(target_arch = "x86_64")]
                        simd::Level::Avx2 => {
                            blocked::multiply::<x86_64::$narrow>(host, product, tasks)
                        }
                        _ => portable::multiply(host, product),
                    }
                }
            }
        }
    )+};
}

real_factors! {
    f32: __m512, __m256;
    f64: __m512d, __m256d;
}

impl Factor for i64 {
    unsafe fn multiply(host: &Host, product: Product<Self>, _: usize) {
        // SAFETY: the caller's guarantee.
        unsafe { portable::multiply(host, product) }
    }
}

pub fn gemm(host: &Host, gemm: &Gemm, c: Output) -> Result<()> {
    let (batch, sides) = gemm.sides(c.layout());
    if c.is_empty() {
        return Ok(());
    }
    if !gemm.epilogue.is_empty() {
        return gemm_then_epilogue(host, gemm, c);
    }
    let (Gemm { a, b, alpha, beta, .. }, dtype) = (*gemm, gemm.computed());
    if !dtype.is_float() && integers::suits(c.dtype(), sides) {
        // The scales wrap as the sums do, where INT's own conversion would saturate.
        let [alpha, beta] = [alpha, beta].map(|scale| f64::from(scale as i64 as i32));
        let gemm = &Gemm { alpha, beta, ..*gemm };
        #[cfg(target_arch = "x86_64")]
        if let Some(thin) = thin::Thin::of(gemm, DType::I32, sides) {
            return thin.multiply(host, gemm, c);
        }
        return integers::multiply(host, gemm, c);
    }
    #[cfg(target_arch = "x86_64")]
    if let Some(thin) = thin::Thin::of(gemm, dtype, sides) {
        return thin.multiply(host, gemm, c);
    }
    let multiply = match dtype {
        DType::F32 => multiply_batch::<f32>,
        DType::F64 => multiply_batch::<f64>,
        _ => multiply_batch::<i64>,
    };
    let given = [a, b, c.view()];
    if given.iter().all(|view| view.dtype() == dtype) {
        return multiply(host, &given, batch, sides, alpha, beta);
    }
    staged::multiply(host, [dtype; 3], [a, b], beta, c, &|views, beta| {
        let (batch, sides) = Gemm::new(views[0], views[1]).sides(views[2].layout());
        multiply(host, views, batch, sides, alpha, beta)
    })
}

/// `c` is a view of an output.
fn multiply_batch<T: Number + Factor>(
    host: &Host,
    [a, b, c]: &[View; 3],
    batch: &[usize],
    [m, n, k]: [usize; 3],
    alpha: f64,
    beta: f64,
) -> Result<()> {
    let product = |number: usize| {
        let a = matrix_of(a, batch, number);
        let b = matrix_of(b, batch, number);
        let c = matrix_of(c, batch, number);
        Product { a, b, c, m, n, k, alpha: T::of(alpha), beta: T::of(beta) }
    };
    let count: usize = batch.iter().product();
    // A thin product is bound by memory, which the floor on each side stands for.
    let work = m.max(6).saturating_mul(n.max(6)).saturating_mul(k * (size_of::<T>() / 4));
    if count > 1 && work < 16 * MIN_BLOCK_WORK {
        // A multiply-add costs about a sixth of a streamed element.
        host.for_each_range(count, work.saturating_mul(count) / 6, &|numbers| {
            // SAFETY: the views have these sides, and each product of the batch has a `c` of its
            // own.
            numbers.for_each(|number| unsafe { T::multiply(host, product(number), 1) });
        });
        return Ok(());
    }
    let most_tasks = work / MIN_BLOCK_WORK;
    let depth_parts =
        if k < 4 * MIN_DEPTH { 1 } else { (k / MIN_DEPTH.max(2 * m).max(2 * n)).min(most_tasks) };
    let tasks =
        most_tasks.min(host.threads() * (work / SPARE_TASK_WORK / host.threads()).clamp(1, 2));
    for product in (0..count).map(product) {
        // SAFETY: the views have these sides.
        unsafe {
            if depth_parts >= 4 {
                multiply_in_depths(host, product, 1 << depth_parts.min(MOST_DEPTH_PARTS).ilog2())?;
            } else {
                T::multiply(host, product, if host.threads() == 1 { 1 } else { tasks });
            }
        }
    }
    Ok(())
}

/// Shares out the inner dimension of a product that has little else.
///
/// # Safety
/// The product is valid.
unsafe fn multiply_in_depths<T: Number + Factor>(
    host: &Host,
    product: Product<T>,
    parts: usize,
) -> Result<()> {
    let Product { c, m, n, k, .. } = product;
    let is_column_major = c.row_stride.abs() < c.column_stride.abs();
    let shape: Dims = [parts, m, n].into_iter().collect();
    let innermost_first = if is_column_major { [1, 2, 0] } else { [2, 1, 0] };
    let layout = Layout::dense_along(&shape, innermost_first.into_iter())?;
    let memory = host.scratch(T::DTYPE, &shape, Order::RowMajor)?;
    let partials = memory.view().relaid(&layout);
    let partial = |part: usize| matrix_of::<T>(&partials, &[parts], part);
    host.for_each(parts, &|part| {
        let block = product.block(0..m, 0..n, parallel::part(k, parts, part));
        let block = Product { c: partial(part), alpha: T::ONE, beta: T::ZERO, ..block };
        // SAFETY: the block is part of the product, and has a result of its own.
        unsafe { T::multiply(host, block, 1) };
    });
    let flat = Layout::dense(&[m * n], Order::RowMajor)?;
    let run = |part: usize| memory.output().part((part * m * n) as isize, &flat);
    let add = Map::new(&ADD, T::DTYPE, &[0.0; _]);
    (1..parts).for_each(|part| map(host, add, &[run(0).view(), run(part).view()], &[run(0)]));
    let total = Product { a: partial(0), b: partial(0), ..product };
    let total = if is_column_major { total.transposed() } else { total };
    // SAFETY: the total has the sides of `c`.
    unsafe { total.store(|row, column| *total.a.from(row, column).first) };
    Ok(())
}

#[cfg(test)]
mod tests {
    use nd4rs_testing::{Sample, indices};

    use super::product::Matrix;
    use super::*;

    #[test]
    fn every_way_of_cutting_gives_the_plain_product() {
        let host = &Host::with_threads(3);
        let mut random = fastrand::Rng::with_seed(9);
        let sizes = [
            [1, 1, 1],
            [3, 0, 2],
            [5, 7, 3],
            [1, 33, 17],
            [17, 33, 1],
            [9, 60_000, 8],
            [1025, 8, 257],
            [129, 129, 131],
        ];
        let mut side = |most: usize| random.usize(1..most);
        let others: Vec<[usize; 3]> = (0..nd4rs_testing::rounds(30))
            .flat_map(|_| {
                [
                    [side(70), side(40), side(20)],
                    [side(4), side(600), side(99)],
                    [side(99), side(600), side(4)],
                ]
            })
            .collect();
        for (round, [m, k, n]) in sizes.into_iter().cycle().take(13).chain(others).enumerate() {
            if cfg!(miri) && m * k * n > 2000 {
                continue;
            }
            let dtype =
                if round % 7 == 2 { DType::I32 } else { [DType::F32, DType::F64][round % 2] };
            let batch = if k < 40 && m < 40 { 2 } else { 1 };
            let a = Sample::new(&mut random, dtype, &[batch, m, k], -3..4);
            let b = Sample::new(&mut random, dtype, &[k, n], -3..4);
            let c = Sample::new(&mut random, dtype, &[batch, m, n], -3..4);
            let (a_values, b_values, beta) = (a.values(), b.values(), f64::from(random.u8(0..3)));
            let dot = |i: &[usize]| {
                (0..k)
                    .map(|j| a_values[(i[0] * m + i[1]) * k + j] * b_values[j * n + i[2]])
                    .sum::<f64>()
            };
            let expected: Vec<f64> =
                indices(&[batch, m, n]).iter().map(|i| 2.0 * dot(i) + beta * c.at(i)).collect();
            let product = Gemm { alpha: 2.0, beta, ..Gemm::new(a.view(), b.view()) };
            gemm(host, &product, c.output()).unwrap();
            assert!(c.values() == expected, "{dtype} {m}x{k}x{n}");
            c.assert_gaps_untouched();
        }
    }

    /// Large enough to pack both operands, in every order, with more than one block along each
    /// side.
    #[test]
    #[cfg_attr(miri, ignore = "too slow")]
    fn packed_products_are_right_and_the_same_in_any_number_of_tasks() {
        let host = &Host::with_threads(3);
        let mut random = fastrand::Rng::with_seed(10);
        let [m, n, k] = [403, 55, 270];
        let [mut a, mut b]: [Vec<f64>; 2] =
            [m * k, k * n].map(|len| (0..len).map(|_| random.f64() - 0.5).collect());
        for orders in 0..8 {
            let matrix = |values: &mut [f64], rows: usize, bit: u8| {
                let strides =
                    if orders >> bit & 1 == 0 { (1, rows) } else { (values.len() / rows, 1) };
                Matrix {
                    first: values.as_mut_ptr(),
                    row_stride: strides.0 as isize,
                    column_stride: strides.1 as isize,
                }
            };
            let (a, b) = (matrix(&mut a, m, 0), matrix(&mut b, k, 1));
            let [mut alone, shared] = [1, 5].map(|tasks| {
                let mut values = vec![1.0; m * n];
                let c = matrix(&mut values, m, 2);
                // SAFETY: the vectors have these sides.
                unsafe {
                    f64::multiply(host, Product { a, b, c, m, n, k, alpha: 2.0, beta: 3.0 }, tasks)
                };
                values
            });
            assert!(alone == shared);
            let c = matrix(&mut alone, m, 2);
            for (row, column) in (0..m * n).step_by(7).map(|index| (index / n, index % n)) {
                // SAFETY: the places are inside the vectors.
                let at =
                    |matrix: Matrix<f64>, row, column| unsafe { *matrix.from(row, column).first };
                let dot: f64 = (0..k).map(|i| at(a, row, i) * at(b, i, column)).sum();
                assert!(
                    (at(c, row, column) - (2.0 * dot + 3.0)).abs() < 1e-12,
                    "orders {orders} at {row}, {column}"
                );
            }
        }
    }
}
