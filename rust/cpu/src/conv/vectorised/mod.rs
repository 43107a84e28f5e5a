//! Convolutions in vectors: chooses an algorithm, and runs it.
//!
//! The choice, and all else that affects rounding, depends only on sizes. No algorithm keeps
//! anything between calls. Weights are read where they lie, or transformed into the cache as they
//! are used, which is quicker than reading a larger, prepared copy from memory.

mod arranging;
mod bands;
mod depthwise;
mod direct;
mod finish;
mod jobs;
mod partial_sums;
mod problem;
mod tile;
mod vector;
mod winograd;

use nd4rs_core::memory::scratch;
use nd4rs_core::{Element, Layout, Order, Output, Result, View};
use nd4rs_host::Host;
use nd4rs_host::simd::{self, Level};
use nd4rs_spec::{Channels, Conv, ConvPass, Epilogue};

use self::arranging::Arranging;
use self::finish::Finish;
use self::problem::Sizes;
use self::vector::RealVector;
use crate::composite::with_epilogue;
use crate::gemm::vector::with_real_vector;

/// With fewer windows in the batch, most lanes would be idle.
const FEWEST_WINDOWS: usize = 8;

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Algorithm {
    Direct,
    Depthwise,
    Winograd,
}

impl Algorithm {
    /// There is none if im2col is as good, or the processor has no fit vectors.
    pub fn choose(conv: &Conv, allows_winograd: bool) -> Option<Self> {
        let sizes = Sizes::of(conv);
        let is_one_product =
            conv.format == Channels::Last && sizes.groups == 1 && sizes.is_pointwise();
        if simd::level() == Level::Baseline || sizes.multiplications() == 0 || sizes.pixels() == 0 {
            None
        } else if depthwise::suits(&sizes) {
            Some(Self::Depthwise)
        } else if is_one_product || sizes.examples * sizes.windows() < FEWEST_WINDOWS {
            None
        } else if allows_winograd && winograd::suits(&sizes) {
            Some(Self::Winograd)
        } else {
            Some(Self::Direct)
        }
    }
}

/// `algorithm` is one that [`Algorithm::choose`] could give.
pub fn conv(
    host: &Host,
    algorithm: Algorithm,
    conv: &Conv,
    pass: ConvPass,
    epilogue: &Epilogue,
    output: Output,
) -> Result<()> {
    let (computed, rank) = (pass.computed(), output.rank());
    let [fused, rest] = match pass {
        ConvPass::BackwardWeights { .. } => [*Epilogue::NONE, *epilogue],
        _ => finish::split(epilogue, computed, conv.format.axis(rank), rank),
    };
    let run = with_real_vector!(computed, V => run::<V> as Run);
    let run = run.expect("an algorithm is chosen only with vectors");
    with_epilogue(host, &rest, computed, output, &|output| {
        // SAFETY: the level is the processor's or lower.
        unsafe {
            if !run(host, algorithm, conv, pass, &fused, output)? {
                run(host, Algorithm::Direct, conv, pass, &fused, output)?;
            }
        }
        Ok(())
    })
}

type Run = unsafe fn(&Host, Algorithm, &Conv, ConvPass, &Epilogue, Output) -> Result<bool>;

/// Returns false if Winograd's algorithm met a value that is not finite, and so spoiled the output.
///
/// # Safety
/// The processor has `V`.
unsafe fn run<V: RealVector>(
    host: &Host,
    algorithm: Algorithm,
    conv: &Conv,
    pass: ConvPass,
    epilogue: &Epilogue,
    output: Output,
) -> Result<bool> {
    let bias = epilogue.bias.map(|bias| by_channel(host, conv.format, bias, output)).transpose()?;
    let finish = Finish::new(bias.as_deref(), epilogue);
    let is_sound = std::cell::Cell::new(true);
    let arranging = Arranging { host, conv, has_packed_planes: algorithm == Algorithm::Direct };
    arranging.with_problem::<V::Element>(pass, output, finish, &|problem| {
        // SAFETY: the caller's guarantee. The arrays have the problem's sizes, and the form that
        // its algorithm takes.
        unsafe {
            match algorithm {
                Algorithm::Direct => direct::solve::<V>(problem),
                Algorithm::Depthwise => depthwise::solve::<V>(problem),
                Algorithm::Winograd => winograd::solve::<V>(problem).map(|it| is_sound.set(it)),
            }
        }
    })?;
    Ok(is_sound.get())
}

/// A bias that varies only by channel, with one value for each of the output's.
fn by_channel<T: Element>(
    host: &Host,
    format: Channels,
    bias: View,
    output: Output,
) -> Result<Vec<T>> {
    let channels = output.shape()[format.axis(output.rank())];
    let shape = format.shape(1, channels, std::iter::repeat_n(1, output.rank() - 2));
    let mut values = scratch::zeros(channels)?;
    host.copy(bias, Output::of_slice(&mut values, &Layout::dense(&shape, Order::RowMajor)?));
    Ok(values)
}
