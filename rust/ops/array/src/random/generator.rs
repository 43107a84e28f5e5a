//! Which generator a draw uses, and the ops that read and seed the call's.

use nd4rs_core::{DType, Generator, Output, Result, View, invalid};
use nd4rs_dispatch::Context;
use nd4rs_op::{Call, Plan, Spec};

use super::checks::only_element;

/// Lets `draw` use the call's generator, which then advances past `output`.
#[inline]
pub fn draw_and_advance(
    call: &Call,
    output: Output,
    draw: impl FnOnce(Generator) -> Result<()>,
) -> Result<()> {
    let generator = call.generator.get();
    draw(generator)?;
    call.generator.set(generator.advanced(output.len() as u64));
    Ok(())
}

/// Plans a draw from the call's generator.
pub fn plan_draw<'a>(
    call: Call<'a>,
    spec: Spec,
    draw: impl FnOnce(&Context, Generator, Output) -> Result<()> + 'a,
) -> Result<Plan<'a>> {
    plan_seeded_draw(call, spec, None, draw)
}

/// As [`plan_draw`], unless the op has its `own` generator. The call's then stays as it is.
pub fn plan_seeded_draw<'a>(
    call: Call<'a>,
    spec: Spec,
    own: Option<Generator>,
    draw: impl FnOnce(&Context, Generator, Output) -> Result<()> + 'a,
) -> Result<Plan<'a>> {
    Plan::one(spec, move |cx, output| match own {
        Some(own) => draw(cx, own, output),
        None => draw_and_advance(&call, output, |generator| draw(cx, generator, output)),
    })
}

/// The state for up to two seeds in the integer arguments. Java's classes send zeros to say that
/// there are none.
pub fn seeded_by_arguments(call: &Call) -> Option<Generator> {
    let [root, node] = [0, 1].map(|i| call.int_or(i, 0) as u64);
    (root != 0 || node != 0).then(|| Generator { root, node, ..call.generator.get() })
}

pub fn get_seed(call: Call) -> Result<Plan> {
    let seed = call.generator.get().root as i64;
    Plan::one(Spec::new(DType::I64, &[]), move |cx, output| cx.copy(View::scalar(&seed), output))
}

/// Seeds the call's generator from an integer argument or an input. Its output is a zero.
pub fn set_seed(call: Call) -> Result<Plan> {
    let seed = match (call.ints.first(), call.inputs.first()) {
        (Some(&seed), _) => seed,
        (None, Some(&seed)) => only_element(seed, "the seed")?,
        (None, None) => {
            return Err(invalid!("a seed is needed, as an integer argument or an input"));
        }
    };
    Plan::one(Spec::new(DType::F32, &[]), move |cx, output| {
        call.generator.set(call.generator.get().seeded(seed));
        cx.zero(output)
    })
}
