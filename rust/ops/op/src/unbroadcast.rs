use nd4rs_core::{Dims, Output, Result, View};
use nd4rs_dispatch::Context;
use nd4rs_spec::{Params, Reduction};

use crate::{AxisMarks, Reshaped};

/// Sums `terms` over the axes along which `output` broadcasts to them, which is the gradient of
/// broadcasting.
pub fn sum_to_shape(cx: &Context, terms: View, output: Output) -> Result<()> {
    let mut shape = Dims::from_elem(1, terms.rank() - output.rank());
    shape.extend_from_slice(output.shape());
    let summed: AxisMarks = shape.iter().map(|&size| size == 1).collect();
    // Axes of size one never make a reshape copy, so there is nothing to write back.
    let output = Reshaped::new(cx, output, &shape)?;
    cx.reduce(Reduction::SUM, &[terms], &summed, &Params::default(), output.output())
}
