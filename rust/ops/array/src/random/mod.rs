//! Legacy random ops. Each draws from the call's generator, then advances it by the output's length.

use nd4rs_core::{Result, ensure, invalid};
use nd4rs_cpu::random::Distribution::{self, *};
use nd4rs_cpu::random::draw;
use nd4rs_op::Family::Random;
use nd4rs_op::{Behaviour, Call, Op, Spec, Specs, Traits};

pub static OPS: &[Op] = &[
    Op::legacy(
        Random,
        0,
        "distribution_uniform",
        &Draw(|call| call.first_floats().map(|[from, to]| Uniform { from, to })),
    ),
    Op::legacy(Random, 1, "dropout", &Draw(|call| call.first_floats().map(|[keep]| Dropout { keep }))),
    Op::legacy(Random, 2, "dropout_inverted", &Draw(|call| call.first_floats().map(|[keep]| InvertedDropout { keep }))),
    Op::legacy(Random, 4, "linspace_random", &Draw(linspace)),
    Op::legacy(
        Random,
        6,
        "distribution_gaussian",
        &Draw(|call| call.first_floats().map(|[mean, deviation]| Gaussian { mean, deviation })),
    ),
    Op::legacy(
        Random,
        7,
        "distribution_bernoulli",
        &Draw(|call| call.first_floats().map(|[probability]| Bernoulli { probability })),
    ),
    Op::legacy(
        Random,
        10,
        "distribution_lognormal",
        &Draw(|call| call.first_floats().map(|[mean, deviation]| LogNormal { mean, deviation })),
    ),
    Op::legacy(
        Random,
        11,
        "distribution_truncatednormal",
        &Draw(|call| call.first_floats().map(|[mean, deviation]| TruncatedNormal { mean, deviation })),
    ),
];

fn linspace(call: &Call) -> Result<Distribution> {
    call.first_floats().map(|[from, to]| Linspace { from, to, step: call.float_or(2, 0.0) })
}

struct Draw(fn(&Call) -> Result<Distribution>);

impl Behaviour for Draw {
    fn shapes(&self, call: &Call) -> Result<Specs> {
        let output = *call.outputs.first().ok_or_else(|| invalid!("an output is needed, to give the shape"))?;
        ensure!(output.dtype().is_float(), "the output must have a floating-point type");
        if self.0(call)?.needs_input() {
            let [x] = call.first_inputs()?;
            ensure!(x.shape() == output.shape(), "the input and the output differ in shape");
        } else if call.inputs.iter().any(|input| !input.coincides(&output)) {
            return Err(nd4rs_core::unsupported!("a distribution whose parameters are arrays"));
        }
        Spec::like(output).alone()
    }

    fn run_on_cpu(&self, call: &Call) -> Result<()> {
        let (distribution, generator, output) = (self.0(call)?, call.generator.get(), call.outputs[0]);
        draw(distribution, generator, distribution.needs_input().then(|| call.inputs[0]), output)?;
        call.generator.set(generator.advanced(output.len() as u64));
        Ok(())
    }

    fn traits(&self, _: &Call) -> Traits {
        Traits::IN_PLACE
    }
}
