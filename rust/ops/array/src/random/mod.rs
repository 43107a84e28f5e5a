//! Random ops. Each draws from the call's generator and then advances it, unless it has a seed of
//! its own.

mod checks;
mod custom;
mod dropout;
mod generator;
mod legacy;
mod parameters;
mod uniform;

use nd4rs_op::Family::Random;
use nd4rs_op::Op;
use nd4rs_op::plan::{Planned, PlannedInPlace};

use self::legacy::Draw;

pub static OPS: &[Op] = &[
    Op::legacy(Random, 0, "distribution_uniform", &Draw(parameters::uniform)),
    Op::legacy(Random, 1, "dropout", &Draw(parameters::dropout)),
    Op::legacy(Random, 2, "dropout_inverted", &Draw(parameters::inverted_dropout)),
    Op::legacy(Random, 3, "probablistic_merge", &Draw(parameters::merge)),
    Op::legacy(Random, 4, "linspace_random", &Draw(parameters::linspace)),
    Op::legacy(Random, 5, "choice", &PlannedInPlace(legacy::choice)),
    Op::legacy(Random, 6, "distribution_gaussian", &Draw(parameters::gaussian)),
    Op::legacy(Random, 7, "distribution_bernoulli", &Draw(parameters::bernoulli)),
    Op::legacy(Random, 8, "distribution_binomial", &PlannedInPlace(legacy::binomial_by_trial)),
    Op::legacy(Random, 9, "distribution_binomial_ex", &PlannedInPlace(legacy::binomial_by_element)),
    Op::legacy(Random, 10, "distribution_lognormal", &Draw(parameters::log_normal)),
    Op::legacy(Random, 11, "distribution_truncated", &Draw(parameters::truncated_normal)),
    Op::legacy(Random, 12, "alpha_dropout", &Draw(parameters::alpha_dropout)),
    Op::legacy(Random, 13, "distribution_exponential", &Draw(parameters::exponential)),
    Op::legacy(Random, 14, "distribution_exponential_inv", &Draw(parameters::mirrored_exponential)),
    Op::legacy(Random, 15, "distribution_poisson", &PlannedInPlace(legacy::poisson)),
    Op::legacy(Random, 16, "distribution_gamma", &PlannedInPlace(legacy::gamma)),
    Op::custom("randomuniform", &PlannedInPlace(uniform::uniform))
        .inputs(Op::VARIABLE)
        .ints(Op::OPTIONAL)
        .in_place(),
    Op::custom("random_normal", &PlannedInPlace(|call| custom::shaped(call, parameters::gaussian)))
        .floats(2)
        .in_place()
        .also(&["randomnormal"]),
    Op::custom(
        "random_bernoulli",
        &PlannedInPlace(|call| custom::shaped(call, parameters::bernoulli)),
    )
    .floats(1)
    .in_place(),
    Op::custom(
        "random_exponential",
        &PlannedInPlace(|call| custom::shaped(call, parameters::exponential)),
    )
    .floats(1)
    .in_place(),
    Op::custom("random_gamma", &PlannedInPlace(custom::gamma)).inputs(2),
    Op::custom("random_poisson", &PlannedInPlace(custom::poisson)).inputs(2),
    Op::custom("random_multinomial", &PlannedInPlace(custom::multinomial)).inputs(2),
    Op::custom("random_shuffle", &PlannedInPlace(custom::shuffle)).in_place(),
    Op::custom("random_crop", &PlannedInPlace(custom::crop)).inputs(2),
    Op::custom("dropout", &PlannedInPlace(dropout::forward)).floats(1).ints(1).in_place(),
    Op::custom("dropout_bp", &PlannedInPlace(dropout::gradient)).inputs(2).floats(1).ints(1),
    Op::custom("alpha_dropout_bp", &PlannedInPlace(dropout::alpha_gradient))
        .inputs(2)
        .floats(4)
        .ints(1),
    Op::custom("get_seed", &Planned(generator::get_seed)).inputs(Op::OPTIONAL),
    Op::custom("set_seed", &Planned(generator::set_seed)).inputs(Op::OPTIONAL).ints(Op::OPTIONAL),
    Op::internal("random_integers", &PlannedInPlace(uniform::integers)),
];
