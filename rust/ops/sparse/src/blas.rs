//! Arithmetic. A dense array that an op changes is its output, and not an input.

use nd4rs_core::{DType, Dims, Layout, Result, View, ensure, invalid};
use nd4rs_op::{Call, Op, Plan, Reshaped, Spec, mark_axes};
use nd4rs_sparse::{level1, product};

use crate::{SparseOp, array, entries, like_array, making};

pub static OPS: &[Op] = &[
    Op::internal("sparse_axpy", &SparseOp(axpy)),
    Op::internal("sparse_dot", &SparseOp(dot)),
    Op::internal("sparse_rot", &SparseOp(rot)),
    Op::internal("sparse_gather", &SparseOp(gather)),
    Op::internal("sparse_scatter", &SparseOp(scatter)),
    Op::internal("sparse_times_dense", &SparseOp(times_dense)),
    Op::internal("sparse_sum", &SparseOp(sum)),
    Op::internal("sparse_gemm", &SparseOp(gemm)),
];

fn axpy(call: Call) -> Result<Plan> {
    let x = array(call)?;
    let alpha = call.float_or(0, 1.0);
    Plan::one(like_array(&x), move |cx, y| cx.sparse_axpy(alpha, &*entries(cx, &x)?, y))
}

fn dot(call: Call) -> Result<Plan> {
    let (x, [y]) = (array(call)?, call.first_inputs()?);
    Plan::one(Spec::new(DType::F64, &[]), move |cx, output| {
        let sum = cx.sparse_dot(&*entries(cx, &x)?, y)?;
        cx.copy(View::scalar(&sum), output)
    })
}

fn rot(call: Call) -> Result<Plan> {
    let (x, [c, s]) = (array(call)?, call.first_floats()?);
    Plan::one(like_array(&x), move |cx, y| {
        x.change_values(cx.on_host(&[], &[y])?, |x| level1::rot(x, y, c, s))
    })
}

fn gather(call: Call) -> Result<Plan> {
    let (x, [y]) = (array(call)?, call.first_inputs()?);
    Plan::many([], move |cx, _| x.change_values(cx.on_host(&[y], &[])?, |x| level1::gather(y, x)))
}

fn scatter(call: Call) -> Result<Plan> {
    let x = array(call)?;
    Plan::one(like_array(&x), move |cx, y| {
        let host = cx.on_host(&[], &[y])?;
        level1::scatter(&*x.entries(host)?, y)
    })
}

fn times_dense(call: Call) -> Result<Plan> {
    let (x, [y]) = (array(call)?, call.first_inputs()?);
    making(move |cx| {
        let host = cx.on_host(&[y], &[])?;
        level1::times_dense(&*x.entries(host)?, y)
    })
}

/// The axes follow the handle.
fn sum(call: Call) -> Result<Plan> {
    let x = array(call)?;
    let is_summed = mark_axes(&call.ints[1..], x.shape().len())?;
    let spec = Spec::new(x.dtype(), &level1::summed_shape(x.shape(), &is_summed));
    Plan::one(spec, move |cx, output| {
        let x = entries(cx, &x)?;
        cx.sparse_export(output, |host, sums| level1::sum(host, &x, &is_summed, sums))
    })
}

/// Floats: alpha and beta. Flags: whether to transpose the sparse operand, and whether to take any
/// dense vector as a column. As in `matmul`, the result lacks the axis that an operand of rank 1
/// lacks.
fn gemm(call: Call) -> Result<Plan> {
    let (a, [b]) = (array(call)?, call.first_inputs()?);
    let is_transposed = call.flag_or(0, false);
    let [rows, depth] = product::sides(a.shape(), is_transposed)?;
    let is_vector = b.rank() == 1 || call.flag_or(1, false);
    let right = if is_vector { as_column(b)? } else { b.layout().clone() };
    ensure!(
        right.rank() == 2 && right.shape()[0] == depth,
        "a sparse {rows} x {depth} matrix cannot multiply the dense {b:?}"
    );
    let product = [rows, right.shape()[1]];
    let kept = [a.shape().len() == 2 || is_transposed, !is_vector];
    let shape: Dims = product
        .into_iter()
        .zip(kept)
        .filter_map(|(side, is_kept)| is_kept.then_some(side))
        .collect();
    let scales = [call.float_or(0, 1.0), call.float_or(1, 0.0)];
    Plan::one(Spec::new(a.dtype(), &shape), move |cx, output| {
        // Putting a unit axis back never needs a copy.
        let c = Reshaped::new(cx, output, &product)?;
        cx.sparse_gemm(&*entries(cx, &a)?, is_transposed, scales, b.relaid(&right), c.output())
    })
}

fn as_column(vector: View) -> Result<Layout> {
    let column =
        vector.reshaped(&[vector.len(), 1]).filter(|_| vector.shape().contains(&vector.len()));
    column.ok_or_else(|| invalid!("the dense {vector:?} is not a vector"))
}
