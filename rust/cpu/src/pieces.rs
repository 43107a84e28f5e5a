//! Cuts long lanes into pieces that fit a cache, so that a lane of any length needs no copy of its
//! own size and can be shared among threads.

use std::sync::OnceLock;

use nd4rs_core::memory::scratch;
use nd4rs_core::{Element, Layout, Order, Output, Result, View};
use nd4rs_host::Host;
use nd4rs_spec::offset_of;

/// The most elements in a piece.
pub const PIECE_LEN: usize = 1 << 15;

/// The first `batch_rank` axes of `x`, which is not empty, number its lanes. Returns `summarise` of
/// each piece of each lane, in row-major order. It receives the index within the lane at which the
/// piece starts, and the elements.
pub fn summarise_pieces<T: Element, R: Send + Sync>(
    host: &Host,
    x: View,
    batch_rank: usize,
    summarise: &(dyn Fn(usize, &[T]) -> R + Sync),
) -> Result<Vec<R>> {
    let (shape, rank) = (x.shape(), x.rank());
    let len_after = |axis: usize| shape[axis..].iter().product::<usize>();
    let cut = (batch_rank..rank)
        .find(|&axis| len_after(axis + 1) <= PIECE_LEN)
        .expect("a lane has an axis");
    let (inner, tail) = (len_after(cut + 1), x.select(cut..rank)?);
    let step = PIECE_LEN / inner;
    let per_run = shape[cut].div_ceil(step);
    let count = shape[..cut].iter().product::<usize>() * per_run;
    let summaries: Vec<OnceLock<Result<R>>> =
        scratch::collect((0..count).map(|_| OnceLock::new()))?;
    let summarise_piece = |number: usize, staged: &mut Vec<T>| {
        let (run, start) = (number / per_run, number % per_run * step);
        let layout = tail.shortened(0, step.min(shape[cut] - start))?;
        let piece =
            x.part(offset_of(x.layout(), cut, run) + start as isize * x.strides()[cut], &layout);
        let index = (run * shape[cut] + start) * inner % len_after(batch_rank);
        if piece.dtype() == T::DTYPE && piece.is_dense(Order::RowMajor) {
            // SAFETY: the piece is a packed run of `T`, and nothing here writes to it.
            return Ok(summarise(index, unsafe {
                std::slice::from_raw_parts(piece.typed(), piece.len())
            }));
        }
        staged.resize(piece.len(), T::default());
        host.copy(piece, Output::of_slice(staged, &Layout::dense(piece.shape(), Order::RowMajor)?));
        Ok(summarise(index, staged))
    };
    host.for_each_range(count, x.len(), &|numbers| {
        let mut staged = Vec::new();
        for number in numbers {
            summaries[number].get_or_init(|| summarise_piece(number, &mut staged));
        }
    });
    let visited = |summary: OnceLock<_>| summary.into_inner().expect("each piece was visited");
    scratch::try_collect(summaries.into_iter().map(visited))
}
