use nd4rs_core::{Dims, Layout, Result, View, ensure, invalid};
use nd4rs_cpu::matmul::matmul;
use nd4rs_op::{Behaviour, Call, Reshaped, Spec, Specs, resolve_axis};

use super::{gradient_specs, spread};

/// NumPy's `tensordot`. The integer arguments are a count and that many axes, for each input in turn. The flags
/// reverse all the axes of the first input, of the second, and of the result.
pub struct TensorProduct;

/// Inputs: [`TensorProduct`]'s, and the gradient of its result.
pub struct TensorProductGradient;

struct Plan {
    /// The first input's axes with the summed ones last, and the second's with the summed ones first.
    orders: [Dims; 2],
    /// The shapes of the matrices that the inputs make in those orders.
    matrices: [[usize; 2]; 2],
    result: Dims,
    transposes_result: bool,
}

/// Takes one input's axes off the front of `arguments`. Returns them, and the input's other axes.
fn take_axes(arguments: &mut &[i64], input: View, is_transposed: bool) -> Result<(Dims, Dims)> {
    let split = |(&count, rest): (&i64, _)| <[i64]>::split_at_checked(rest, usize::try_from(count).ok()?);
    let listed = arguments.split_first().and_then(split);
    let (axes, rest) = listed.ok_or_else(|| invalid!("each input needs a count of axes, and then those axes"))?;
    *arguments = rest;
    let summed: Dims = axes.iter().map(|&axis| resolve_axis(axis, input.rank())).collect::<Result<_>>()?;
    let kept: Dims = (0..input.rank()).filter(|axis| !summed.contains(axis)).collect();
    ensure!(summed.len() + kept.len() == input.rank(), "axes {axes:?} name one twice");
    let stored = |axis: usize| if is_transposed { input.rank() - 1 - axis } else { axis };
    Ok((summed.into_iter().map(stored).collect(), kept.into_iter().map(stored).collect()))
}

impl Plan {
    fn of(call: &Call) -> Result<Self> {
        let ([a, b], mut arguments) = (call.first_inputs()?, call.ints);
        let (a_summed, a_kept) = take_axes(&mut arguments, a, call.flag_or(0, false))?;
        let (b_summed, b_kept) = take_axes(&mut arguments, b, call.flag_or(1, false))?;
        let [rows, depth, b_depth, columns] = [(a, &a_kept), (a, &a_summed), (b, &b_summed), (b, &b_kept)]
            .map(|(input, axes)| axes.iter().map(|&axis| input.shape()[axis]).collect::<Dims>());
        ensure!(depth == b_depth, "the axes to sum over have sizes {depth:?} and {b_depth:?}");
        let [m, k, n] = [&rows, &depth, &columns].map(|sides| sides.iter().product());
        let (sides, transposes_result) = (rows.into_iter().chain(columns), call.flag_or(2, false));
        Ok(Self {
            orders: [a_kept.into_iter().chain(a_summed).collect(), b_summed.into_iter().chain(b_kept).collect()],
            matrices: [[m, k], [k, n]],
            result: if transposes_result { sides.rev().collect() } else { sides.collect() },
            transposes_result,
        })
    }

    /// The layout in which the result, or an array of its shape, has the first input's axes first.
    fn untransposed(&self, result: &Layout) -> Result<Layout> {
        if self.transposes_result { result.select((0..result.rank()).rev()) } else { Ok(result.clone()) }
    }

    /// Lends the first input or the second, or an array of the same shape, as its matrix.
    fn with_matrix(&self, which: usize, array: View, action: impl FnOnce(&Reshaped) -> Result<()>) -> Result<()> {
        let permuted = array.select(self.orders[which].iter().copied())?;
        action(&Reshaped::new(array.relaid(&permuted), &self.matrices[which])?)
    }

    fn as_product<'a>(&self, result: View<'a>) -> Result<Reshaped<'a>> {
        Reshaped::new(result, &[self.matrices[0][0], self.matrices[1][1]])
    }
}

fn multiply(left: View, right: View, product: &Reshaped) -> Result<()> {
    matmul(left, right, product.view(), 1.0, 0.0)?;
    product.write_back();
    Ok(())
}

impl Behaviour for TensorProduct {
    fn shapes(&self, call: &Call) -> Result<Specs> {
        Spec::new(call.inputs[0].dtype().result_with(call.inputs[1].dtype()), &Plan::of(call)?.result).alone()
    }

    fn run_kernels(&self, call: &Call) -> Result<()> {
        let plan = Plan::of(call)?;
        let layout = plan.untransposed(call.outputs[0].layout())?;
        let product = plan.as_product(call.outputs[0].relaid(&layout))?;
        plan.with_matrix(0, call.inputs[0], |left| {
            plan.with_matrix(1, call.inputs[1], |right| multiply(left.view(), right.view(), &product))
        })
    }
}

impl Behaviour for TensorProductGradient {
    fn shapes(&self, call: &Call) -> Result<Specs> {
        gradient_specs(&TensorProduct, call)
    }

    fn run_kernels(&self, call: &Call) -> Result<()> {
        let plan = Plan::of(call)?;
        let layout = plan.untransposed(&spread(call.inputs[2], &plan.result)?)?;
        let gradient = plan.as_product(call.inputs[2].relaid(&layout))?;
        for (own, other) in [(0, 1), (1, 0)] {
            plan.with_matrix(other, call.inputs[other], |factor| {
                let transposed = factor.view().select([1, 0])?;
                let mut factors = [factor.view().relaid(&transposed); 2];
                factors[own] = gradient.view();
                plan.with_matrix(own, call.outputs[own], |target| multiply(factors[0], factors[1], target))
            })?;
        }
        Ok(())
    }
}
