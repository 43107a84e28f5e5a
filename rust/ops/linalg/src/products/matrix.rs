//! The matrix product and its gradient.

use nd4rs_core::{
    Access, Dims, Layout, Order, Output, Result, Strided, View, broadcast_shapes, ensure,
};
use nd4rs_dispatch::Context;
use nd4rs_op::{Behaviour, Call, Plan, Reshaped, Spec, Traits};

use super::{gradient_specs, spread};
use crate::matrices::transposed_if;

/// Integer arguments: whether to transpose the first input, the second, and the result. Floats:
/// alpha and beta. A vector is a row on the left and a column on the right, and its axis is left
/// out of the result.
pub struct Matmul;

struct Factors {
    /// The inputs as matrices, or batches of them, after any transposition.
    left: Layout,
    right: Layout,
    /// The shape of their product.
    product: Dims,
    transposes_result: bool,
}

/// `vector_axis` is where a vector's one axis goes.
fn as_matrix<A: Access>(
    array: Strided<A>,
    is_transposed: bool,
    vector_axis: usize,
) -> Result<Layout> {
    ensure!(array.rank() > 0, "a scalar is not a matrix");
    if array.rank() > 1 {
        return if is_transposed { transposed_if(true, array) } else { Ok(array.layout().clone()) };
    }
    let (mut shape, mut strides) = ([1, 1], [1, 1]);
    shape[vector_axis] = array.len();
    strides[vector_axis] = array.strides()[0];
    Layout::new(&shape, &strides)
}

/// The layouts of the two inputs as matrices, or of arrays of their shapes.
fn as_matrices<A: Access>(call: Call, x: Strided<A>, y: Strided<A>) -> Result<(Layout, Layout)> {
    let left = as_matrix(x, call.int_or(0, 0) != 0, 1)?;
    let right = as_matrix(y, call.int_or(1, 0) != 0, 0)?;
    Ok((left, right))
}

impl Factors {
    fn of(call: Call, x: View, y: View) -> Result<Self> {
        let (left, right) = as_matrices(call, x, y)?;
        let (left_batch, &[rows, depth]) =
            left.shape().split_last_chunk().expect("a matrix has two axes");
        let (right_batch, &[right_depth, columns]) =
            right.shape().split_last_chunk().expect("a matrix has two axes");
        ensure!(
            depth == right_depth,
            "the left matrix has {depth} columns, but the right one has {right_depth} rows"
        );
        let mut product = broadcast_shapes(left_batch, right_batch)?;
        product.extend([rows, columns]);
        let transposes_result = call.int_or(2, 0) != 0 && x.rank() > 1 && y.rank() > 1;
        Ok(Self { left, right, product, transposes_result })
    }

    /// The product's shape after any transposition, and without the axes that vectors lack.
    fn result_shape(&self, x: View, y: View) -> Dims {
        let mut shape = self.product.clone();
        let rank = shape.len();
        if self.transposes_result {
            shape.swap(rank - 2, rank - 1);
        } else if y.rank() == 1 {
            shape.truncate(rank - if x.rank() == 1 { 2 } else { 1 });
        } else if x.rank() == 1 {
            shape.remove(rank - 2);
        }
        shape
    }
}

impl Behaviour for Matmul {
    fn plan<'a>(&'a self, call: Call<'a>) -> Result<Plan<'a>> {
        let [x, y] = call.first_inputs()?;
        let factors = Factors::of(call, x, y)?;
        let is_row_major = x.order() == Order::RowMajor && y.order() == Order::RowMajor;
        let spec = Spec {
            shape: factors.result_shape(x, y),
            dtype: x.dtype().result_with(y.dtype()),
            order: if is_row_major { Order::RowMajor } else { Order::ColumnMajor },
        };
        let (alpha, beta) = (call.float_or(0, 1.0), call.float_or(1, 0.0));
        Plan::one(spec, move |cx, z| {
            let (left, right) = (x.relaid(&factors.left), y.relaid(&factors.right));
            let multiply = |product: Output| cx.matmul(left, right, product, alpha, beta);
            if factors.transposes_result {
                multiply(z.relaid(&transposed_if(true, z)?))
            } else if z.rank() == factors.product.len() {
                multiply(z)
            } else {
                // Putting a unit axis back never needs a copy.
                multiply(Reshaped::new(cx, z, &factors.product)?.output())
            }
        })
    }

    fn run_if_plain(&self, call: &Call) -> Option<Result<()>> {
        let ([x, y], [z]) = (call.inputs, call.outputs) else { return None };
        let (&[rows, depth], &[right_depth, columns]) = (x.shape(), y.shape()) else {
            return None;
        };
        let is_plain = depth == right_depth
            && z.shape() == [rows, columns]
            && call.ints.iter().all(|&transposes| transposes == 0);
        is_plain.then(|| call.cx.matmul(*x, *y, *z, call.float_or(0, 1.0), call.float_or(1, 0.0)))
    }

    fn traits(&self, call: &Call) -> Traits {
        Traits { reads_outputs: call.float_or(1, 0.0) != 0.0, ..Traits::default() }
    }
}

/// Inputs: [`Matmul`]'s, and the gradient of its result. The arguments are its too, but beta has no
/// part in this.
pub fn matmul_gradient(call: Call) -> Result<Plan> {
    let specs = gradient_specs(call)?;
    let [x, y, gradient] = call.first_inputs()?;
    let factors = Factors::of(call, x, y)?;
    let mut layout = spread(gradient, &factors.result_shape(x, y))?;
    if factors.transposes_result {
        layout = transposed_if(true, gradient.relaid(&layout))?;
    }
    let x_transposed = transposed_if(true, x.relaid(&factors.left))?;
    let y_transposed = transposed_if(true, y.relaid(&factors.right))?;
    let alpha = call.float_or(0, 1.0);
    Plan::many(specs, move |cx, outputs| {
        let gradient = Reshaped::new(cx, gradient.relaid(&layout), &factors.product)?;
        let (dx, dy) = (outputs[0], outputs[1]);
        let (dx_matrix, dy_matrix) = as_matrices(call, dx, dy)?;
        sum_products(cx, gradient.view(), y.relaid(&y_transposed), dx.relaid(&dx_matrix), alpha)?;
        sum_products(cx, x.relaid(&x_transposed), gradient.view(), dy.relaid(&dy_matrix), alpha)
    })
}

/// c = alpha·a·b, summed over the batch axes along which `c` broadcasts. Those axes join the inner
/// dimension, so that weights shared by a batch get their gradient from one large product.
fn sum_products(cx: &Context, a: View, b: View, c: Output, alpha: f64) -> Result<()> {
    if a.rank() == 2 && b.rank() == 2 {
        return cx.matmul(a, b, c, alpha, 0.0);
    }
    let rank = a.rank().max(b.rank());
    let padded = |view: View| {
        let shape: Dims = std::iter::repeat_n(1, rank - view.rank())
            .chain(view.shape().iter().copied())
            .collect();
        view.reshaped(&shape).expect("axes of size one need no strides")
    };
    let (a_all, b_all, c_all) = (padded(a), padded(b), padded(c.view()));
    let (row, column) = (rank - 2, rank - 1);
    let (summed, kept): (Dims, Dims) = (0..row).partition(|&axis| c_all.shape()[axis] == 1);
    let a_order = a_all.select([&kept[..], &[row], &summed, &[column]].concat())?;
    let b_order = b_all.select([&kept[..], &summed, &[row, column]].concat())?;
    let depth = a_order.shape()[kept.len() + 1..].iter().product();
    let left_shape = [&a_order.shape()[..=kept.len()], &[depth]].concat();
    let right_shape = [&b_order.shape()[..kept.len()], &[depth, c_all.shape()[column]]].concat();
    let left = Reshaped::new(cx, a.relaid(&a_order), &left_shape)?;
    let right = Reshaped::new(cx, b.relaid(&b_order), &right_shape)?;
    let c_order = c_all.select(kept.into_iter().chain([row, column]))?;
    cx.matmul(left.view(), right.view(), c.relaid(&c_order), alpha, 0.0)
}
