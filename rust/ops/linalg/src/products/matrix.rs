//! The matrix product and its gradient.

use nd4rs_core::{Dims, Layout, Order, Result, View, broadcast_shapes, ensure};
use nd4rs_cpu::matmul::matmul;
use nd4rs_op::{Behaviour, Call, Reshaped, Spec, Specs, Traits};

use super::{gradient_specs, spread};
use crate::matrices::transposed_if;

/// Integer arguments: whether to transpose the first input, the second, and the result. Floats: alpha and beta.
/// A vector is a row on the left and a column on the right, and its axis is left out of the result.
pub struct Matmul;

/// Inputs: [`Matmul`]'s, and the gradient of its result. The arguments are its too, but beta has no part in this.
pub struct MatmulGradient;

struct Plan {
    /// The inputs as matrices, or batches of them, after any transposition.
    left: Layout,
    right: Layout,
    /// The shape of their product.
    product: Dims,
}

/// `vector_axis` is where a vector's one axis goes.
fn as_matrix(view: View, is_transposed: bool, vector_axis: usize) -> Result<Layout> {
    ensure!(view.rank() > 0, "a scalar is not a matrix");
    if view.rank() > 1 {
        return if is_transposed { transposed_if(true, view) } else { Ok(view.layout().clone()) };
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

    fn run_kernels(&self, call: &Call) -> Result<()> {
        if self.fits_plainly(call) {
            return matmul(
                call.inputs[0],
                call.inputs[1],
                call.outputs[0],
                call.float_or(0, 1.0),
                call.float_or(1, 0.0),
            );
        }
        let (plan, z) = (Plan::of(call)?, call.outputs[0]);
        let (left, right) = (call.inputs[0].relaid(&plan.left), call.inputs[1].relaid(&plan.right));
        let multiply = |product: View| matmul(left, right, product, call.float_or(0, 1.0), call.float_or(1, 0.0));
        if transposes_result(call) {
            multiply(z.relaid(&transposed_if(true, z)?))
        } else if z.rank() == plan.product.len() {
            multiply(z)
        } else {
            // Putting a unit axis back never needs a copy.
            multiply(Reshaped::new(z, &plan.product)?.view())
        }
    }

    fn fits_plainly(&self, call: &Call) -> bool {
        let ([x, y], [z]) = (call.inputs, call.outputs) else { return false };
        let (&[rows, depth], &[right_depth, columns]) = (x.shape(), y.shape()) else { return false };
        depth == right_depth && z.shape() == [rows, columns] && call.ints.iter().all(|&transposes| transposes == 0)
    }

    fn traits(&self, call: &Call) -> Traits {
        Traits { reads_outputs: call.float_or(1, 0.0) != 0.0, ..Traits::default() }
    }
}

impl Behaviour for MatmulGradient {
    fn shapes(&self, call: &Call) -> Result<Specs> {
        gradient_specs(&Matmul, call)
    }

    fn run_kernels(&self, call: &Call) -> Result<()> {
        let (plan, [x, y, gradient]) = (Plan::of(call)?, call.first_inputs()?);
        let layout = spread(gradient, &Matmul.shapes(call)?[0].shape)?;
        let layout = if transposes_result(call) { transposed_if(true, gradient.relaid(&layout))? } else { layout };
        let gradient = Reshaped::new(gradient.relaid(&layout), &plan.product)?;
        let (dx, dy, alpha) = (call.outputs[0], call.outputs[1], call.float_or(0, 1.0));
        let (left_target, right_target) =
            (as_matrix(dx, call.int_or(0, 0) != 0, 1)?, as_matrix(dy, call.int_or(1, 0) != 0, 0)?);
        let (left, right) = (transposed_if(true, x.relaid(&plan.left))?, transposed_if(true, y.relaid(&plan.right))?);
        sum_products(gradient.view(), y.relaid(&right), dx.relaid(&left_target), alpha)?;
        sum_products(x.relaid(&left), gradient.view(), dy.relaid(&right_target), alpha)
    }
}

/// c = alpha·a·b, summed over the batch axes along which `c` broadcasts. Those axes join the inner dimension, so that
/// weights shared by a batch get their gradient from one large product.
fn sum_products(a: View, b: View, c: View, alpha: f64) -> Result<()> {
    if a.rank() == 2 && b.rank() == 2 {
        return matmul(a, b, c, alpha, 0.0);
    }
    let rank = a.rank().max(b.rank());
    let padded = |view: View| {
        let shape: Dims = std::iter::repeat_n(1, rank - view.rank()).chain(view.shape().iter().copied()).collect();
        view.reshaped(&shape).expect("axes of size one need no strides")
    };
    let (a_all, b_all, c_all) = (padded(a), padded(b), padded(c));
    let (row, column) = (rank - 2, rank - 1);
    let (summed, kept): (Dims, Dims) = (0..row).partition(|&axis| c_all.shape()[axis] == 1);
    let a_order = a_all.select([&kept[..], &[row], &summed, &[column]].concat())?;
    let b_order = b_all.select([&kept[..], &summed, &[row, column]].concat())?;
    let depth = a_order.shape()[kept.len() + 1..].iter().product();
    let left = Reshaped::new(a.relaid(&a_order), &[&a_order.shape()[..=kept.len()], &[depth]].concat())?;
    let right =
        Reshaped::new(b.relaid(&b_order), &[&b_order.shape()[..kept.len()], &[depth, c_all.shape()[column]]].concat())?;
    matmul(left.view(), right.view(), c.relaid(&c_all.select(kept.into_iter().chain([row, column]))?), alpha, 0.0)
}
