use nd4rs_core::{DType, Dims, Element, Result, View, invalid};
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
        let len = match bounds {
            Bounds::Floats([start, limit, step]) => {
                let steps = (limit - start) / step;
                (steps >= 0.0 && steps.is_finite()).then_some(steps.ceil() as usize)
            }
            Bounds::Integers([start, limit, step]) => {
                let reaches = step != 0 && (start == limit || (start < limit) == (step > 0));
                reaches.then(|| limit.abs_diff(start).div_ceil(step.unsigned_abs()) as usize)
            }
        };
        let len = len.ok_or_else(|| invalid!("the step never reaches the limit"))?;
        Spec::new(call.dtype_or(dtype)?, &[len]).alone()
    }

    fn run_kernels(&self, call: &Call) -> Result<()> {
        match bounds(call)?.0 {
            Bounds::Floats([start, _, step]) => count_from(start, step, call.outputs[0]),
            Bounds::Integers([start, _, step]) => count_integers(start, &[step], call.outputs[0]),
        }
    }
}

fn whole(value: f64) -> Option<i64> {
    (value.fract() == 0.0 && value.abs() < i64::MAX as f64).then_some(value as i64)
}

/// Counts in integers if the numbers and the output are whole, since sums of floats skip some beyond 2^53.
fn count_from(start: f64, step: f64, output: View) -> Result<()> {
    match (whole(start), whole(step)) {
        (Some(start), Some(step)) if !output.dtype().is_float() => count_integers(start, &[step], output),
        _ => count_floats(start, step, output),
    }
}

/// The first value and the step, if the ends are integer inputs that lie a whole number of steps apart.
fn integer_steps(inputs: &[View], len: i64) -> Result<Option<[i64; 2]>> {
    let &[first, last, _] = inputs else { return Ok(None) };
    if first.dtype().is_float() || last.dtype().is_float() {
        return Ok(None);
    }
    let (first, steps) = (scalar_of::<i64>(first)?, len.max(2) - 1);
    let span = scalar_of::<i64>(last)?.checked_sub(first);
    Ok(span.filter(|span| span % steps == 0).map(|span| [first, span / steps]))
}

/// The first value, the last and the count are three inputs, or two floats and an integer.
pub fn evenly_spaced(call: Call) -> Result<Plan> {
    let ([first, last], len, dtype) = match *call.inputs {
        [first, last, len] => ([scalar_of(first)?, scalar_of(last)?], scalar_of(len)?, first.dtype()),
        _ => (call.first_floats()?, call.first_ints::<1>()?[0], DType::F32),
    };
    let spec = Spec::new(call.dtype_or(dtype)?, &[count(len)?]);
    if let Some([first, step]) = integer_steps(call.inputs, len)? {
        return Plan::one(spec, move |output| count_integers(first, &[step], output));
    }
    let step = if len > 1 { (last - first) / (len - 1) as f64 } else { 0.0 };
    Plan::one(spec, move |output| count_from(first, step, output))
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
