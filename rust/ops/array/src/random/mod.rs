//! Random ops. Each draws from the call's generator and then advances it, unless it has a seed of its own.

mod checks;
mod custom;
mod dropout;
mod legacy;

use nd4rs_core::{Generator, Result};
use nd4rs_op::Family::Random;
use nd4rs_op::{Behaviour, Call, Op, Specs, Traits};

use self::custom::{Crop, Gamma, GetSeed, Integers, Multinomial, Poisson, SetSeed, Shaped, Shuffle, Uniform};
use self::dropout::Dropout;
use self::legacy::{Binomial, Choice, Draw, ScalarGamma, ScalarPoisson};

pub static OPS: &[Op] = &[
    Op::legacy(Random, 0, "distribution_uniform", &Drawing(Draw(legacy::uniform))),
    Op::legacy(Random, 1, "dropout", &Drawing(Draw(legacy::dropout))),
    Op::legacy(Random, 2, "dropout_inverted", &Drawing(Draw(legacy::inverted_dropout))),
    Op::legacy(Random, 3, "probablistic_merge", &Drawing(Draw(legacy::merge))),
    Op::legacy(Random, 4, "linspace_random", &Drawing(Draw(legacy::linspace))),
    Op::legacy(Random, 5, "choice", &Drawing(Choice)),
    Op::legacy(Random, 6, "distribution_gaussian", &Drawing(Draw(legacy::gaussian))),
    Op::legacy(Random, 7, "distribution_bernoulli", &Drawing(Draw(legacy::bernoulli))),
    Op::legacy(Random, 8, "distribution_binomial", &Drawing(Binomial::ByTrial)),
    Op::legacy(Random, 9, "distribution_binomial_ex", &Drawing(Binomial::ByElement)),
    Op::legacy(Random, 10, "distribution_lognormal", &Drawing(Draw(legacy::log_normal))),
    Op::legacy(Random, 11, "distribution_truncated", &Drawing(Draw(legacy::truncated_normal))),
    Op::legacy(Random, 12, "alpha_dropout", &Drawing(Draw(legacy::alpha_dropout))),
    Op::legacy(Random, 13, "distribution_exponential", &Drawing(Draw(legacy::exponential))),
    Op::legacy(Random, 14, "distribution_exponential_inv", &Drawing(Draw(legacy::mirrored_exponential))),
    Op::legacy(Random, 15, "distribution_poisson", &Drawing(ScalarPoisson)),
    Op::legacy(Random, 16, "distribution_gamma", &Drawing(ScalarGamma)),
    Op::custom("randomuniform", [-1, 1, 0, -2], &Drawing(Uniform)).in_place(),
    Op::custom("random_normal", [1, 1, 2, 0], &Drawing(Shaped(legacy::gaussian))).in_place().also(&["randomnormal"]),
    Op::custom("random_bernoulli", [1, 1, 1, 0], &Drawing(Shaped(legacy::bernoulli))).in_place(),
    Op::custom("random_exponential", [1, 1, 1, 0], &Drawing(Shaped(legacy::exponential))).in_place(),
    Op::custom("random_gamma", [2, 1, 0, 0], &Drawing(Gamma)),
    Op::custom("random_poisson", [2, 1, 0, 0], &Drawing(Poisson)),
    Op::custom("random_multinomial", [2, 1, 0, 0], &Drawing(Multinomial)),
    Op::custom("random_shuffle", [1, 1, 0, 0], &Drawing(Shuffle)).in_place(),
    Op::custom("random_crop", [2, 1, 0, 0], &Drawing(Crop)),
    Op::custom("dropout", [1, 1, 1, 1], &Drawing(Dropout::Forward)).in_place(),
    Op::custom("dropout_bp", [2, 1, 1, 1], &Drawing(Dropout::Gradient)),
    Op::custom("alpha_dropout_bp", [2, 1, 4, 1], &Drawing(Dropout::AlphaGradient)),
    Op::custom("get_seed", [-2, 1, 0, 0], &GetSeed),
    Op::custom("set_seed", [-2, 1, 0, -2], &SetSeed),
    Op::internal("random_integers", &Drawing(Integers)),
];

/// A [`Behaviour`] with one output, apart from the choice and upkeep of its generator.
trait RandomOp: Sync {
    fn shapes(&self, call: &Call) -> Result<Specs>;

    /// An input may coincide with the output.
    fn draw(&self, call: &Call, generator: Generator) -> Result<()>;

    /// The state that the op's own seed gives, if it has one.
    fn own_generator(&self, _call: &Call) -> Option<Generator> {
        None
    }
}

struct Drawing<R>(R);

impl<R: RandomOp> Behaviour for Drawing<R> {
    fn shapes(&self, call: &Call) -> Result<Specs> {
        self.0.shapes(call)
    }

    fn run_kernels(&self, call: &Call) -> Result<()> {
        if let Some(own) = self.0.own_generator(call) {
            return self.0.draw(call, own);
        }
        let generator = call.generator.get();
        self.0.draw(call, generator)?;
        call.generator.set(generator.advanced(call.outputs[0].len() as u64));
        Ok(())
    }

    fn traits(&self, _: &Call) -> Traits {
        Traits::IN_PLACE
    }
}
