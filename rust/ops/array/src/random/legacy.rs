//! The legacy random ops. The output gives the shape, and the floating-point arguments the parameters.

use nd4rs_core::{Generator, Result, View, ensure, invalid, unsupported};
use nd4rs_cpu::random::Distribution::{self, *};
use nd4rs_cpu::random::{Chances, NormalKind, binomial, choose, draw, sampled};
use nd4rs_op::{Call, Spec, Specs, elements_of};

use super::RandomOp;
use super::checks::{self, NOT_NEGATIVE, POISSON_RATE, POSITIVE, PROBABILITY, TRIALS};

/// Reads a distribution from a call's arguments.
pub type Parameters = fn(&Call) -> Result<Distribution>;

pub fn uniform(call: &Call) -> Result<Distribution> {
    call.first_floats().map(|[from, to]| Uniform { from, to })
}

pub fn dropout(call: &Call) -> Result<Distribution> {
    call.first_floats().map(|[keep]| Dropout { keep })
}

pub fn inverted_dropout(call: &Call) -> Result<Distribution> {
    call.first_floats().map(|[keep]| InvertedDropout { keep })
}

pub fn alpha_dropout(call: &Call) -> Result<Distribution> {
    call.first_floats().map(|[keep, scale, shift, dropped]| AlphaDropout { keep, scale, shift, dropped })
}

pub fn merge(call: &Call) -> Result<Distribution> {
    call.first_floats().map(|[probability]| Merge { probability })
}

pub fn linspace(call: &Call) -> Result<Distribution> {
    call.first_floats().map(|[from, to]| Linspace { from, to, step: call.float_or(2, 0.0) })
}

pub fn bernoulli(call: &Call) -> Result<Distribution> {
    call.first_floats().map(|[probability]| Bernoulli { probability })
}

fn normal(call: &Call, kind: NormalKind) -> Result<Distribution> {
    call.first_floats().map(|[mean, deviation]| Normal { kind, mean, deviation })
}

pub fn gaussian(call: &Call) -> Result<Distribution> {
    normal(call, NormalKind::Plain)
}

pub fn log_normal(call: &Call) -> Result<Distribution> {
    normal(call, NormalKind::Log)
}

pub fn truncated_normal(call: &Call) -> Result<Distribution> {
    normal(call, NormalKind::Truncated)
}

pub fn exponential(call: &Call) -> Result<Distribution> {
    call.first_floats().map(|[rate]| Exponential { rate, is_mirrored: false })
}

pub fn mirrored_exponential(call: &Call) -> Result<Distribution> {
    call.first_floats().map(|[rate]| Exponential { rate, is_mirrored: true })
}

/// The output, or else the input that it is to be made like.
fn target<'a>(call: &Call<'a>) -> Result<View<'a>> {
    let target = call.outputs.first().or(call.inputs.first());
    let target = *target.ok_or_else(|| invalid!("an output is needed, to give the shape"))?;
    checks::floating(target.dtype())?;
    Ok(target)
}

/// The array y, if there is one. Java's classes pass the output in its place to say that there is none.
fn second_input<'a>(call: &Call<'a>, target: View) -> &'a [View<'a>] {
    call.inputs.get(1..2).filter(|y| !y[0].coincides(&target)).unwrap_or(&[])
}

fn refuse_inputs(call: &Call, target: View) -> Result<()> {
    if call.inputs.iter().all(|input| input.coincides(&target)) {
        return Ok(());
    }
    Err(unsupported!("this distribution with an input array"))
}

fn check_length(input: &View, target: View) -> Result<()> {
    ensure!(input.len() == target.len(), "an input and the output differ in length");
    Ok(())
}

pub struct Draw(pub Parameters);

impl Draw {
    /// The inputs that the distribution reads.
    fn inputs<'a>(distribution: Distribution, call: &Call<'a>, target: View) -> Result<&'a [View<'a>]> {
        Ok(match distribution {
            Dropout { .. } | InvertedDropout { .. } | AlphaDropout { .. } => {
                call.first_inputs::<1>().map(|_| &call.inputs[..1])?
            }
            Merge { .. } => call.first_inputs::<2>().map(|_| &call.inputs[..2])?,
            Bernoulli { .. } => call.inputs.get(..1).unwrap_or(&[]),
            Normal { .. } => second_input(call, target),
            Uniform { .. } | Linspace { .. } | Exponential { .. } => refuse_inputs(call, target).map(|()| &[])?,
        })
    }
}

impl RandomOp for Draw {
    fn shapes(&self, call: &Call) -> Result<Specs> {
        let (distribution, target) = (self.0(call)?, target(call)?);
        // Weight schemes divide by the sides of an array, even if one is 0.
        if !target.is_empty() {
            checks::distribution(distribution, target.dtype())?;
        }
        for input in Self::inputs(distribution, call, target)? {
            check_length(input, target)?;
            if matches!(distribution, Bernoulli { .. }) {
                // ND4J's undersampling asks for 0/0 where a window is masked, and relies on that trial failing.
                PROBABILITY.elements_or_nan("each probability", *input)?;
            }
        }
        Spec::like(target).alone()
    }

    fn draw(&self, call: &Call, generator: Generator) -> Result<()> {
        let (mut distribution, output) = (self.0(call)?, call.outputs[0]);
        let inputs = Self::inputs(distribution, call, output)?;
        if let (Normal { mean, .. }, [_means]) = (&mut distribution, inputs) {
            *mean = 0.0;
        }
        draw(distribution, generator, inputs, output)
    }
}

/// Picks from x, by the probabilities in y.
pub struct Choice;

impl RandomOp for Choice {
    fn shapes(&self, call: &Call) -> Result<Specs> {
        let [values, probabilities] = call.first_inputs()?;
        ensure!(!values.is_empty(), "there is nothing to choose from");
        ensure!(values.len() == probabilities.len(), "each value needs one probability");
        NOT_NEGATIVE.elements("each probability", probabilities)?;
        Spec::like(target(call)?).alone()
    }

    fn draw(&self, call: &Call, generator: Generator) -> Result<()> {
        choose(generator, &elements_of(call.inputs[0])?, &elements_of(call.inputs[1])?, call.outputs[0])
    }
}

/// The two ops differ in what an array of probabilities runs along.
#[derive(PartialEq)]
pub enum Binomial {
    ByTrial,
    ByElement,
}

impl RandomOp for Binomial {
    fn shapes(&self, call: &Call) -> Result<Specs> {
        let ([trials, probability], target) = (call.first_floats()?, target(call)?);
        TRIALS.value("the number of trials", trials)?;
        PROBABILITY.value("the probability", probability)?;
        if let [probabilities] = second_input(call, target) {
            if *self == Self::ByElement {
                check_length(probabilities, target)?;
            } else {
                ensure!(trials as usize <= probabilities.len(), "each of {trials} trials needs a probability");
            }
            PROBABILITY.elements("each probability", *probabilities)?;
        }
        Spec::like(target).alone()
    }

    fn draw(&self, call: &Call, generator: Generator) -> Result<()> {
        let ([trials, probability], output) = (call.first_floats()?, call.outputs[0]);
        let count = |chances: Chances| binomial(generator, trials as u64, chances, output);
        match (second_input(call, output).first(), self) {
            (None, _) => count(Chances::Same(probability)),
            (Some(&y), Self::ByElement) => count(Chances::ByElement(y)),
            (Some(&y), Self::ByTrial) => count(Chances::ByTrial(&elements_of(y)?[..trials as usize])),
        }
    }
}

pub struct ScalarPoisson;

impl RandomOp for ScalarPoisson {
    fn shapes(&self, call: &Call) -> Result<Specs> {
        let ([rate], target) = (call.first_floats()?, target(call)?);
        POISSON_RATE.value("the rate", rate)?;
        refuse_inputs(call, target)?;
        Spec::like(target).alone()
    }

    fn draw(&self, call: &Call, generator: Generator) -> Result<()> {
        sampled::poisson(generator, &call.floats[..1], call.outputs[0])
    }
}

pub struct ScalarGamma;

impl RandomOp for ScalarGamma {
    fn shapes(&self, call: &Call) -> Result<Specs> {
        let ([alpha, beta], target) = (call.first_floats()?, target(call)?);
        POSITIVE.value("alpha", alpha).and(POSITIVE.value("beta", beta))?;
        refuse_inputs(call, target)?;
        Spec::like(target).alone()
    }

    fn draw(&self, call: &Call, generator: Generator) -> Result<()> {
        sampled::gamma(generator, &call.floats[..1], &call.floats[1..2], call.outputs[0])
    }
}
