//! Reductions along any axes.

use nd4rs_core::{DType, Dims, Layout, Order, Output, Result, Tensor, broadcasts_to};
use nd4rs_spec::reduction::{Reduce, Rescue, Term};
use nd4rs_spec::{Fold, Params};

use super::formulas::{COPY, twin};
use super::launcher::{Launcher, MOST_THREADS, Operand, WARP, or_decline, threads_for, widened};
use super::map::formula_kernel;
use super::space::{Space, axes_of};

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
        let finish = or_decline!(twin(reduction.finish).filter(|twin| twin.finishes));
        let (shape, computed) = (inputs[0].shape(), widened(spec.computed));
        assert!(
            inputs.iter().all(|input| broadcasts_to(input.shape(), shape)),
            "an operand does not broadcast"
        );
        let marked = |mark: bool| {
            axes_of::<2>(shape, inputs)
                .zip(reduced)
                .filter(move |axis| *axis.1 == mark)
                .map(|axis| axis.0)
        };
        let kept: Dims = marked(false).map(|axis| axis.0).collect();
        let results = output.reshaped(&kept).expect("a reduction's output has the kept axes");
        let kept_axes =
            || marked(false).zip(results.strides()).map(|((side, [x, y]), &to)| (side, [x, y, to]));
        let results = or_decline!(Space::in_memory_order(kept_axes()));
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
        let (first, _, _) = self.shared_out(whole);
        if first.splits == 1 {
            return self.fold(
                ReduceArguments { output: self.output(output)?, ..whole },
                computed,
                1,
            );
        }
        // The totals of each share lie in row-major order, and the shares one after another.
        let total = if computed.is_float() { DType::F64 } else { computed };
        let totals = Tensor::mirrored(total, &[first.splits, results.count], Order::RowMajor)?;
        let dense = Layout::dense(&kept, Order::RowMajor)?;
        let with_totals = || kept_axes().zip(dense.strides());
        let into_totals = or_decline!(Space::in_memory_order(
            with_totals().map(|((side, [x, y, _]), &at)| (side, [x, y, at]))
        ));
        let from_totals = or_decline!(Space::in_memory_order(
            with_totals().map(|((side, [.., to]), &at)| (side, [at, at, to]))
        ));
        let shares =
            or_decline!(Space::in_order([(first.splits, [results.count as isize; 2])].into_iter()));
        let partial = self.output(totals.output())?;
        // A DOUBLE total holds any sum of FLOAT terms as it is.
        let is_scaled = spec.rescue.is_some() && computed == DType::F64;
        let scale_of_each = is_scaled
            .then(|| Tensor::mirrored(total, totals.view().shape(), Order::RowMajor))
            .transpose()?;
        let scales =
            scale_of_each.as_ref().map_or(Ok(none), |scales| self.output(scales.output()))?;
        let (split_stride, no_formula) = (results.count, COPY.number);
        let split = ReduceArguments {
            finish: no_formula,
            split_stride,
            output: partial,
            scales,
            results: into_totals,
            ..whole
        };
        self.fold(split, computed, first.splits)?;
        let output = self.output(output)?;
        self.fold(
            ReduceArguments {
                formula: no_formula,
                x: partial,
                y: scales,
                rescue_pass: if is_scaled { RescuePass::Merge } else { RescuePass::None },
                output,
                results: from_totals,
                lane: shares,
                ..whole
            },
            total,
            1,
        )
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
