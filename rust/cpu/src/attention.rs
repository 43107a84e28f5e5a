//! Attention, a few queries at a time. Their scores stay in the cache, and no others exist
//! meanwhile, so the memory grows with the number of keys and not with its square.

use std::ops::Range;

use nd4rs_core::memory::scratch;
use nd4rs_core::{Access, Layout, Order, Output, Result, Strided, Subview, View};
use nd4rs_host::Host;
use nd4rs_spec::formulas::arithmetic::ADD;
use nd4rs_spec::number::Real;
use nd4rs_spec::{Attention, Gemm, Map, UndefinedRows, with_real};

use crate::failure::Failure;
use crate::gemm::gemm;
use crate::lanes::softmax;
use crate::map::map;

/// A block has about so many scores,
const BLOCK_SCORES: usize = 64 << 10;
/// but enough queries to pay for packing the keys.
const BLOCK_QUERIES: Range<usize> = 48..192;
/// A score's exponential and products, in streamed elements.
const WORK: usize = 16;

pub fn attention(host: &Host, attention: &Attention, output: Output) -> Result<()> {
    with_real!(attention.queries.dtype().real(), T => run::<T>(host, attention, output))
}

fn run<T: Real>(host: &Host, attention: &Attention, output: Output) -> Result<()> {
    let (batch, &[queries, _]) = output.shape().split_last_chunk().expect("a matrix has two axes");
    let keys = attention.keys.shape()[batch.len() + 1];
    if output.is_empty() || keys == 0 {
        host.copy(View::scalar(&0_u8), output);
        return Ok(());
    }
    let fitting = (BLOCK_SCORES / keys).clamp(BLOCK_QUERIES.start, BLOCK_QUERIES.end);
    let height = queries.div_ceil(queries.div_ceil(fitting));
    let (matrices, blocks) = (batch.iter().product::<usize>(), queries.div_ceil(height));
    let work = (matrices * queries.max(WORK)).saturating_mul(keys).saturating_mul(WORK);
    let (result, failure) = ([output.view()], Failure::default());
    host.for_each_range(matrices * blocks, work, &|numbers| {
        failure.attempt(|| {
            // SAFETY: this is a view of the output, and tasks write different rows of it.
            let result = unsafe { View::as_outputs(&result) }[0];
            let mut scores = scratch::zeros::<T>(height.saturating_mul(keys))?;
            numbers.into_iter().try_for_each(|number| {
                let top = number % blocks * height;
                let rows = top..queries.min(top + height);
                let scores = &mut scores[..rows.len() * keys];
                attend(attention, number / blocks, rows, scores, result)
            })
        });
    });
    failure.into_result()
}

/// The matrices are numbered in row-major order.
fn matrix_of<A: Access>(batch: Strided<A>, mut number: usize) -> Result<Subview<A>> {
    (0..batch.rank() - 2).rev().try_fold(Subview::new(batch), |rest, axis| {
        let side = batch.shape()[axis];
        let place = number % side;
        number /= side;
        rest.at(axis, place)
    })
}

fn attend<T: Real>(
    attention: &Attention,
    number: usize,
    rows: Range<usize>,
    scores: &mut [T],
    result: Output,
) -> Result<()> {
    let (host, keys) = (&Host::with_threads(1), scores.len() / rows.len());
    let layout = Layout::dense(&[rows.len(), keys], Order::RowMajor)?;
    let rows_of = |batch| matrix_of(batch, number)?.range(0, rows.start, rows.len());
    let (queries, all_keys) = (rows_of(attention.queries)?, matrix_of(attention.keys, number)?);
    let block = Output::of_slice(scores, &layout);
    gemm(
        host,
        &Gemm { alpha: attention.scale, ..Gemm::new(queries.view(), all_keys.view()) },
        block,
    )?;
    for &bias in attention.biases {
        let add = Map::new(&ADD, T::DTYPE, &[0.0; _]);
        map(host, add, &[block.view(), rows_of(bias)?.view()], &[block]);
    }
    let is_masked = |row: &[T]| row.iter().all(|&score| score == T::LOWEST);
    let masked: Vec<bool> = match attention.undefined_rows {
        UndefinedRows::ZeroIfMasked => scores.chunks(keys).map(is_masked).collect(),
        _ => Vec::new(),
    };
    let block = Output::of_slice(scores, &layout);
    softmax(host, block.view(), &[false, true], block)?;
    for (place, row) in scores.chunks_mut(keys).enumerate() {
        // One NaN among the scores makes all their weights NaN.
        let is_zeroed = attention.undefined_rows == UndefinedRows::Zero && row[0].is_nan();
        if is_zeroed || masked.get(place) == Some(&true) {
            row.fill(T::ZERO);
        }
    }
    let values = matrix_of(attention.values, number)?;
    let target = matrix_of(result, number)?.range(0, rows.start, rows.len())?;
    gemm(host, &Gemm::new(View::of_slice(scores, &layout), values.view()), target.output())
}
