//! Convolutions. The kernels are in `vectorised`. Without vectors, and where one plain product
//! is all that is needed, a convolution is im2col with a matrix product.

pub mod im2col;
mod lowering;
mod operand;
#[cfg(test)]
mod tests;
mod vectorised;

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use nd4rs_core::{Output, Result, View};
use nd4rs_host::Host;
use nd4rs_spec::{Conv, ConvPass, Epilogue};

use self::lowering::Lowering;
use crate::composite::{Primitives, with_epilogue};

static ALLOWS_WINOGRAD: AtomicBool = AtomicBool::new(true);

/// Winograd's algorithm is quicker, and rounds a little worse.
pub fn allow_winograd(is_allowed: bool) {
    ALLOWS_WINOGRAD.store(is_allowed, Relaxed);
}

pub fn conv(
    host: &Host,
    conv: &Conv,
    pass: ConvPass,
    epilogue: &Epilogue,
    output: Output,
) -> Result<()> {
    if let Some(algorithm) = vectorised::Algorithm::choose(conv, ALLOWS_WINOGRAD.load(Relaxed)) {
        return vectorised::conv(host, algorithm, conv, pass, epilogue, output);
    }
    by_im2col(host, conv, pass, epilogue, output)
}

/// A convolution as patches and products, on any device that has those.
pub fn by_im2col(
    device: &dyn Primitives,
    conv: &Conv,
    pass: ConvPass,
    epilogue: &Epilogue,
    output: Output,
) -> Result<()> {
    let lowering = Lowering { device, conv, dtype: pass.computed() };
    with_epilogue(device, epilogue, pass.computed(), output, &|output| match pass {
        _ if output.is_empty() || pass.factors().iter().any(|factor| factor.is_empty()) => {
            device.copy(View::scalar(&0_u8), output)
        }
        ConvPass::Forward { image, weights } => lowering.forward(image, weights, output),
        ConvPass::BackwardData { result, weights } => {
            lowering.backward_data(result, weights, output)
        }
        ConvPass::BackwardWeights { image, result } => {
            lowering.backward_weights(image, result, output)
        }
    })
}
