//! Kernels that are a sequence of simpler ones. They are written against [`Primitives`], so that a
//! device which has those, but no kernel of its own for the whole, can be given the same sequence.

use nd4rs_core::{DType, Order, Output, Result, Tensor, View};
use nd4rs_host::Host;
use nd4rs_spec::{Epilogue, Gemm, Map, Window};

use crate::conv::im2col;

pub trait Primitives {
    fn scratch(&self, dtype: DType, shape: &[usize], order: Order) -> Result<Tensor>;
    fn copy(&self, source: View, target: Output) -> Result<()>;
    fn map(&self, map: Map, inputs: &[View], output: Output) -> Result<()>;
    fn gemm(&self, gemm: &Gemm, c: Output) -> Result<()>;
    fn im2col(&self, image: View, window: Window, patches: Output) -> Result<()>;
    fn col2im(&self, patches: View, window: Window, image: Output) -> Result<()>;

    /// Takes all of an epilogue's steps in one pass, if the device can. Returns whether it could.
    fn epilogue(&self, _: &Epilogue, _product: View, _: Output) -> Result<bool> {
        Ok(false)
    }

    /// How many elements of patches a convolution should make at once. A CPU's cache holds these.
    fn patches_at_once(&self) -> usize {
        256 << 10
    }
}

impl Primitives for Host {
    fn scratch(&self, dtype: DType, shape: &[usize], order: Order) -> Result<Tensor> {
        Host::scratch(self, dtype, shape, order)
    }

    fn copy(&self, source: View, target: Output) -> Result<()> {
        Host::copy(self, source, target);
        Ok(())
    }

    fn map(&self, map: Map, inputs: &[View], output: Output) -> Result<()> {
        crate::map::map(self, map, inputs, &[output]);
        Ok(())
    }

    fn gemm(&self, gemm: &Gemm, c: Output) -> Result<()> {
        crate::gemm::gemm(self, gemm, c)
    }

    fn im2col(&self, image: View, window: Window, patches: Output) -> Result<()> {
        im2col::im2col(self, image, window, 0.0, patches)
    }

    fn col2im(&self, patches: View, window: Window, image: Output) -> Result<()> {
        im2col::col2im(self, patches, window, image)
    }
}

/// The bare product, and then a pass for each step of its epilogue.
pub fn gemm_then_epilogue(device: &dyn Primitives, gemm: &Gemm, c: Output) -> Result<()> {
    with_epilogue(device, gemm.epilogue, gemm.computed(), c, &|product| {
        if gemm.beta != 0.0 {
            device.copy(c.view(), product)?;
        }
        device.gemm(&Gemm { epilogue: Epilogue::NONE, ..*gemm }, product)
    })
}

/// `multiply` writes a product that was summed in `computed`.
pub fn with_epilogue(
    device: &dyn Primitives,
    epilogue: &Epilogue,
    computed: DType,
    output: Output,
    multiply: &dyn Fn(Output) -> Result<()>,
) -> Result<()> {
    if epilogue.is_empty() {
        return multiply(output);
    }
    assert!(!epilogue.operands().any(|it| it.overlaps(&output)), "an epilogue reads its result");
    let working = epilogue.working_type(computed);
    let is_apart = output.dtype() != working;
    let scratch =
        is_apart.then(|| device.scratch(working, output.shape(), output.order())).transpose()?;
    let result = scratch.as_ref().map_or(output, Tensor::output);
    multiply(result)?;
    if device.epilogue(epilogue, result.view(), output)? {
        return Ok(());
    }
    for step in epilogue.steps() {
        let map = Map::new(step.formula, working, step.params);
        match step.operand {
            Some(operand) => device.map(map, &[result.view(), operand], result)?,
            None => device.map(map, &[result.view()], result)?,
        }
    }
    device.copy(result.view(), output)
}

#[cfg(test)]
mod tests {
    use nd4rs_spec::formulas::arithmetic::CLIP;
    use nd4rs_spec::leading_params;
    use nd4rs_testing::{Sample, indices, rounds};

    use super::*;

    #[test]
    fn any_epilogue_follows_a_product_of_any_types() {
        let mut random = fastrand::Rng::with_seed(11);
        let types = [DType::F32, DType::F64, DType::F16, DType::I8, DType::I32];
        let limits = leading_params(&[-20.0, 90.0]);
        for _ in 0..rounds(200) {
            let [m, n, k] = [(); 3].map(|()| random.usize(1..7));
            let shapes = [&[m, k][..], &[k, n], &[m, n], &[m, 1], &[n], &[m, n]];
            let [a, b, c, scale, bias, residual] = shapes.map(|shape| {
                let dtype = random.choice(types).unwrap();
                Sample::new(&mut random, dtype, shape, -2..3)
            });
            let [scale, bias, residual] =
                [&scale, &bias, &residual].map(|it| random.bool().then_some(it));
            let (beta, is_clipped) = (f64::from(random.u8(0..2)), random.bool());
            let expected_at = |i: &Vec<usize>| {
                let dot: f64 = (0..k).map(|j| a.at(&[i[0], j]) * b.at(&[j, i[1]])).sum();
                let at = |array: Option<&Sample>, absent| array.map_or(absent, |array| array.at(i));
                let value =
                    at(scale, 1.0) * (dot + beta * c.at(i)) + at(bias, 0.0) + at(residual, 0.0);
                if is_clipped { value.clamp(limits[0], limits[1]) } else { value }
            };
            let expected: Vec<f64> = indices(&[m, n]).iter().map(expected_at).collect();
            let epilogue = &Epilogue {
                scale: scale.map(Sample::view),
                bias: bias.map(Sample::view),
                residual: residual.map(Sample::view),
                activation: is_clipped.then_some((&CLIP, &limits)),
            };
            let gemm = Gemm { beta, epilogue, ..Gemm::new(a.view(), b.view()) };
            crate::gemm::gemm(&Host::default(), &gemm, c.output()).unwrap();
            assert_eq!(c.values(), expected, "{:?} by {:?}", a.view(), b.view());
            c.assert_gaps_untouched();
        }
    }

    #[test]
    fn a_narrow_result_is_rounded_only_after_the_last_step() {
        let random = &mut fastrand::Rng::with_seed(12);
        let a = Sample::new(random, DType::F16, &[1, 1], 300..301);
        let bias = Sample::new(random, DType::F16, &[1], -60_000..-59_999);
        let c = Sample::new(random, DType::F16, &[1, 1], 0..1);
        let epilogue = &Epilogue { bias: Some(bias.view()), ..Epilogue::default() };
        let gemm = Gemm { epilogue, ..Gemm::new(a.view(), a.view()) };
        crate::gemm::gemm(&Host::default(), &gemm, c.output()).unwrap();
        assert_eq!(c.values(), [30_000.0]);
    }
}
