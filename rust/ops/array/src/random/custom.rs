//! The custom random ops. Most take the output's shape as their first input.

use nd4rs_core::{DType, Dims, Generator, Layout, Order, Result, View, bf16, broadcast_shapes, ensure, f16, invalid};
use nd4rs_cpu::copy::copy;
use nd4rs_cpu::random::{Distribution, draw, rearranged, sampled};
use nd4rs_op::{Behaviour, Call, Spec, Specs, elements_of, resolve_axis};

use super::RandomOp;
use super::checks::{self, FINITE, POISSON_RATE, POSITIVE, listed_shape};
use super::legacy::Parameters;

/// The type of the output if there is one, and else the type that it is to get.
fn output_type(call: &Call, otherwise: DType) -> DType {
    call.outputs.first().map_or(otherwise, View::dtype)
}

/// The state for up to two seeds in the integer arguments. Java's classes send zeros to say that there are none.
fn seeded_by_arguments(call: &Call) -> Option<Generator> {
    let [root, node] = [0, 1].map(|i| call.int_or(i, 0) as u64);
    (root != 0 || node != 0).then(|| Generator { root, node, ..call.generator.get() })
}

fn only_element<T: nd4rs_core::Element>(array: View, name: &str) -> Result<T> {
    ensure!(array.len() == 1, "{name} must be one number");
    Ok(elements_of(array)?[0])
}

/// A legacy distribution, with the shape as an input.
pub struct Shaped(pub Parameters);

impl RandomOp for Shaped {
    fn shapes(&self, call: &Call) -> Result<Specs> {
        let dtype = output_type(call, DType::F32);
        checks::floating(dtype)?;
        checks::distribution(self.0(call)?, dtype)?;
        Spec::new(dtype, &listed_shape(call.inputs[0], &[])?).alone()
    }

    fn draw(&self, call: &Call, generator: Generator) -> Result<()> {
        draw(self.0(call)?, generator, &[], call.outputs[0])
    }
}

/// The bounds are two more inputs, or floating-point arguments, or else 0 and the type's largest value. The integer
/// arguments are the type and a seed.
pub struct Uniform;

impl Uniform {
    fn given_bound(call: &Call, which: usize) -> Result<Option<f64>> {
        if call.inputs.len() > 1 {
            return call.inputs.get(1 + which).map(|&bound| only_element(bound, "a bound")).transpose();
        }
        Ok(call.floats.get(..2).map(|bounds| bounds[which]))
    }

    fn real_bounds(call: &Call, dtype: DType) -> Result<Distribution> {
        let largest = match dtype {
            DType::F16 => f16::MAX.into(),
            DType::BF16 => bf16::MAX.into(),
            // nd4j-native's, two steps short of the true one.
            DType::F32 => 3.402_823e38,
            _ => f64::MAX,
        };
        let (from, to) = (Self::given_bound(call, 0)?.unwrap_or(0.0), Self::given_bound(call, 1)?.unwrap_or(largest));
        Ok(Distribution::Uniform { from, to })
    }

    /// The lower bound, and how far above it the upper one is.
    fn whole_bounds(call: &Call, dtype: DType) -> Result<(i64, u64)> {
        ensure!(dtype != DType::Bool, "the output must have a numeric type");
        let is_signed = matches!(dtype, DType::I8 | DType::I16 | DType::I32 | DType::I64);
        let end = 1_i128 << (8 * dtype.width() - usize::from(is_signed));
        // A bound in an integer array may have more digits than a double.
        let bound = |which: usize, default: i128| match call.inputs.get(1 + which) {
            Some(&exact) if exact.dtype() == DType::U64 => only_element::<u64>(exact, "a bound").map(i128::from),
            Some(&exact) if !exact.dtype().is_float() => only_element::<i64>(exact, "a bound").map(i128::from),
            _ => Self::given_bound(call, which)?
                .map_or(Ok(default), |bound| FINITE.value("a bound", bound).map(|()| bound as i128)),
        };
        let (from, to) = (bound(0, 0)?, bound(1, end - 1)?);
        ensure!(from <= to, "the lower bound {from} is above the upper bound {to}");
        let least = if is_signed { -end } else { 0 };
        ensure!((least..end).contains(&from) && to <= end, "the bounds {from} and {to} do not fit {dtype}");
        Ok((from as i64, u64::try_from(to - from).unwrap_or(u64::MAX)))
    }
}

impl RandomOp for Uniform {
    fn shapes(&self, call: &Call) -> Result<Specs> {
        let [sides] = call.first_inputs()?;
        let dtype = output_type(call, DType::from_code(call.int_or(0, DType::F32.code()))?);
        if dtype.is_float() {
            checks::distribution(Self::real_bounds(call, dtype)?, dtype)?;
        } else {
            Self::whole_bounds(call, dtype)?;
        }
        Spec::new(dtype, &listed_shape(sides, &[])?).alone()
    }

    fn draw(&self, call: &Call, generator: Generator) -> Result<()> {
        let output = call.outputs[0];
        if output.dtype().is_float() {
            return draw(Self::real_bounds(call, output.dtype())?, generator, &[], output);
        }
        let (from, span) = Self::whole_bounds(call, output.dtype())?;
        sampled::uniform_integers(generator, from, span, output)
    }

    fn own_generator(&self, call: &Call) -> Option<Generator> {
        let seed = call.int_or(1, 0);
        (seed != 0).then(|| call.generator.get().with_states(seed as u64, u64::from(seed as u32 ^ 0xDEAD_BEEF)))
    }
}

/// Fills its output with integers from 0 to the integer argument, which counts as inside.
pub struct Integers;

impl RandomOp for Integers {
    fn shapes(&self, call: &Call) -> Result<Specs> {
        let [most] = call.first_ints()?;
        ensure!(most >= 0, "the bound must be positive");
        Spec::like(*call.outputs.first().ok_or_else(|| invalid!("an output is needed, to give the shape"))?).alone()
    }

    fn draw(&self, call: &Call, generator: Generator) -> Result<()> {
        sampled::integers(generator, 0, call.ints[0] as u64, call.outputs[0])
    }
}

/// An output with the listed shape of draws for each place in the parameters' shape, and by default with their type.
fn spec_for_parameters(call: &Call, shape: &[usize]) -> Result<Spec> {
    let given = call.inputs[1].dtype();
    let dtype = call.dtype_or(if given.is_float() { given } else { DType::F32 })?;
    Ok(Spec::new(output_type(call, dtype), &listed_shape(call.inputs[0], shape)?))
}

/// The inputs after the shape are alpha and, if it is not 1, the rate beta.
pub struct Gamma;

impl Gamma {
    fn parameters<'a>(call: &Call<'a>) -> Result<([View<'a>; 2], Dims)> {
        let (alpha, beta) = (call.inputs[1], call.inputs.get(2).copied().unwrap_or(View::scalar(&1.0)));
        Ok(([alpha, beta], broadcast_shapes(alpha.shape(), beta.shape())?))
    }
}

impl RandomOp for Gamma {
    fn shapes(&self, call: &Call) -> Result<Specs> {
        let ([alpha, beta], shape) = Self::parameters(call)?;
        POSITIVE.elements("alpha", alpha).and(POSITIVE.elements("beta", beta))?;
        let spec = spec_for_parameters(call, &shape)?;
        checks::floating(spec.dtype)?;
        spec.alone()
    }

    fn draw(&self, call: &Call, generator: Generator) -> Result<()> {
        let ((parameters, shape), output) = (Self::parameters(call)?, call.outputs[0]);
        if output.is_empty() {
            return Ok(());
        }
        let layout = Layout::dense(&shape, Order::RowMajor)?;
        let [alphas, betas] = parameters.map(|parameter| {
            let mut values = vec![0.0; layout.len()];
            copy(parameter, View::of_slice(&mut values, &layout));
            values
        });
        sampled::gamma(generator, &alphas, &betas, output)
    }

    fn own_generator(&self, call: &Call) -> Option<Generator> {
        seeded_by_arguments(call)
    }
}

/// The input after the shape holds the rates.
pub struct Poisson;

impl RandomOp for Poisson {
    fn shapes(&self, call: &Call) -> Result<Specs> {
        POISSON_RATE.elements("each rate", call.inputs[1])?;
        spec_for_parameters(call, call.inputs[1].shape())?.alone()
    }

    fn draw(&self, call: &Call, generator: Generator) -> Result<()> {
        sampled::poisson(generator, &elements_of(call.inputs[1])?, call.outputs[0])
    }

    fn own_generator(&self, call: &Call) -> Option<Generator> {
        seeded_by_arguments(call)
    }
}

/// The inputs are a matrix of logits and the number of samples. The integer arguments are the axis of the batch, by
/// default the last, and the type.
pub struct Multinomial;

impl Multinomial {
    /// The axes of the batch and of the classes, and the logits in that order.
    fn logits(call: &Call) -> Result<([usize; 2], Vec<f64>)> {
        let logits = call.inputs[0];
        ensure!(logits.rank() == 2 && !logits.is_empty(), "the logits must be a matrix that is not empty");
        let batch = resolve_axis(call.int_or(0, -1), 2)?;
        Ok(([batch, 1 - batch], elements_of(logits.relaid(&logits.select([batch, 1 - batch])?))?))
    }
}

impl RandomOp for Multinomial {
    fn shapes(&self, call: &Call) -> Result<Specs> {
        let (([_, classes], values), logits) = (Self::logits(call)?, call.inputs[0]);
        for row in values.chunks(logits.shape()[classes]) {
            ensure!(row.iter().all(|&logit| logit < f64::INFINITY), "a logit is NaN or positive infinity");
            ensure!(row.iter().any(|logit| logit.is_finite()), "all logits of an example are negative infinity");
        }
        let samples = only_element::<i64>(call.inputs[1], "the number of samples")?;
        let code = Some(call.int_or(1, -1)).filter(|&code| code >= 0);
        let mut spec = Spec { dtype: code.map_or(Ok(DType::I64), DType::from_code)?, ..Spec::like(logits) };
        spec.shape[classes] = samples.try_into().map_err(|_| invalid!("{samples} is not a number of samples"))?;
        spec.alone()
    }

    fn draw(&self, call: &Call, generator: Generator) -> Result<()> {
        let ((axes, logits), output) = (Self::logits(call)?, call.outputs[0]);
        sampled::classes(generator, logits, output.relaid(&output.select(axes)?))
    }
}

/// Permutes the first axis.
pub struct Shuffle;

impl RandomOp for Shuffle {
    fn shapes(&self, call: &Call) -> Result<Specs> {
        Spec::like(call.inputs[0]).alone()
    }

    fn draw(&self, call: &Call, generator: Generator) -> Result<()> {
        rearranged::shuffle(generator, call.inputs[0], call.outputs[0])
    }

    fn own_generator(&self, call: &Call) -> Option<Generator> {
        seeded_by_arguments(call)
    }
}

/// Cuts a block with the shape that the second input lists out of the first.
pub struct Crop;

impl RandomOp for Crop {
    fn shapes(&self, call: &Call) -> Result<Specs> {
        let (x, shape) = (call.inputs[0], listed_shape(call.inputs[1], &[])?);
        let fits = shape.len() == x.rank() && shape.iter().zip(x.shape()).all(|(part, whole)| part <= whole);
        ensure!(fits, "a block of shape {shape:?} does not fit the input");
        Spec::new(x.dtype(), &shape).alone()
    }

    fn draw(&self, call: &Call, generator: Generator) -> Result<()> {
        rearranged::crop(generator, call.inputs[0], call.outputs[0])
    }

    fn own_generator(&self, call: &Call) -> Option<Generator> {
        seeded_by_arguments(call)
    }
}

pub struct GetSeed;

impl Behaviour for GetSeed {
    fn shapes(&self, _: &Call) -> Result<Specs> {
        Spec::new(DType::I64, &[]).alone()
    }

    fn run_kernels(&self, call: &Call) -> Result<()> {
        copy(View::scalar(&(call.generator.get().root as i64)), call.outputs[0]);
        Ok(())
    }
}

/// Seeds the call's generator from an integer argument or an input. Its output is a zero.
pub struct SetSeed;

impl SetSeed {
    fn seed(call: &Call) -> Result<i64> {
        match (call.ints.first(), call.inputs.first()) {
            (Some(&seed), _) => Ok(seed),
            (None, Some(&seed)) => only_element(seed, "the seed"),
            (None, None) => Err(invalid!("a seed is needed, as an integer argument or an input")),
        }
    }
}

impl Behaviour for SetSeed {
    fn shapes(&self, call: &Call) -> Result<Specs> {
        Self::seed(call)?;
        Spec::new(DType::F32, &[]).alone()
    }

    fn run_kernels(&self, call: &Call) -> Result<()> {
        call.generator.set(call.generator.get().seeded(Self::seed(call)?));
        copy(View::scalar(&0.0), call.outputs[0]);
        Ok(())
    }
}
