//! Hands a kernel its operands in numbered runs, whatever their types and strides.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use nd4rs_core::walk::{Patch, TileSize};
use nd4rs_core::{Element, Order, Output, Result, Tensor, View};
use nd4rs_host::Host;
use nd4rs_host::staging::Stage;
use smallvec::SmallVec;

/// Runs start at multiples of this. Samplers start a stream for each, so changing it changes their
/// numbers.
pub const RUN: usize = 512;

/// A kernel's run of each input. One that is absent is empty.
pub type Inputs<'a, T> = [&'a [T]; 2];

/// Gets the position of a run, room for its results, and the inputs there.
pub type Kernel<'a, T> = &'a (dyn Fn(usize, &mut [T], Inputs<T>) + Sync);

/// Gets the position of a run in the output's first half, and room for the same run of either half.
pub type PairKernel<'a, T> = &'a (dyn Fn(usize, &mut [T], &mut [T]) + Sync);

/// An array whose elements lie side by side.
#[derive(Clone, Copy)]
struct Packed<'a>(View<'a>);

/// A dense copy, unless the array is dense already.
fn packed_copy(host: &Host, array: View, order: Order) -> Result<Option<Tensor>> {
    (!array.is_dense(order)).then(|| host.duplicate(array, array.dtype(), order)).transpose()
}

impl<'a> Packed<'a> {
    fn of(array: View<'a>, stand_in: Option<&'a Tensor>) -> Self {
        Self(stand_in.map_or(array, Tensor::view))
    }

    fn patch(&self, start: usize, len: usize) -> Patch {
        assert!(len <= RUN && start + len <= self.0.len(), "a run reaches outside its array");
        let whole = Patch::of_dense(self.0, len);
        Patch { first: whole.first.wrapping_add(start * whole.dtype.width()), ..whole }
    }

    fn read<'r, T: Element>(&self, start: usize, run: &'r mut [T]) -> &'r [T] {
        let to = Patch::packed(run.as_mut_ptr().cast(), T::DTYPE, run.len());
        // SAFETY: `patch` checks the range, and the run is the caller's own memory.
        unsafe { transfer(self.patch(start, run.len()), to, run.len()) };
        run
    }

    /// # Safety
    /// This is a view of an output, and no other thread touches these positions meanwhile.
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
        Stage::with(|stage| unsafe {
            stage.transfer(from, to, TileSize { rows: 1, columns: len })
        });
    }
}

/// Gives each task its runs of `0..len`, in turn. `work` is one position's, in streamed elements.
fn share_runs(
    host: &Host,
    len: usize,
    work: usize,
    task: &(dyn Fn(&mut dyn Iterator<Item = Range<usize>>) + Sync),
) {
    host.for_each_range(len.div_ceil(RUN), work.saturating_mul(len), &|runs| {
        task(&mut runs.map(|run| run * RUN..len.min((run + 1) * RUN)));
    });
}

/// An output and up to two inputs of its length, each of which coincides with it or does not
/// overlap it.
pub struct Tiles<'a> {
    host: &'a Host,
    /// Each with a stand-in, unless its elements lie side by side.
    inputs: SmallVec<[(View<'a>, Option<Tensor>); 2]>,
    output: Output<'a>,
    stand_in: Option<Tensor>,
}

/// What the tasks share.
struct Operands<'a> {
    inputs: [Option<Packed<'a>>; 2],
    output: Packed<'a>,
}

impl<'a> Tiles<'a> {
    /// Positions count in `order`.
    pub fn new(
        host: &'a Host,
        inputs: &[View<'a>],
        output: Output<'a>,
        order: Order,
    ) -> Result<Self> {
        let with_stand_in = |&input| Ok((input, packed_copy(host, input, order)?));
        let inputs = inputs.iter().map(with_stand_in).collect::<Result<_>>()?;
        let stand_in =
            (!output.is_dense(order)).then(|| host.scratch(output.dtype(), output.shape(), order));
        Ok(Self { host, inputs, output, stand_in: stand_in.transpose()? })
    }

    /// For its type and its length.
    pub fn output(&self) -> View<'a> {
        self.output.view()
    }

    pub fn input_count(&self) -> usize {
        self.inputs.len()
    }

    fn operands(&self) -> Operands<'_> {
        let input =
            |i: usize| self.inputs.get(i).map(|(input, copy)| Packed::of(*input, copy.as_ref()));
        Operands {
            inputs: [input(0), input(1)],
            output: Packed::of(self.output(), self.stand_in.as_ref()),
        }
    }

    /// Writes the whole output. `work` is one element's, in streamed elements.
    pub fn fill<T: Element>(&self, work: usize, kernel: Kernel<T>) {
        let operands = self.operands();
        share_runs(self.host, self.output().len(), work, &|runs| {
            let (mut results, mut room) = ([T::default(); RUN], [[T::default(); RUN]; 2]);
            for run in runs {
                operands.complete(run.start, &mut results[..run.len()], &mut room, kernel);
            }
        });
        self.write_back();
    }

    /// As [`Self::fill`], with `pairs` starting the results that `kernel` finishes. The first half
    /// may be one longer.
    pub fn fill_in_pairs<T: Element>(&self, work: usize, pairs: PairKernel<T>, kernel: Kernel<T>) {
        let len = self.output().len();
        let operands = self.operands();
        share_runs(self.host, len.div_ceil(2), 2 * work, &|runs| {
            let [mut first, mut second] = [[T::default(); RUN]; 2];
            let mut room = [[T::default(); RUN]; 2];
            for run in runs {
                let far = run.start + len.div_ceil(2);
                pairs(run.start, &mut first[..run.len()], &mut second[..run.len()]);
                operands.complete(run.start, &mut first[..run.len()], &mut room, kernel);
                operands.complete(far, &mut second[..run.len().min(len - far)], &mut room, kernel);
            }
        });
        self.write_back();
    }

    fn write_back(&self) {
        if let Some(stand_in) = &self.stand_in {
            self.host.copy(stand_in.view(), self.output);
        }
    }
}

impl Operands<'_> {
    fn complete<T: Element>(
        &self,
        start: usize,
        results: &mut [T],
        room: &mut [[T; RUN]; 2],
        kernel: Kernel<T>,
    ) {
        let mut inputs: Inputs<T> = [&[]; 2];
        for ((run, input), room) in inputs.iter_mut().zip(self.inputs.iter().flatten()).zip(room) {
            *run = input.read(start, &mut room[..results.len()]);
        }
        kernel(start, results, inputs);
        // SAFETY: each position is in one run of one task, which alone reads it in an input that
        // coincides.
        unsafe { self.output.write(start, results) };
    }
}

/// An element that is NaN or not between the bounds, which count as inside.
pub fn first_outside(
    host: &Host,
    view: View,
    least: f64,
    most: f64,
    allows_nan: bool,
) -> Result<Option<f64>> {
    let copy = packed_copy(host, view, view.order())?;
    let (packed, first) = (Packed::of(view, copy.as_ref()), AtomicUsize::new(usize::MAX));
    share_runs(host, view.len(), 4, &|runs| {
        let mut room = [0.0; RUN];
        for run in runs {
            let values = packed.read(run.start, &mut room[..run.len()]);
            if let Some(at) = values
                .iter()
                .position(|&value| value < least || value > most || (value.is_nan() && !allows_nan))
            {
                first.fetch_min(run.start + at, Relaxed);
            }
        }
    });
    Ok(Some(first.into_inner())
        .filter(|&at| at < view.len())
        .map(|at| packed.read(at, &mut [0.0])[0]))
}
