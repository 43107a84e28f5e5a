//! The custom dropout and its gradients. The mask follows from the integer argument alone, which is how a gradient
//! finds the forward pass's.

use nd4rs_core::{Dims, Generator, Result, broadcasts_to, ensure};
use nd4rs_cpu::random::{Mask, apply_mask};
use nd4rs_op::{Call, Spec, Specs};

use super::{RandomOp, checks};

const ROOT: u64 = 3019;

/// The inputs are x, the gradient unless it is the forward pass, and perhaps the shape of the mask.
#[derive(PartialEq)]
pub enum Dropout {
    Forward,
    Gradient,
    /// Its second floating-point argument is the forward pass's scale.
    AlphaGradient,
}

impl Dropout {
    /// The input that is masked.
    fn masked(&self) -> usize {
        usize::from(*self != Self::Forward)
    }

    fn noise_shape(&self, call: &Call) -> Result<Dims> {
        let shape = call.inputs[0].shape();
        let Some(&sides) = call.inputs.get(self.masked() + 1) else {
            return Ok(Dims::from_slice(shape));
        };
        let noise = checks::listed_shape(sides, &[])?;
        ensure!(broadcasts_to(&noise, shape), "the noise shape {noise:?} does not broadcast to the input's");
        Ok(noise)
    }
}

impl RandomOp for Dropout {
    fn shapes(&self, call: &Call) -> Result<Specs> {
        let (x, keep) = (call.inputs[0], call.floats[0]);
        ensure!(x.dtype().is_float(), "the input must have a floating-point type");
        ensure!(keep > 0.0 && keep <= 1.0, "the probability must be above 0 and at most 1, but is {keep:?}");
        ensure!(call.inputs[self.masked()].shape() == x.shape(), "the gradient and the input differ in shape");
        self.noise_shape(call)?;
        Spec::like(x).alone()
    }

    fn draw(&self, call: &Call, generator: Generator) -> Result<()> {
        let keep = call.floats[0];
        let (factor, divisor) = if *self == Self::AlphaGradient { (call.floats[1], 1.0) } else { (1.0, keep) };
        let (dtype, values, noise) = (call.inputs[0].dtype(), call.inputs[self.masked()], self.noise_shape(call)?);
        apply_mask(Mask { keep, factor, divisor }, generator, dtype, &noise, values, call.outputs[0])
    }

    fn own_generator(&self, call: &Call) -> Option<Generator> {
        let (generator, seed) = (call.generator.get(), call.ints[0]);
        // As a node, only the low bits of a seed would reach nd4j-native's hash.
        let fits_node = generator.is_philox() || seed == 0 || generator.seeded(seed).is_ordinary();
        Some(if fits_node { generator.with_states(ROOT, seed as u64) } else { generator.seeded(seed) })
    }
}
