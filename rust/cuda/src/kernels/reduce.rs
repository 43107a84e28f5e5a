//! Reductions along any axes.

use nd4rs_core::{DType, Dims, Order, Output, Result, Tensor, broadcasts_to};
use nd4rs_spec::formulas::Subject;
use nd4rs_spec::reduction::{Reduce, Rescue, Term};
use nd4rs_spec::{Fold, Params};

use super::formulas::{COPY, twin};
use super::launcher::{Launcher, MOST_THREADS, Operand, WARP, or_decline, threads_for, widened};
use super::map::formula_kernel;
use super::space::{Space, axes_of, marked};
use super::totals;

/// A lane is split only so far that each thread keeps this many elements.
const LEAST_PER_THREAD: usize = 32;
/// Enough blocks to fill a multiprocessor once.
const RESIDENT_BLOCKS: usize = 8;

/// What a launch does about totals that are out of range.
#[repr(i64)]
#[derive(Clone, Copy)]
enum RescuePass {
    None,
    Refold,
    /// x holds the totals of an earlier launch, and y their scales.
    Merge,
}

#[repr(C)]
#[derive(Clone, Copy)]
struct ReduceArguments {
    formula: i64,
    fold: Fold,
    finish: i64,
    rescue_pass: RescuePass,
    term: Term,
    is_rooted: i64,
    count: f64,
    across: usize,
    splits: usize,
    split_stride: usize,
    params: Params,
    x: Operand,
    y: Operand,
    output: Operand,
    /// Where a share of a DOUBLE sum leaves the scale of its total.
    scales: Operand,
    results: Space<3>,
    lane: Space<2>,
}

pub fn reduce(launcher: &Launcher, spec: &Reduce, output: Output) -> Result<Option<()>> {
    launcher.write_apart(spec.inputs, output, |output| launcher.reduce(spec, output))
}

impl Launcher {
    pub(crate) fn reduce(&self, spec: &Reduce, output: Output) -> Result<Option<()>> {
        let Reduce { reduction, inputs, reduced, .. } = *spec;
        let map = or_decline!(twin(reduction.map).filter(|_| inputs.len() <= 2));
        let finish = or_decline!(twin(reduction.finish));
        or_decline!(
            reduction.finish.is_none_or(|it| it.subject() == Subject::Totals).then_some(())
        );
        let (shape, computed) = (inputs[0].shape(), widened(spec.computed));
        assert!(
            inputs.iter().all(|input| broadcasts_to(input.shape(), shape)),
            "an operand does not broadcast"
        );
        let marked = |mark| marked(axes_of::<2>(shape, inputs), reduced, mark);
        let kept: Dims = marked(false).map(|axis| axis.0).collect();
        let results = output.reshaped(&kept).expect("a reduction's output has the kept axes");
        let kept_axes =
            marked(false).zip(results.strides()).map(|((side, [x, y]), &to)| (side, [x, y, to]));
        let results = or_decline!(Space::in_memory_order(kept_axes));
        let lane = or_decline!(Space::in_memory_order(marked(true)));
        let y = inputs.get(1).map_or(Ok(Operand::default()), |&y| self.input(y, computed))?;
        let (x, fold, params) = (self.input(inputs[0], computed)?, reduction.fold, *spec.params);
        let formula = map.number;
        let finish = finish.number;
        let count = lane.count as f64;
        let none = Operand::default();
        let Rescue { term, is_rooted } =
            spec.rescue.unwrap_or(Rescue { term: Term::Value, is_rooted: false });
        let whole = ReduceArguments {
            formula,
            fold,
            finish,
            rescue_pass: if spec.rescue.is_some() { RescuePass::Refold } else { RescuePass::None },
            term,
            is_rooted: is_rooted.into(),
            count,
            across: 1,
            splits: 1,
            split_stride: 0,
            params,
            x,
            y,
            output: none,
            scales: none,
            results,
            lane,
        };
        let of_inputs =
            or_decline!(Space::in_order(results.axes().map(|(side, [x, y, _])| (side, [x, y]))));
        if let Some(totals) = totals::of_shares(self, spec, &of_inputs, &lane)? {
            return self.merge(whole, &totals, None, output);
        }
        let splits = self.shared_out(whole).0.splits;
        if splits == 1 {
            return self.fold(
                ReduceArguments { output: self.output(output)?, ..whole },
                computed,
                1,
            );
        }
        let total = if computed.is_float() { DType::F64 } else { computed };
        let for_each_share = || Tensor::mirrored(total, &[splits, results.count], Order::RowMajor);
        let totals = for_each_share()?;
        // A DOUBLE total holds any sum of FLOAT terms as it is.
        let is_scaled = spec.rescue.is_some() && computed == DType::F64;
        let scales = is_scaled.then(for_each_share).transpose()?;
        let split = ReduceArguments {
            finish: COPY.number,
            split_stride: results.count,
            output: self.output(totals.output())?,
            scales: scales.as_ref().map_or(Ok(none), |scales| self.output(scales.output()))?,
            results: with_totals(&results, |[x, y, _], total| [x, y, total]),
            ..whole
        };
        self.fold(split, computed, splits)?;
        self.merge(whole, &totals, scales.as_ref(), output)
    }

    /// Folds the totals of the shares, which are [share, result], and takes the last step.
    fn merge(
        &self,
        whole: ReduceArguments,
        totals: &Tensor,
        scales: Option<&Tensor>,
        output: Output,
    ) -> Result<Option<()>> {
        let totals = totals.view();
        let shares = (totals.shape()[0], [totals.strides()[0]; 2]);
        let input = |view| self.address(view).map(|first| Operand::at(first, view));
        let arguments = ReduceArguments {
            formula: COPY.number,
            lane: or_decline!(Space::in_order([shares].into_iter())),
            results: with_totals(&whole.results, |[.., to], total| [total, total, to]),
            x: input(totals)?,
            y: scales.map_or(Ok(Operand::default()), |scales| input(scales.view()))?,
            rescue_pass: if scales.is_some() { RescuePass::Merge } else { RescuePass::None },
            output: self.output(output)?,
            ..whole
        };
        self.fold(arguments, totals.dtype(), 1)
    }

    /// Chooses how blocks share the work. Also returns the groups of results, and the threads of a
    /// block.
    fn shared_out(&self, arguments: ReduceArguments) -> (ReduceArguments, usize, usize) {
        let (results, lane) = (arguments.results.count, arguments.lane.count);
        let threads = threads_for(
            results.next_power_of_two().min(MOST_THREADS)
                * lane.next_power_of_two().min(MOST_THREADS),
        );
        // Neighbouring threads take neighbouring elements: of different results if those lie closer
        // than a lane's.
        let along = if arguments.results.closest() < arguments.lane.closest() {
            threads / results.next_power_of_two().min(WARP)
        } else {
            // A block's threads take consecutive results, so a short lane is left to fewer of them.
            threads
        };
        let along = along.min(lane.div_ceil(2).next_power_of_two());
        let groups = results.div_ceil(threads / along);
        let splits = (self.gpu.multiprocessors * RESIDENT_BLOCKS / groups)
            .min(lane / (along * LEAST_PER_THREAD))
            .max(1);
        (ReduceArguments { across: threads / along, splits, ..arguments }, groups, threads)
    }

    fn fold(
        &self,
        arguments: ReduceArguments,
        computed: DType,
        splits: usize,
    ) -> Result<Option<()>> {
        let (arguments, groups, threads) = self.shared_out(arguments);
        let kernel = formula_kernel("reduce", computed);
        // SAFETY: the spaces give the offsets of views that are on the GPU, and the totals have
        // room for each split.
        unsafe {
            self.over_blocks(
                kernel,
                groups * splits,
                threads,
                &ReduceArguments { splits, ..arguments },
            )
        }
    }
}

/// The same axes with other strides, which may be those of totals that lie in the space's order.
fn with_totals(results: &Space<3>, strides: impl Fn([isize; 3], isize) -> [isize; 3]) -> Space<3> {
    let (mut space, mut dense_stride) = (*results, 1);
    for axis in 0..space.rank {
        space.strides[axis] = strides(space.strides[axis], dense_stride);
        dense_stride *= space.sides[axis] as isize;
    }
    space
}
