//! Convolutions. The algorithm is chosen here, and is always im2col with a matrix product.

pub mod im2col;
mod lowering;
mod operand;

use nd4rs_core::{Output, Result, View};
use nd4rs_host::Host;
use nd4rs_spec::{Conv, ConvPass, Epilogue};

use self::lowering::Lowering;
use crate::composite::{Primitives, with_epilogue};

pub fn conv(
    host: &Host,
    conv: &Conv,
    pass: ConvPass,
    epilogue: &Epilogue,
    output: Output,
) -> Result<()> {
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
