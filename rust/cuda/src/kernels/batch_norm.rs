//! Batch normalisation of FLOAT and halves.

use nd4rs_core::{Access, DType, Layout, Order, Output, Result, Strided, Tensor, View};
use nd4rs_spec::formulas::layer::{BATCH_NORM_GRADIENT, RESCALE};
use nd4rs_spec::{BatchNorm, BatchNormPass, Map, Params};
use smallvec::SmallVec;

use super::launcher::{Launcher, MOST_THREADS, Operand, WARP, or_decline};
use super::map::map;
use super::runs::{Folding, Runs, Shares};
use super::space::{Space, axes_of, marked};
use crate::driver::Kernel;

/// The larger of the kernels' two kinds of sums.
const DOUBLES_PER_SUMS: usize = 4;
const MOST_COEFFICIENTS: usize = 4;
/// Any arrays of this rank have a formula's kernel.
const HIGHEST_RANK: usize = 8;

#[repr(C)]
#[derive(Clone, Copy, Default)]
struct PerChannel {
    operand: Operand,
    stride: isize,
}

impl PerChannel {
    fn new<A: Access>(operand: Operand, array: Strided<A>) -> Self {
        let long_axis = array.shape().iter().position(|&side| side > 1);
        Self { operand, stride: long_axis.map_or(0, |axis| array.strides()[axis]) }
    }
}

#[repr(C)]
#[derive(Default)]
struct NormArguments {
    shares: Shares,
    inputs: [Runs; 2],
    result: Runs,
    epsilon: f64,
    statistics: [PerChannel; 2],
    gain: PerChannel,
    shift: PerChannel,
    outputs: [PerChannel; 2],
    sums: u64,
    coefficients: u64,
}

pub fn batch_norm(
    launcher: &Launcher,
    norm: &BatchNorm,
    pass: BatchNormPass,
    output: Output,
) -> Result<Option<()>> {
    let (x, channels) = (norm.x, norm.x.shape()[norm.channel_axis]);
    let (name, given, gradient, written) = match pass {
        BatchNormPass::Given { statistics } => ("given", Some(statistics), None, [None; 2]),
        BatchNormPass::Training { statistics } => ("moments", None, None, statistics.map(Some)),
        BatchNormPass::Backward { statistics, gradient, at_gain_and_shift } => {
            ("gradients", Some(statistics), Some(gradient), at_gain_and_shift)
        }
    };
    let batches: SmallVec<[View; 2]> = [Some(x), gradient].into_iter().flatten().collect();
    let parameters =
        [norm.gain, norm.shift].into_iter().flatten().chain(given.into_iter().flatten());
    let mut per_channel = parameters.clone().chain(written.into_iter().flatten().map(Output::view));
    let is_vector =
        |it: View| it.len() == channels && (channels == 1 || it.shape().contains(&channels));
    let is_served = batches.iter().all(|batch| batch.dtype().real() == DType::F32)
        && x.rank() <= HIGHEST_RANK
        && per_channel.all(is_vector)
        && written
            .iter()
            .flatten()
            .all(|it| it.is_placed() && !parameters.clone().any(|read| read.overlaps(it)));
    or_decline!(is_served.then_some(()));
    let is_channel: SmallVec<[bool; HIGHEST_RANK]> =
        (0..x.rank()).map(|axis| axis == norm.channel_axis).collect();
    let views = [x, gradient.unwrap_or(x), output.view()];
    let space =
        |mark| Space::<3>::in_memory_order(marked(axes_of(x.shape(), &views), &is_channel, mark));
    let (results, lane) = (or_decline!(space(true)), or_decline!(space(false)));
    let mut folding = or_decline!(Folding::new(&results, &lane, launcher.gpu.multiprocessors));
    let has_sums = !matches!(pass, BatchNormPass::Given { .. });
    let is_fused = has_sums && folding.is_along();
    if is_fused {
        folding.prefer_whole_lanes(launcher.gpu.multiprocessors);
    }

    let input =
        |array: View| launcher.input(array, DType::F32).map(|it| PerChannel::new(it, array));
    let mut arguments = NormArguments {
        shares: folding.shares,
        epsilon: norm.epsilon,
        gain: input(norm.gain.unwrap_or(View::scalar(&1_f32)))?,
        shift: input(norm.shift.unwrap_or(View::scalar(&0_f32)))?,
        ..NormArguments::default()
    };
    for (i, &batch) in batches.iter().enumerate() {
        let operand = launcher.input(batch, DType::F32)?;
        arguments.inputs[i] = folding.layouts[i].of(operand, batch.dtype(), DType::F32);
    }
    if let Some([mean, variance]) = given {
        arguments.statistics = [input(mean)?, input(variance)?];
    }
    let sums_len = folding.shares.splits as usize * channels * DOUBLES_PER_SUMS;
    let sums = Tensor::mirrored(DType::F64, &[sums_len], Order::RowMajor)?;
    let coefficients =
        Tensor::mirrored(DType::F32, &[MOST_COEFFICIENTS, channels], Order::RowMajor)?;
    arguments.sums = launcher.output(sums.output())?.first;
    arguments.coefficients = launcher.output(coefficients.output())?.first;
    for (slot, array) in arguments.outputs.iter_mut().zip(written) {
        if let Some(array) = array {
            *slot = PerChannel::new(launcher.output(array)?, array);
        }
    }
    if is_fused {
        arguments.result =
            folding.layouts[2].of(launcher.output(output)?, output.dtype(), DType::F32);
    }
    let launch = |step, blocks| {
        let kernel = Kernel { module: "batch_norm", name: [name, step] };
        // SAFETY: the arrays are on the GPU, and have the sizes that `folding` was made for.
        unsafe { launcher.gpu.launch(kernel, blocks, MOST_THREADS, &arguments) }
    };
    if has_sums && !(is_fused && folding.shares.splits == 1) {
        launch(folding.direction, folding.blocks)?;
    }
    if is_fused {
        return launch("normalise", folding.blocks).map(Some);
    }
    launch("coefficients", channels.div_ceil(MOST_THREADS / WARP))?;

    let formula = if gradient.is_some() { &BATCH_NORM_GRADIENT } else { &RESCALE };
    let mut row_shape = vec![1; x.rank()];
    row_shape[norm.channel_axis] = channels;
    let row = Layout::dense(&row_shape, Order::RowMajor)?;
    let rows =
        (0..MOST_COEFFICIENTS).map(|i| coefficients.view().part((i * channels) as isize, &row));
    let inputs: Vec<View> = batches.iter().copied().chain(rows).take(formula.inputs()).collect();
    map(launcher, Map::new(formula, DType::F32, &Params::default()), &inputs, &[output])
}
