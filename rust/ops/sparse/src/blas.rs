//! Arithmetic. A dense array that an op changes is its output, and not an input.

use nd4rs_core::{Dims, Layout, Result, View, ensure};
use nd4rs_op::{AxisMarks, Call, Op, Reshaped, Spec, mark_axes};
use nd4rs_sparse::{level1, product};

use crate::{SparseOp, answer, answer_with_new, array, dense, entries, like_array, scalar};

pub static OPS: &[Op] = &[
    Op::internal("sparse_axpy", &SparseOp { output: like_array, run: axpy }),
    Op::internal("sparse_dot", &SparseOp { output: scalar::<f64>, run: dot }),
    Op::internal("sparse_rot", &SparseOp { output: like_array, run: rot }),
    Op::internal("sparse_gather", &SparseOp { output: |_| Ok(None), run: gather }),
    Op::internal("sparse_scatter", &SparseOp { output: like_array, run: scatter }),
    Op::internal("sparse_times_dense", &SparseOp { output: scalar::<i64>, run: times_dense }),
    Op::internal("sparse_sum", &SparseOp { output: sum_output, run: sum }),
    Op::internal("sparse_gemm", &SparseOp { output: gemm_output, run: gemm }),
];

fn axpy(call: &Call) -> Result<()> {
    level1::axpy(call.float_or(0, 1.0), &*entries(call)?, call.outputs[0])
}

fn dot(call: &Call) -> Result<()> {
    answer(call, level1::dot(&*entries(call)?, dense(call)?)?)
}

fn rot(call: &Call) -> Result<()> {
    let [c, s] = call.first_floats()?;
    array(call)?.change_values(|x| level1::rot(x, call.outputs[0], c, s))
}

fn gather(call: &Call) -> Result<()> {
    array(call)?.change_values(|x| level1::gather(dense(call)?, x))
}

fn scatter(call: &Call) -> Result<()> {
    level1::scatter(&*entries(call)?, call.outputs[0])
}

fn times_dense(call: &Call) -> Result<()> {
    answer_with_new(call, level1::times_dense(&*entries(call)?, dense(call)?)?)
}

/// The axes follow the handle.
fn summed_axes(call: &Call) -> Result<AxisMarks> {
    let rank = array(call)?.shape().len();
    mark_axes(&call.ints[1..], rank)
}

fn sum_output(call: &Call) -> Result<Option<Spec>> {
    let array = array(call)?;
    Ok(Some(Spec::new(array.dtype(), &level1::summed_shape(array.shape(), &summed_axes(call)?))))
}

fn sum(call: &Call) -> Result<()> {
    level1::sum(&*entries(call)?, &summed_axes(call)?, call.outputs[0])
}

/// Floats: alpha and beta. Flags: whether to transpose the sparse operand, and whether to take any dense vector as a
/// column. As in `matmul`, the result lacks the axis that an operand of rank 1 lacks.
struct Gemm {
    is_transposed: bool,
    /// The dense operand as a matrix.
    right: Layout,
    product: [usize; 2],
    output: Spec,
}

impl Gemm {
    fn of(call: &Call) -> Result<Self> {
        let (a, b, is_transposed) = (array(call)?, dense(call)?, call.flag_or(0, false));
        let [rows, depth] = product::sides(a.shape(), is_transposed)?;
        let is_vector = b.rank() == 1 || call.flag_or(1, false);
        let right = if is_vector { as_column(b)? } else { b.layout().clone() };
        ensure!(
            right.rank() == 2 && right.shape()[0] == depth,
            "a sparse {rows} x {depth} matrix cannot multiply the dense {b:?}"
        );
        let product = [rows, right.shape()[1]];
        let kept = [a.shape().len() == 2 || is_transposed, !is_vector];
        let shape: Dims = product.into_iter().zip(kept).filter(|axis| axis.1).map(|axis| axis.0).collect();
        Ok(Self { is_transposed, right, product, output: Spec::new(a.dtype(), &shape) })
    }
}

fn as_column(vector: View) -> Result<Layout> {
    let column = vector.reshaped(&[vector.len(), 1]).filter(|_| vector.shape().contains(&vector.len()));
    column.ok_or_else(|| nd4rs_core::invalid!("the dense {vector:?} is not a vector"))
}

fn gemm_output(call: &Call) -> Result<Option<Spec>> {
    Gemm::of(call).map(|plan| Some(plan.output))
}

fn gemm(call: &Call) -> Result<()> {
    let plan = Gemm::of(call)?;
    // Putting a unit axis back never needs a copy.
    let (b, c) = (dense(call)?.relaid(&plan.right), Reshaped::new(call.outputs[0], &plan.product)?);
    product::gemm(&*entries(call)?, plan.is_transposed, [call.float_or(0, 1.0), call.float_or(1, 0.0)], b, c.view())
}
