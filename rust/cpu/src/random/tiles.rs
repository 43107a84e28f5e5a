//! Hands a kernel its operands in numbered runs, whatever their types and strides.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use nd4rs_core::walk::{Patch, TileSize};
use nd4rs_core::{Element, Order, Result, Tensor, View};
use smallvec::SmallVec;

use crate::copy::{copy, duplicate};
use crate::parallel;
use crate::staging::Stage;

/// Runs start at multiples of this. Samplers start a stream for each, so changing it changes their numbers.
pub const RUN: usize = 512;

/// A kernel's run of each input. One that is absent is empty.
pub type Inputs<'a, T> = [&'a [T]; 2];

/// Gets the position of a run, room for its results, and the inputs there.
pub type Kernel<'a, T> = &'a (dyn Fn(usize, &mut [T], Inputs<T>) + Sync);

/// Gets the position of a run in the output's first half, and room for the same run of either half.
pub type PairKernel<'a, T> = &'a (dyn Fn(usize, &mut [T], &mut [T]) + Sync);

/// An array, or a stand-in for it, whose elements lie side by side.
struct Packed<'a> {
    original: View<'a>,
    stand_in: Option<Tensor>,
}

impl<'a> Packed<'a> {
    fn input(original: View<'a>, order: Order) -> Result<Self> {
        let stand_in = (!original.is_dense(order)).then(|| duplicate(original, original.dtype(), order));
        Ok(Self { original, stand_in: stand_in.transpose()? })
    }

    fn output(original: View<'a>, order: Order) -> Result<Self> {
        let stand_in = (!original.is_dense(order)).then(|| Tensor::new(original.dtype(), original.shape(), order));
        Ok(Self { original, stand_in: stand_in.transpose()? })
    }

    fn patch(&self, start: usize, len: usize) -> Patch {
        let view = self.stand_in.as_ref().map_or(self.original, Tensor::view);
        assert!(len <= RUN && start + len <= view.len(), "a run reaches outside its array");
        Patch::packed(view.first().wrapping_add(start * view.dtype().width()), view.dtype(), len)
    }

    fn read<'r, T: Element>(&self, start: usize, run: &'r mut [T]) -> &'r [T] {
        let to = Patch::packed(run.as_mut_ptr().cast(), T::DTYPE, run.len());
        // SAFETY: `patch` checks the range, and the run is the caller's own memory.
        unsafe { transfer(self.patch(start, run.len()), to, run.len()) };
        run
    }

    /// # Safety
    /// No other thread touches these positions meanwhile.
    unsafe fn write<T: Element>(&self, start: usize, run: &mut [T]) {
        let from = Patch::packed(run.as_mut_ptr().cast(), T::DTYPE, run.len());
        // SAFETY: as in `read`, with the caller's guarantee.
        unsafe { transfer(from, self.patch(start, run.len()), run.len()) };
    }
}

/// # Safety
/// Both patches are valid for `len` elements, which fit a tile, and are disjoint.
unsafe fn transfer(from: Patch, to: Patch, len: usize) {
    if len > 0 {
        // SAFETY: the caller's guarantees.
        Stage::with(|stage| unsafe { stage.transfer(from, to, TileSize { rows: 1, columns: len }) });
    }
}

/// Gives each task its runs of `0..len`, in turn. `work` is one position's, in streamed elements.
fn share_runs(len: usize, work: usize, task: &(dyn Fn(&mut dyn Iterator<Item = Range<usize>>) + Sync)) {
    parallel::for_each_range(len.div_ceil(RUN), work.saturating_mul(len), &|runs| {
        task(&mut runs.map(|run| run * RUN..len.min((run + 1) * RUN)));
    });
}

/// An output and up to two inputs of its length, each of which coincides with it or does not overlap it.
pub struct Tiles<'a> {
    inputs: SmallVec<[Packed<'a>; 2]>,
    output: Packed<'a>,
}

impl<'a> Tiles<'a> {
    /// Positions count in `order`.
    pub fn new(inputs: &[View<'a>], output: View<'a>, order: Order) -> Result<Self> {
        let inputs = inputs.iter().map(|&input| Packed::input(input, order)).collect::<Result<_>>()?;
        Ok(Self { inputs, output: Packed::output(output, order)? })
    }

    pub fn output(&self) -> View<'a> {
        self.output.original
    }

    pub fn input_count(&self) -> usize {
        self.inputs.len()
    }

    /// Writes the whole output. `work` is one element's, in streamed elements.
    pub fn fill<T: Element>(&self, work: usize, kernel: Kernel<T>) {
        share_runs(self.output().len(), work, &|runs| {
            let (mut results, mut room) = ([T::default(); RUN], [[T::default(); RUN]; 2]);
            for run in runs {
                self.complete(run.start, &mut results[..run.len()], &mut room, kernel);
            }
        });
        self.write_back();
    }

    /// As [`Self::fill`], with `pairs` starting the results that `kernel` finishes. The first half may be one longer.
    pub fn fill_in_pairs<T: Element>(&self, work: usize, pairs: PairKernel<T>, kernel: Kernel<T>) {
        let len = self.output().len();
        share_runs(len.div_ceil(2), 2 * work, &|runs| {
            let [mut first, mut second] = [[T::default(); RUN]; 2];
            let mut room = [[T::default(); RUN]; 2];
            for run in runs {
                let far = run.start + len.div_ceil(2);
                pairs(run.start, &mut first[..run.len()], &mut second[..run.len()]);
                self.complete(run.start, &mut first[..run.len()], &mut room, kernel);
                self.complete(far, &mut second[..run.len().min(len - far)], &mut room, kernel);
            }
        });
        self.write_back();
    }

    fn complete<T: Element>(&self, start: usize, results: &mut [T], room: &mut [[T; RUN]; 2], kernel: Kernel<T>) {
        let mut inputs: Inputs<T> = [&[]; 2];
        for ((run, input), room) in inputs.iter_mut().zip(&self.inputs).zip(room) {
            *run = input.read(start, &mut room[..results.len()]);
        }
        kernel(start, results, inputs);
        // SAFETY: each position is in one run of one task, which alone reads it in an input that coincides.
        unsafe { self.output.write(start, results) };
    }

    fn write_back(&self) {
        if let Some(stand_in) = &self.output.stand_in {
            copy(stand_in.view(), self.output());
        }
    }
}

/// An element that is NaN or not between the bounds, which count as inside.
pub fn first_outside(view: View, least: f64, most: f64, allows_nan: bool) -> Result<Option<f64>> {
    if super::offload::lies_between(view, least, most)? {
        return Ok(None);
    }
    let view = view.fetched()?;
    let (packed, first) = (Packed::input(view, view.order())?, AtomicUsize::new(usize::MAX));
    share_runs(view.len(), 4, &|runs| {
        let mut room = [0.0; RUN];
        for run in runs {
            let values = packed.read(run.start, &mut room[..run.len()]);
            if let Some(at) =
                values.iter().position(|&value| value < least || value > most || (value.is_nan() && !allows_nan))
            {
                first.fetch_min(run.start + at, Relaxed);
            }
        }
    });
    Ok(Some(first.into_inner()).filter(|&at| at < view.len()).map(|at| packed.read(at, &mut [0.0])[0]))
}
