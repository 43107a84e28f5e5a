use nd4rs_core::{DType, Dims, Element, Result, View, ensure, invalid};
use nd4rs_cpu::sequence::{count_floats, count_integers};
use nd4rs_op::{Behaviour, Call, Spec, Specs};

use crate::arguments::{count, scalar_of};
use crate::plan::Plan;

/// Counts up to a limit that it leaves out. The limit, or the start, the limit and perhaps the step, are scalar inputs,
/// or else integer arguments, or else floats.
pub struct Range;

enum Bounds {
    Integers([i64; 3]),
    Floats([f64; 3]),
}

fn start_limit_step<T: Element>(given: &[T]) -> Result<[T; 3]> {
    match *given {
        [limit] => Ok([0.convert(), limit, 1.convert()]),
        [start, limit] => Ok([start, limit, 1.convert()]),
        [start, limit, step, ..] => Ok([start, limit, step]),
        [] => Err(invalid!("the limit is missing")),
    }
}

fn scalars<T: Element>(inputs: &[View]) -> Result<Vec<T>> {
    inputs.iter().map(|&input| scalar_of(input)).collect()
}

/// The bounds, and the type that they suggest.
fn bounds(call: &Call) -> Result<(Bounds, DType)> {
    Ok(match call.inputs.first() {
        Some(first) if call.inputs.iter().any(|input| input.dtype().is_float()) => {
            (Bounds::Floats(start_limit_step(&scalars(call.inputs)?)?), first.dtype())
        }
        Some(first) => (Bounds::Integers(start_limit_step(&scalars(call.inputs)?)?), first.dtype()),
        None if call.ints.is_empty() => (Bounds::Floats(start_limit_step(call.floats)?), DType::F32),
        None => {
            let fits_int = call.ints.iter().all(|&bound| i32::try_from(bound).is_ok());
            (Bounds::Integers(start_limit_step(call.ints)?), if fits_int { DType::I32 } else { DType::I64 })
        }
    })
}

impl Behaviour for Range {
    fn shapes(&self, call: &Call) -> Result<Specs> {
        let (bounds, dtype) = bounds(call)?;
        let steps = match bounds {
            Bounds::Floats([start, limit, step]) => (limit - start) / step,
            Bounds::Integers([start, limit, step]) => (i128::from(limit) - i128::from(start)) as f64 / step as f64,
        };
        ensure!(steps >= 0.0 && steps.is_finite(), "the step never reaches the limit");
        Spec::new(call.dtype_or(dtype)?, &[steps.ceil() as usize]).alone()
    }

    fn run_kernels(&self, call: &Call) -> Result<()> {
        match bounds(call)?.0 {
            Bounds::Floats([start, _, step]) => count_floats(start, step, call.outputs[0]),
            Bounds::Integers([start, _, step]) => count_integers(start, &[step], call.outputs[0]),
        }
    }
}

/// The first value, the last and the count are three inputs, or two floats and an integer.
pub fn evenly_spaced(call: Call) -> Result<Plan> {
    let ([first, last], len, dtype) = match *call.inputs {
        [first, last, len] => ([scalar_of(first)?, scalar_of(last)?], scalar_of(len)?, first.dtype()),
        _ => (call.first_floats()?, call.first_ints::<1>()?[0], call.dtype_or(DType::F32)?),
    };
    let step = if len > 1 { (last - first) / (len - 1) as f64 } else { 0.0 };
    Plan::one(Spec::new(dtype, &[count(len)?]), move |output| count_floats(first, step, output))
}

/// The offset of every element of a layout. The integer arguments are its shape, then its strides.
pub struct Offsets;

impl Behaviour for Offsets {
    fn shapes(&self, call: &Call) -> Result<Specs> {
        let sides = &call.ints[..call.ints.len() / 2];
        let shape: Option<Dims> = sides.iter().map(|&side| usize::try_from(side).ok()).collect();
        Spec::new(DType::I64, &shape.ok_or_else(|| invalid!("shape {sides:?} has a negative side"))?).alone()
    }

    fn run_kernels(&self, call: &Call) -> Result<()> {
        count_integers(0, &call.ints[call.ints.len() / 2..], call.outputs[0])
    }
}
