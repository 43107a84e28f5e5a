//! The legacy random ops. The output gives the shape, and the floating-point arguments the
//! parameters.

use nd4rs_core::{Output, Result, View, ensure, invalid, unsupported};
use nd4rs_dispatch::elements_of;
use nd4rs_op::{Behaviour, Call, Plan, Spec, Traits};
use nd4rs_spec::random::Distribution::{self, *};
use nd4rs_spec::random::Probabilities;

use super::checks::{self, NOT_NEGATIVE, POISSON_RATE, POSITIVE, PROBABILITY, TRIALS};
use super::generator::{draw_and_advance, plan_draw};
use super::parameters::Parameters;

/// The output, or else the input that it is to be made like.
fn target<'a>(call: &Call<'a>) -> Result<View<'a>> {
    let target = Output::views(call.outputs).first().or(call.inputs.first());
    let target = *target.ok_or_else(|| invalid!("an output is needed, to give the shape"))?;
    checks::floating(target.dtype())?;
    Ok(target)
}

/// The array y, if there is one. Java's classes pass the output in its place to say that there is
/// none.
fn second_input<'a>(call: &Call<'a>, target: View) -> Option<&'a View<'a>> {
    call.inputs.get(1).filter(|y| !y.coincides(&target))
}

fn refuse_inputs(call: &Call, target: View) -> Result<()> {
    if call.inputs.iter().all(|input| input.coincides(&target)) {
        return Ok(());
    }
    Err(unsupported!("this distribution with an input array"))
}

fn check_length(input: View, target: View) -> Result<()> {
    ensure!(input.len() == target.len(), "an input and the output differ in length");
    Ok(())
}

/// The inputs that the distribution reads.
fn inputs_of<'a>(
    distribution: Distribution,
    call: &Call<'a>,
    target: View,
) -> Result<&'a [View<'a>]> {
    match distribution {
        Dropout { .. } | InvertedDropout { .. } | AlphaDropout { .. } => {
            call.first_inputs::<1>().map(|_| &call.inputs[..1])
        }
        Merge { .. } => call.first_inputs::<2>().map(|_| &call.inputs[..2]),
        Bernoulli { .. } => Ok(call.inputs.get(..1).unwrap_or(&[])),
        Normal { .. } => Ok(second_input(call, target).map_or(&[], std::slice::from_ref)),
        Uniform { .. } | Linspace { .. } | Exponential { .. } => {
            refuse_inputs(call, target)?;
            Ok(&[])
        }
    }
}

/// An op that is one [`Distribution`].
pub struct Draw(pub Parameters);

struct CheckedDraw<'a> {
    distribution: Distribution,
    inputs: &'a [View<'a>],
    target: View<'a>,
}

impl Draw {
    #[inline]
    fn check<'a>(&self, call: &Call<'a>) -> Result<CheckedDraw<'a>> {
        let mut distribution = self.0(call)?;
        let target = target(call)?;
        // Weight schemes divide by the sides of an array, even if one is 0.
        if !target.is_empty() {
            checks::distribution(distribution, target.dtype())?;
        }
        let inputs = inputs_of(distribution, call, target)?;
        for &input in inputs {
            check_length(input, target)?;
            if matches!(distribution, Bernoulli { .. }) {
                // ND4J's undersampling asks for 0/0 where a window is masked, and relies on that
                // trial failing.
                PROBABILITY.elements_or_nan(call.cx, "each probability", input)?;
            }
        }
        if let (Normal { mean, .. }, [_means]) = (&mut distribution, inputs) {
            *mean = 0.0;
        }
        Ok(CheckedDraw { distribution, inputs, target })
    }
}

impl CheckedDraw<'_> {
    fn run(&self, call: &Call, output: Output) -> Result<()> {
        draw_and_advance(call, output, |generator| {
            call.cx.draw(self.distribution, generator, self.inputs, output)
        })
    }
}

impl Behaviour for Draw {
    fn plan<'a>(&'a self, call: Call<'a>) -> Result<Plan<'a>> {
        let draw = self.check(&call)?;
        Plan::one(Spec::like(draw.target), move |_, output| draw.run(&call, output))
    }

    /// Any one output has the right shape, since it gives the shape.
    fn run_if_plain(&self, call: &Call) -> Option<Result<()>> {
        let &[output] = call.outputs else { return None };
        Some(self.check(call).and_then(|draw| draw.run(call, output)))
    }

    fn traits(&self, _: &Call) -> Traits {
        Traits::IN_PLACE
    }
}

/// Picks from x, by the probabilities in y.
pub fn choice(call: Call) -> Result<Plan> {
    let [values, probabilities] = call.first_inputs()?;
    ensure!(!values.is_empty(), "there is nothing to choose from");
    ensure!(values.len() == probabilities.len(), "each value needs one probability");
    NOT_NEGATIVE.elements(call.cx, "each probability", probabilities)?;
    plan_draw(call, Spec::like(target(&call)?), move |cx, generator, output| {
        cx.choose(generator, &elements_of(values)?, &elements_of(probabilities)?, output)
    })
}

/// What an array of probabilities has one for.
#[derive(Clone, Copy, PartialEq)]
enum ProbabilityPer {
    Trial,
    Element,
}

pub fn binomial_by_trial(call: Call) -> Result<Plan> {
    binomial(call, ProbabilityPer::Trial)
}

pub fn binomial_by_element(call: Call) -> Result<Plan> {
    binomial(call, ProbabilityPer::Element)
}

fn binomial(call: Call, per: ProbabilityPer) -> Result<Plan> {
    let [trials, probability] = call.first_floats()?;
    let target = target(&call)?;
    TRIALS.value("the number of trials", trials)?;
    PROBABILITY.value("the probability", probability)?;
    let probabilities = second_input(&call, target).copied();
    if let Some(probabilities) = probabilities {
        if per == ProbabilityPer::Element {
            check_length(probabilities, target)?;
        } else {
            let are_enough = trials as usize <= probabilities.len();
            ensure!(are_enough, "each of {trials} trials needs a probability");
        }
        PROBABILITY.elements(call.cx, "each probability", probabilities)?;
    }
    plan_draw(call, Spec::like(target), move |cx, generator, output| {
        let count = |p: Probabilities| cx.binomial(generator, trials as u64, p, output);
        match (probabilities, per) {
            (None, _) => count(Probabilities::Same(probability)),
            (Some(y), ProbabilityPer::Element) => count(Probabilities::ByElement(y)),
            (Some(y), ProbabilityPer::Trial) => {
                count(Probabilities::ByTrial(&elements_of(y)?[..trials as usize]))
            }
        }
    })
}

pub fn poisson(call: Call) -> Result<Plan> {
    let [rate] = call.first_floats()?;
    let target = target(&call)?;
    POISSON_RATE.value("the rate", rate)?;
    refuse_inputs(&call, target)?;
    plan_draw(call, Spec::like(target), move |cx, generator, output| {
        cx.draw_poisson(generator, &[rate], output)
    })
}

pub fn gamma(call: Call) -> Result<Plan> {
    let [alpha, beta] = call.first_floats()?;
    let target = target(&call)?;
    POSITIVE.value("alpha", alpha)?;
    POSITIVE.value("beta", beta)?;
    refuse_inputs(&call, target)?;
    plan_draw(call, Spec::like(target), move |cx, generator, output| {
        cx.draw_gamma(generator, &[alpha], &[beta], output)
    })
}
