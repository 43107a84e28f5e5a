use nd4rs_core::{Result, View};
use nd4rs_cpu::elementwise::Params;
use nd4rs_cpu::reduce::{Fold, Reduction, reduce};

use crate::{AxisMarks, Reshaped};

/// Sums `terms` over the axes along which `output` broadcasts to them, which is the gradient of broadcasting.
pub fn sum_to_shape(terms: View, output: View) -> Result<()> {
    let mut shape = nd4rs_core::Dims::from_elem(1, terms.rank() - output.rank());
    shape.extend_from_slice(output.shape());
    let summed: AxisMarks = shape.iter().map(|&size| size == 1).collect();
    let sum = Reduction { map: None, fold: Fold::Sum, finish: None };
    // Axes of size one never make a reshape copy, so there is nothing to write back.
    reduce(sum, &[terms], &summed, &Params::default(), Reshaped::new(output, &shape)?.view())
}
