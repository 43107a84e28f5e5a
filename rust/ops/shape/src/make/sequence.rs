use nd4rs_core::{DType, Dims, Element, Output, Result, View, invalid};
use nd4rs_dispatch::Context;
use nd4rs_op::arguments::{count, scalar_of};
use nd4rs_op::{Call, Plan, Spec};

/// A start, a limit and a step.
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
fn bounds(call: Call) -> Result<(Bounds, DType)> {
    Ok(match call.inputs.first() {
        Some(first) if call.inputs.iter().any(|input| input.dtype().is_float()) => {
            (Bounds::Floats(start_limit_step(&scalars(call.inputs)?)?), first.dtype())
        }
        Some(first) => (Bounds::Integers(start_limit_step(&scalars(call.inputs)?)?), first.dtype()),
        None if call.ints.is_empty() => {
            (Bounds::Floats(start_limit_step(call.floats)?), DType::F32)
        }
        None => {
            let fits_int = call.ints.iter().all(|&bound| i32::try_from(bound).is_ok());
            let dtype = if fits_int { DType::I32 } else { DType::I64 };
            (Bounds::Integers(start_limit_step(call.ints)?), dtype)
        }
    })
}

impl Bounds {
    /// None if the step never reaches the limit.
    fn count(&self) -> Option<usize> {
        match *self {
            Self::Floats([start, limit, step]) => {
                let steps = (limit - start) / step;
                (steps >= 0.0 && steps.is_finite()).then_some(steps.ceil() as usize)
            }
            Self::Integers([start, limit, step]) => {
                let reaches = step != 0 && (start == limit || (start < limit) == (step > 0));
                reaches.then(|| limit.abs_diff(start).div_ceil(step.unsigned_abs()) as usize)
            }
        }
    }
}

/// Counts up to a limit that it leaves out. The limit, or the start, the limit and perhaps the
/// step, are scalar inputs, or else integer arguments, or else floats.
pub fn range(call: Call) -> Result<Plan> {
    let (bounds, dtype) = bounds(call)?;
    let len = bounds.count().ok_or_else(|| invalid!("the step never reaches the limit"))?;
    Plan::one(Spec::new(call.dtype_or(dtype)?, &[len]), move |cx, output| match bounds {
        Bounds::Floats([start, _, step]) => count_from(cx, start, step, output),
        Bounds::Integers([start, _, step]) => cx.count_integers(start, &[step], output),
    })
}

fn whole(value: f64) -> Option<i64> {
    (value.fract() == 0.0 && value.abs() < i64::MAX as f64).then_some(value as i64)
}

/// Counts in integers if the numbers and the output are whole, since sums of floats skip some
/// beyond 2^53.
fn count_from(cx: &Context, start: f64, step: f64, output: Output) -> Result<()> {
    match (whole(start), whole(step)) {
        (Some(start), Some(step)) if !output.dtype().is_float() => {
            cx.count_integers(start, &[step], output)
        }
        _ => cx.count_floats(start, step, output),
    }
}

/// The first value and the step, if the ends are integer inputs that lie a whole number of steps
/// apart.
fn integer_steps(inputs: &[View], len: i64) -> Result<Option<[i64; 2]>> {
    let &[first, last, _] = inputs else { return Ok(None) };
    if first.dtype().is_float() || last.dtype().is_float() {
        return Ok(None);
    }
    let first = scalar_of::<i64>(first)?;
    let steps = len.max(2) - 1;
    let span = scalar_of::<i64>(last)?.checked_sub(first);
    Ok(span.filter(|span| span % steps == 0).map(|span| [first, span / steps]))
}

/// The first value, the last and the count are three inputs, or two floats and an integer.
pub fn evenly_spaced(call: Call) -> Result<Plan> {
    let ([first, last], len, dtype) = match *call.inputs {
        [first, last, len] => {
            ([scalar_of(first)?, scalar_of(last)?], scalar_of(len)?, first.dtype())
        }
        _ => (call.first_floats()?, call.first_ints::<1>()?[0], DType::F32),
    };
    let spec = Spec::new(call.dtype_or(dtype)?, &[count(len)?]);
    if let Some([first, step]) = integer_steps(call.inputs, len)? {
        return Plan::one(spec, move |cx, output| cx.count_integers(first, &[step], output));
    }
    let step = if len > 1 { (last - first) / (len - 1) as f64 } else { 0.0 };
    Plan::one(spec, move |cx, output| count_from(cx, first, step, output))
}

/// The offset of every element of a layout. The integer arguments are its shape, then its strides.
pub fn offsets(call: Call) -> Result<Plan> {
    let (sides, strides) = call.arguments.ints.split_at(call.ints.len() / 2);
    let shape: Option<Dims> = sides.iter().map(|&side| usize::try_from(side).ok()).collect();
    let shape = shape.ok_or_else(|| invalid!("shape {sides:?} has a negative side"))?;
    Plan::one(Spec::new(DType::I64, &shape), move |cx, output| {
        cx.count_integers(0, strides, output)
    })
}
