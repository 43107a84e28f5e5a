//! The custom dropout and its gradients. The mask follows from the integer argument alone, which is
//! how a gradient finds the forward pass's.
//!
//! The inputs are x, the gradient unless it is the forward pass, and perhaps the shape of the mask.
//! The first floating-point argument is the probability of keeping an element.

use nd4rs_core::{Dims, Generator, Result, broadcasts_to, ensure};
use nd4rs_op::{Call, Plan, Spec};
use nd4rs_spec::random::Mask;

use super::checks::listed_shape;

const ROOT: u64 = 3019;

const X: usize = 0;
const GRADIENT: usize = 1;

pub fn forward(call: Call) -> Result<Plan> {
    masking(call, X, inverted(call.floats[0]))
}

pub fn gradient(call: Call) -> Result<Plan> {
    masking(call, GRADIENT, inverted(call.floats[0]))
}

/// The second floating-point argument is the forward pass's scale.
pub fn alpha_gradient(call: Call) -> Result<Plan> {
    let [keep, scale] = call.first_floats()?;
    masking(call, GRADIENT, Mask { keep, factor: scale, divisor: 1.0 })
}

fn inverted(keep: f64) -> Mask {
    Mask { keep, factor: 1.0, divisor: keep }
}

/// Applies `mask` to the input at index `masked`.
fn masking(call: Call, masked: usize, mask: Mask) -> Result<Plan> {
    let (x, values) = (call.inputs[X], call.inputs[masked]);
    let keep = mask.keep;
    ensure!(x.dtype().is_float(), "the input must have a floating-point type");
    ensure!(
        keep > 0.0 && keep <= 1.0,
        "the probability must be above 0 and at most 1, but is {keep:?}"
    );
    ensure!(values.shape() == x.shape(), "the gradient and the input differ in shape");
    let noise = match call.inputs.get(masked + 1) {
        Some(&sides) => listed_shape(call.cx, sides, &[])?,
        None => Dims::from_slice(x.shape()),
    };
    ensure!(
        broadcasts_to(&noise, x.shape()),
        "the noise shape {noise:?} does not broadcast to the input's"
    );
    let generator = seeded(call.generator.get(), call.ints[0]);
    Plan::one(Spec::like(x), move |cx, output| {
        cx.apply_mask(mask, generator, x.dtype(), &noise, values, output)
    })
}

fn seeded(generator: Generator, seed: i64) -> Generator {
    // As a node, only the low bits of a seed would reach nd4j-native's hash.
    let fits_node = generator.is_philox() || seed == 0 || generator.seeded(seed).is_ordinary();
    if fits_node { generator.with_states(ROOT, seed as u64) } else { generator.seeded(seed) }
}
