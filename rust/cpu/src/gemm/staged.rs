//! Brings a product's operands to the types that a kernel takes, a piece at a time, so that no
//! large operand is ever copied whole. The pieces depend on the shapes and types alone.

use std::ops::Range;

use nd4rs_core::{DType, Layout, Order, Output, Result, Tensor, View};
use nd4rs_host::Host;

/// The most elements of one operand that are converted at once. They stay in the last-level cache,
/// and a square of them is used often enough to hide its conversion.
const MOST_CONVERTED: usize = 1 << 20;

/// Is given `a`, `b`, a view of the output, and beta.
pub(super) type Kernel<'k> = &'k dyn Fn(&[View; 3], f64) -> Result<()>;

/// `types` are those in which `kernel` takes `a`, `b` and `c`.
pub(super) fn multiply(
    host: &Host,
    types: [DType; 3],
    factors: [View; 2],
    beta: f64,
    c: Output,
    kernel: Kernel,
) -> Result<()> {
    in_pieces(MOST_CONVERTED, host, types, factors, beta, c, kernel)
}

fn in_pieces(
    most: usize,
    host: &Host,
    types: [DType; 3],
    [a, b]: [View; 2],
    beta: f64,
    c: Output,
    kernel: Kernel,
) -> Result<()> {
    let given = [a, b, c.view()];
    let is_foreign = |i: usize| given[i].dtype() != types[i];
    // The result is cut first, so that it is small by the time that its depth is.
    let large = [2, 0, 1].into_iter().find(|&i| is_foreign(i) && given[i].len() > most);
    let cut = large.map(|operand| (operand, axis_to_halve(&given[operand])));
    if let Some((operand, axis)) = cut
        && let axes = shared_axes(operand, axis)
        && (axes[2].is_some() || !is_foreign(2))
    {
        let len = given[operand].shape()[given[operand].rank() - axis];
        let middle = if len < 128 { len / 2 } else { (len / 2).next_multiple_of(64) };
        for range in [0..middle, middle..len] {
            let piece = |i: usize| slice(&given[i], axes[i], range.clone());
            let [left, right, result] = [piece(0)?, piece(1)?, piece(2)?];
            let factors = [a.part(left.0, &left.1), b.part(right.0, &right.1)];
            let beta = if axes[2].is_none() && range.start > 0 { 1.0 } else { beta };
            in_pieces(most, host, types, factors, beta, c.part(result.0, &result.1), kernel)?;
        }
        return Ok(());
    }
    if is_foreign(2) {
        let result = host.scratch(types[2], c.shape(), inner_order(&c))?;
        if beta != 0.0 {
            host.copy(c.view(), result.output());
        }
        in_pieces(most, host, types, [a, b], beta, result.output(), kernel)?;
        host.copy(result.view(), c);
        return Ok(());
    }
    let converted = |i: usize| {
        is_foreign(i).then(|| host.duplicate(given[i], types[i], inner_order(&given[i])))
    };
    let copies = [converted(0).transpose()?, converted(1).transpose()?];
    let [a, b] = [0, 1].map(|i| copies[i].as_ref().map_or(given[i], Tensor::view));
    kernel(&[a, b, c.view()], beta)
}

/// The order that a piece lies in, though it is not dense.
fn inner_order(layout: &Layout) -> Order {
    match (layout.shape(), layout.strides()) {
        ([(2..), (2..)], [down, across]) if down.abs() < across.abs() => Order::ColumnMajor,
        ([(2..), (2..)], _) => Order::RowMajor,
        _ => layout.order(),
    }
}

/// Counts from the end, where the last axis is 1. A batch goes first, as cutting it costs nothing,
/// and then the longer side.
fn axis_to_halve(layout: &Layout) -> usize {
    let (batch, &[rows, columns]) =
        layout.shape().split_last_chunk().expect("a matrix has two axes");
    match batch.iter().position(|&size| size > 1) {
        Some(axis) => layout.rank() - axis,
        None if rows >= columns => 2,
        None => 1,
    }
}

/// The axis of each of `a`, `b` and `c` that runs along with this axis of one of them.
fn shared_axes(operand: usize, axis: usize) -> [Option<usize>; 3] {
    match (operand, axis) {
        (_, 3..) => [Some(axis); 3],
        (0, 1) | (1, 2) => [Some(1), Some(2), None],
        (_, 2) => [Some(2), None, Some(2)],
        _ => [None, Some(1), Some(1)],
    }
}

/// The offset and layout of a range along an axis. What is broadcast along it stays whole.
fn slice(layout: &Layout, axis: Option<usize>, range: Range<usize>) -> Result<(isize, Layout)> {
    match axis.and_then(|axis| layout.rank().checked_sub(axis)) {
        Some(axis) if layout.shape()[axis] > 1 => Ok((
            range.start as isize * layout.strides()[axis],
            layout.shortened(axis, range.len())?,
        )),
        _ => Ok((0, layout.clone())),
    }
}

#[cfg(test)]
mod tests {
    use nd4rs_spec::Gemm;
    use nd4rs_testing::{Sample, indices, rounds};

    use super::*;

    #[test]
    fn pieces_are_small_and_add_up_to_the_product() {
        const MOST: usize = 6;
        let (host, mut random) = (&Host::with_threads(1), fastrand::Rng::with_seed(12));
        for _ in 0..rounds(60) {
            let [m, n, k, count] = [6, 6, 9, 4].map(|end| random.usize(1..end));
            let shapes = [&[count, 1, m, k][..], &[2, k, n], &[count, 2, m, n]];
            let [a, b, c] = shapes.map(|shape| {
                let dtype = random.choice([DType::F32, DType::F16, DType::I16]).unwrap();
                Sample::new(&mut random, dtype, shape, -3..4)
            });
            let (given, beta) = ([a.view(), b.view(), c.view()], f64::from(random.u8(0..3)));
            let term = |i: &[usize], j| a.at(&[i[0], 0, i[2], j]) * b.at(&[i[1], j, i[3]]);
            let expected: Vec<f64> = indices(shapes[2])
                .iter()
                .map(|i| (0..k).map(|j| term(i, j)).sum::<f64>() + beta * c.at(i))
                .collect();
            let kernel: Kernel = &|views, beta| {
                for (piece, whole) in views.iter().zip(given) {
                    assert!(whole.dtype() == DType::F32 || piece.len() <= MOST);
                }
                let (batch, sides) = Gemm::new(views[0], views[1]).sides(views[2].layout());
                super::super::multiply_batch::<f32>(host, views, batch, sides, 1.0, beta)
            };
            let factors = [a.view(), b.view()];
            in_pieces(MOST, host, [DType::F32; 3], factors, beta, c.output(), kernel).unwrap();
            assert_eq!(c.values(), expected);
            c.assert_gaps_untouched();
        }
    }
}
