//! The custom uniform draws, of floats and of integers.

use nd4rs_core::{DType, Generator, Result, bf16, ensure, f16, invalid};
use nd4rs_op::{Call, Plan, Spec};
use nd4rs_spec::random::Distribution;

use super::checks::{self, FINITE, listed_shape, only_element};
use super::custom::output_type;
use super::generator::{plan_draw, plan_seeded_draw};

enum Bounds {
    Real(Distribution),
    /// The upper bound is `span` above the lower one.
    Integer {
        from: i64,
        span: u64,
    },
}

/// The first input is the shape. The bounds are two more inputs, or floating-point arguments, or
/// else 0 and the type's largest value. The integer arguments are the type and a seed.
pub fn uniform(call: Call) -> Result<Plan> {
    let [sides] = call.first_inputs()?;
    let named_type = DType::from_code(call.int_or(0, DType::F32.code()))?;
    let dtype = output_type(&call, named_type);
    let bounds =
        if dtype.is_float() { real_bounds(&call, dtype)? } else { integer_bounds(&call, dtype)? };
    let spec = Spec::new(dtype, &listed_shape(call.cx, sides, &[])?);
    plan_seeded_draw(call, spec, own_generator(&call), move |cx, generator, output| match bounds {
        Bounds::Real(distribution) => cx.draw(distribution, generator, &[], output),
        Bounds::Integer { from, span } => cx.draw_uniform_integers(generator, from, span, output),
    })
}

fn own_generator(call: &Call) -> Option<Generator> {
    let seed = call.int_or(1, 0);
    let node = u64::from(seed as u32 ^ 0xDEAD_BEEF);
    (seed != 0).then(|| call.generator.get().with_states(seed as u64, node))
}

fn given_bound(call: &Call, which: usize) -> Result<Option<f64>> {
    if call.inputs.len() > 1 {
        let bound = call.inputs.get(1 + which);
        return bound.map(|&bound| only_element(bound, "a bound")).transpose();
    }
    Ok(call.floats.get(..2).map(|bounds| bounds[which]))
}

fn real_bounds(call: &Call, dtype: DType) -> Result<Bounds> {
    let largest = match dtype {
        DType::F16 => f16::MAX.into(),
        DType::BF16 => bf16::MAX.into(),
        // nd4j-native's, two steps short of the true one.
        DType::F32 => 3.402_823e38,
        _ => f64::MAX,
    };
    let from = given_bound(call, 0)?.unwrap_or(0.0);
    let to = given_bound(call, 1)?.unwrap_or(largest);
    let distribution = Distribution::Uniform { from, to };
    checks::distribution(distribution, dtype)?;
    Ok(Bounds::Real(distribution))
}

/// A bound in an integer array may have more digits than a double.
fn given_integer_bound(call: &Call, which: usize) -> Result<Option<i128>> {
    let bound = match call.inputs.get(1 + which) {
        Some(&exact) if exact.dtype() == DType::U64 => {
            only_element::<u64>(exact, "a bound")?.into()
        }
        Some(&exact) if !exact.dtype().is_float() => only_element::<i64>(exact, "a bound")?.into(),
        _ => {
            let Some(bound) = given_bound(call, which)? else { return Ok(None) };
            FINITE.value("a bound", bound)?;
            bound as i128
        }
    };
    Ok(Some(bound))
}

fn integer_bounds(call: &Call, dtype: DType) -> Result<Bounds> {
    ensure!(dtype != DType::Bool, "the output must have a numeric type");
    let is_signed = matches!(dtype, DType::I8 | DType::I16 | DType::I32 | DType::I64);
    let end = 1_i128 << (8 * dtype.width() - usize::from(is_signed));
    let from = given_integer_bound(call, 0)?.unwrap_or(0);
    let to = given_integer_bound(call, 1)?.unwrap_or(end - 1);
    ensure!(from <= to, "the lower bound {from} is above the upper bound {to}");
    let least = if is_signed { -end } else { 0 };
    let fits = (least..end).contains(&from) && to <= end;
    ensure!(fits, "the bounds {from} and {to} do not fit {dtype}");
    let span = u64::try_from(to - from).unwrap_or(u64::MAX);
    Ok(Bounds::Integer { from: from as i64, span })
}

/// Fills its output with integers from 0 to the integer argument, which counts as inside.
pub fn integers(call: Call) -> Result<Plan> {
    let [most] = call.first_ints()?;
    ensure!(most >= 0, "the bound must be positive");
    let Some(&model) = call.outputs.first() else {
        return Err(invalid!("an output is needed, to give the shape"));
    };
    plan_draw(call, Spec::like(model), move |cx, generator, output| {
        cx.draw_integers(generator, 0, most as u64, output)
    })
}
