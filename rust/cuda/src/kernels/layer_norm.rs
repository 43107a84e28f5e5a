//! Layer normalisation.

use nd4rs_core::{Output, Result, View};
use nd4rs_spec::{LEAST_PLAIN_SPREAD, LayerNorm};

use super::launcher::{Launcher, MOST_THREADS, Operand, or_decline, suffix};
use super::space::{Space, axes_of};
use crate::driver::Kernel;

/// The kernel's `RUN`.
const LEAST_TEAM: usize = 8;
/// A thread has up to about so many elements, which pay for its share of the barriers.
const ELEMENTS_PER_THREAD: usize = 8;

#[repr(C)]
struct LayerNormArguments {
    x: Operand,
    gain: Operand,
    shift: Operand,
    output: Operand,
    steps: [isize; 4],
    length: usize,
    team: usize,
    epsilon: f64,
    least_spread: f64,
    is_centred: i64,
    zeroes_constant: i64,
    is_packed: i64,
    lanes: Space<2>,
}

/// Declines unless each operand's elements are evenly spaced within a lane.
pub fn layer_norm(launcher: &Launcher, norm: &LayerNorm, output: Output) -> Result<Option<()>> {
    launch(launcher, norm, false, output)
}

/// As [`layer_norm`] with no epsilon, but a constant lane counts as zeros, as in standardisation.
pub fn standardise(launcher: &Launcher, norm: &LayerNorm, output: Output) -> Result<Option<()>> {
    launch(launcher, norm, true, output)
}

fn launch(
    launcher: &Launcher,
    norm: &LayerNorm,
    is_standardising: bool,
    output: Output,
) -> Result<Option<()>> {
    let (x, computed) = (norm.x, norm.x.dtype().real());
    let gain = norm.gain.unwrap_or(View::scalar(&1.0_f32));
    let shift = norm.shift.unwrap_or(View::scalar(&0.0_f32));
    let has_lane_shape = |term: &View| term.shape() == &x.shape()[norm.batch_rank..];
    assert!(output.shape() == x.shape() && norm.gain.iter().chain(&norm.shift).all(has_lane_shape));
    launcher.write_apart(&[x, gain, shift], output, |output| {
        let (outer, all) = ([x, output.view()], [x, gain, shift, output.view()]);
        let lanes = or_decline!(Space::in_order(axes_of(x.shape(), &outer).take(norm.batch_rank)));
        let lane: Space<4> =
            or_decline!(Space::in_order(axes_of(x.shape(), &all).skip(norm.batch_rank)));
        let (length, steps) = (lane.count, lane.strides[0]);
        if lane.rank > 1 || i32::try_from(length).is_err() {
            return Ok(None);
        }
        let [x, gain, shift] = [x, gain, shift].map(|input| launcher.input(input, computed));
        let operands = [x?, gain?, shift?, launcher.output(output)?];
        let is_packed = (0..all.len())
            .all(|i| operands[i].first == 0 || (all[i].dtype() == computed && steps[i] == 1));
        let team = length.div_ceil(ELEMENTS_PER_THREAD).next_power_of_two();
        let team = team.clamp(LEAST_TEAM, MOST_THREADS);
        let [x, gain, shift, output] = operands;
        let arguments = LayerNormArguments {
            x,
            gain,
            shift,
            output,
            steps,
            length,
            team,
            epsilon: norm.epsilon,
            least_spread: if is_standardising { LEAST_PLAIN_SPREAD } else { 0.0 },
            is_centred: norm.is_centred.into(),
            zeroes_constant: is_standardising.into(),
            is_packed: is_packed.into(),
            lanes,
        };
        let kernel = Kernel { module: "layer_norm", name: ["layer_norm", suffix(computed)] };
        let rounds = lanes.count.div_ceil(MOST_THREADS / team);
        // SAFETY: the space and the steps give the offsets of views that are on the GPU, and a
        // block holds whole teams.
        unsafe { launcher.over_blocks(kernel, rounds, MOST_THREADS, &arguments) }
    })
}
