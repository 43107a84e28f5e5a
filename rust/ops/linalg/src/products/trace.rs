use nd4rs_core::{Layout, Result};
use nd4rs_cpu::elementwise::Params;
use nd4rs_cpu::reduce::{Fold, Reduction, reduce};
use nd4rs_op::{Behaviour, Call, Specs, mark_axes};

use crate::matrices::Matrices;

/// The sum of each matrix's diagonal.
pub struct Trace;

impl Behaviour for Trace {
    fn shapes(&self, call: &Call) -> Result<Specs> {
        Matrices::of_any_type(call.inputs[0])?.each(&[]).alone()
    }

    fn run_kernels(&self, call: &Call) -> Result<()> {
        let (x, matrices) = (call.inputs[0], Matrices::of_any_type(call.inputs[0])?);
        let (batch_strides, matrix_strides) = x.strides().split_at(matrices.batch.len());
        let step = matrix_strides[0].wrapping_add(matrix_strides[1]);
        let diagonals =
            Layout::new(&[matrices.batch, &[matrices.shorter_side()]].concat(), &[batch_strides, &[step]].concat())?;
        let (sum, along) =
            (Reduction { map: None, fold: Fold::Sum, finish: None }, mark_axes(&[-1], diagonals.rank())?);
        reduce(sum, &[x.relaid(&diagonals)], &along, &Params::default(), call.outputs[0])
    }
}
