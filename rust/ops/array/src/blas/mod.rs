//! Matrix products.

use nd4rs_core::{Dims, Layout, Order, Result, View, broadcast_shapes, ensure};
use nd4rs_cpu::matmul::matmul;
use nd4rs_op::{Behaviour, Call, Op, Reshaped, Spec, Specs, Traits};

pub static OPS: &[Op] = &[Op::custom("matmul", [2, 1, 0, -2], &Matmul).also(&["mMul", "mmul", "gemm", "gemv", "dot"])];

/// Integer arguments: whether to transpose the first input, the second, and the result. Floats: alpha and beta.
/// A vector is a row on the left and a column on the right, and its axis is left out of the result.
struct Matmul;

struct Plan {
    /// The inputs as matrices, or batches of them, after any transposition.
    left: Layout,
    right: Layout,
    /// The shape of their product.
    product: Dims,
}

fn swap_last_two(layout: &Layout) -> Result<Layout> {
    let rank = layout.rank();
    layout.select((0..rank - 2).chain([rank - 1, rank - 2]))
}

/// `vector_axis` is where a vector's one axis goes.
fn as_matrix(view: View, is_transposed: bool, vector_axis: usize) -> Result<Layout> {
    ensure!(view.rank() > 0, "a scalar is not a matrix");
    if view.rank() > 1 {
        return if is_transposed { swap_last_two(&view) } else { Ok(view.layout().clone()) };
    }
    let (mut shape, mut strides) = ([1, 1], [1, 1]);
    (shape[vector_axis], strides[vector_axis]) = (view.len(), view.strides()[0]);
    Layout::new(&shape, &strides)
}

impl Plan {
    fn of(call: &Call) -> Result<Self> {
        let (x, y) = (call.inputs[0], call.inputs[1]);
        let (left, right) = (as_matrix(x, call.int_or(0, 0) != 0, 1)?, as_matrix(y, call.int_or(1, 0) != 0, 0)?);
        let (left_batch, &[rows, depth]) = left.shape().split_last_chunk().expect("a matrix has two axes");
        let (right_batch, &[right_depth, columns]) = right.shape().split_last_chunk().expect("a matrix has two axes");
        ensure!(depth == right_depth, "the left matrix has {depth} columns, but the right one has {right_depth} rows");
        let mut product = broadcast_shapes(left_batch, right_batch)?;
        product.extend([rows, columns]);
        Ok(Self { left, right, product })
    }
}

fn transposes_result(call: &Call) -> bool {
    call.int_or(2, 0) != 0 && call.inputs[0].rank() > 1 && call.inputs[1].rank() > 1
}

impl Behaviour for Matmul {
    fn shapes(&self, call: &Call) -> Result<Specs> {
        let (x, y) = (call.inputs[0], call.inputs[1]);
        let mut shape = Plan::of(call)?.product;
        let rank = shape.len();
        if transposes_result(call) {
            shape.swap(rank - 2, rank - 1);
        } else if y.rank() == 1 {
            shape.truncate(rank - if x.rank() == 1 { 2 } else { 1 });
        } else if x.rank() == 1 {
            shape.remove(rank - 2);
        }
        let is_row_major = x.order() == Order::RowMajor && y.order() == Order::RowMajor;
        let order = if is_row_major { Order::RowMajor } else { Order::ColumnMajor };
        Spec { shape, dtype: x.dtype().result_with(y.dtype()), order }.alone()
    }

    fn run_on_cpu(&self, call: &Call) -> Result<()> {
        let (plan, z) = (Plan::of(call)?, call.outputs[0]);
        let (left, right) = (call.inputs[0].relaid(&plan.left), call.inputs[1].relaid(&plan.right));
        let multiply = |product: View| matmul(left, right, product, call.float_or(0, 1.0), call.float_or(1, 0.0));
        if transposes_result(call) {
            multiply(z.relaid(&swap_last_two(&z)?))
        } else if z.rank() == plan.product.len() {
            multiply(z)
        } else {
            // Putting a unit axis back never needs a copy.
            multiply(Reshaped::new(z, &plan.product)?.view())
        }
    }

    fn traits(&self, call: &Call) -> Traits {
        Traits { reads_outputs: call.float_or(1, 0.0) != 0.0, ..Traits::default() }
    }
}
