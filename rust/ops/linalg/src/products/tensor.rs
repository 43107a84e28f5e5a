use nd4rs_core::{Access, Dims, Layout, Result, Strided, View, Write, ensure, invalid};
use nd4rs_dispatch::Context;
use nd4rs_op::{Call, Plan, Reshaped, Spec, resolve_axis};

use super::{gradient_specs, spread};

/// A sum over pairs of axes, as a matrix product.
struct Contraction {
    /// The first input's axes with the summed ones last, and the second's with the summed ones
    /// first.
    orders: [Dims; 2],
    /// The shapes of the matrices that the inputs make in those orders.
    matrices: [[usize; 2]; 2],
    result: Dims,
    transposes_result: bool,
}

/// Takes one input's axes off the front of `arguments`. Returns them, and the input's other axes.
fn take_axes(arguments: &mut &[i64], input: View, is_transposed: bool) -> Result<(Dims, Dims)> {
    let split =
        |(&count, rest): (&i64, _)| <[i64]>::split_at_checked(rest, usize::try_from(count).ok()?);
    let listed = arguments.split_first().and_then(split);
    let (axes, rest) =
        listed.ok_or_else(|| invalid!("each input needs a count of axes, and then those axes"))?;
    *arguments = rest;
    let summed: Dims =
        axes.iter().map(|&axis| resolve_axis(axis, input.rank())).collect::<Result<_>>()?;
    let kept: Dims = (0..input.rank()).filter(|axis| !summed.contains(axis)).collect();
    ensure!(summed.len() + kept.len() == input.rank(), "axes {axes:?} name one twice");
    let stored = |axis: usize| if is_transposed { input.rank() - 1 - axis } else { axis };
    Ok((summed.into_iter().map(stored).collect(), kept.into_iter().map(stored).collect()))
}

impl Contraction {
    fn of(call: Call) -> Result<Self> {
        let ([a, b], mut arguments) = (call.first_inputs()?, call.ints);
        let (a_summed, a_kept) = take_axes(&mut arguments, a, call.flag_or(0, false))?;
        let (b_summed, b_kept) = take_axes(&mut arguments, b, call.flag_or(1, false))?;
        let [rows, depth, b_depth, columns] =
            [(a, &a_kept), (a, &a_summed), (b, &b_summed), (b, &b_kept)].map(|(input, axes)| {
                axes.iter().map(|&axis| input.shape()[axis]).collect::<Dims>()
            });
        ensure!(depth == b_depth, "the axes to sum over have sizes {depth:?} and {b_depth:?}");
        let [m, k, n] = [&rows, &depth, &columns].map(|sides| sides.iter().product());
        let (sides, transposes_result) = (rows.into_iter().chain(columns), call.flag_or(2, false));
        Ok(Self {
            orders: [
                a_kept.into_iter().chain(a_summed).collect(),
                b_summed.into_iter().chain(b_kept).collect(),
            ],
            matrices: [[m, k], [k, n]],
            result: if transposes_result { sides.rev().collect() } else { sides.collect() },
            transposes_result,
        })
    }

    /// The layout in which the result, or an array of its shape, has the first input's axes first.
    fn untransposed(&self, result: &Layout) -> Result<Layout> {
        if self.transposes_result {
            result.select((0..result.rank()).rev())
        } else {
            Ok(result.clone())
        }
    }

    /// Lends the first input or the second, or an array of the same shape, as its matrix.
    fn with_matrix<A: Access>(
        &self,
        cx: &Context,
        which: usize,
        array: Strided<A>,
        action: impl FnOnce(&Reshaped<A>) -> Result<()>,
    ) -> Result<()> {
        let permuted = array.select(self.orders[which].iter().copied())?;
        action(&Reshaped::new(cx, array.relaid(&permuted), &self.matrices[which])?)
    }

    fn product_shape(&self) -> [usize; 2] {
        [self.matrices[0][0], self.matrices[1][1]]
    }
}

fn multiply(cx: &Context, left: View, right: View, product: &Reshaped<Write>) -> Result<()> {
    cx.matmul(left, right, product.output(), 1.0, 0.0)?;
    product.write_back(cx)
}

/// NumPy's `tensordot`. The integer arguments are a count and that many axes, for each input in
/// turn. The flags reverse all the axes of the first input, of the second, and of the result.
pub fn tensordot(call: Call) -> Result<Plan> {
    let [a, b] = call.first_inputs()?;
    let contraction = Contraction::of(call)?;
    let spec = Spec::new(a.dtype().result_with(b.dtype()), &contraction.result);
    Plan::one(spec, move |cx, output| {
        let layout = contraction.untransposed(&output)?;
        let product = Reshaped::new(cx, output.relaid(&layout), &contraction.product_shape())?;
        contraction.with_matrix(cx, 0, a, |left| {
            contraction
                .with_matrix(cx, 1, b, |right| multiply(cx, left.view(), right.view(), &product))
        })
    })
}

/// Inputs: those of [`tensordot`], and the gradient of its result.
pub fn tensordot_gradient(call: Call) -> Result<Plan> {
    let specs = gradient_specs(call)?;
    let contraction = Contraction::of(call)?;
    let gradient = call.inputs[2];
    let layout = contraction.untransposed(&spread(gradient, &contraction.result)?)?;
    Plan::many(specs, move |cx, outputs| {
        let gradient = Reshaped::new(cx, gradient.relaid(&layout), &contraction.product_shape())?;
        for (own, other) in [(0, 1), (1, 0)] {
            contraction.with_matrix(cx, other, call.inputs[other], |factor| {
                let transposed = factor.view().select([1, 0])?;
                let mut factors = [factor.view().relaid(&transposed); 2];
                factors[own] = gradient.view();
                contraction.with_matrix(cx, own, outputs[own], |target| {
                    multiply(cx, factors[0], factors[1], target)
                })
            })?;
        }
        Ok(())
    })
}
