//! What every call goes through: hold the operands, rule out overlap, plan, fit the outputs, run.

use std::panic::{AssertUnwindSafe, catch_unwind};

use nd4rs_core::memory::{Intent, Pin};
use nd4rs_core::{
    Access, Error, Layout, Order, Output, Result, Strided, Tensor, View, device, ensure,
    shape_cache,
};
use nd4rs_dispatch::Context;
use nd4rs_op::{Arguments, Call, Identity, Op, Plan, Reshaped, Spec, Specs};
use smallvec::SmallVec;

use crate::operand::Operand;
use crate::placement::{Placement, Residences};

/// The most arrays that an error message lists on either side.
const LISTED_OPERANDS: usize = 8;

/// Runs an op. If the call is refused, no output has changed.
pub fn execute(
    cx: &Context,
    op: &Op,
    inputs: &[Operand],
    outputs: &[Operand],
    arguments: &Arguments,
) -> Result<()> {
    with_call(cx, op, inputs, outputs, arguments, |call, placement| {
        check_counts(op, call)?;
        let mut is_apart = true;
        for output in call.outputs {
            ensure!(!output.repeats_elements(), "an output has a stride of 0");
            is_apart &= !call.inputs.iter().any(|input| clobbers(op, call, output, input));
        }
        let is_plain = is_apart
            && placement.is_none()
            && op.changed_inputs == 0
            && outputs.iter().all(Operand::is_plain);
        if is_plain && let Some(outcome) = op.behaviour.run_if_plain(call) {
            return outcome;
        }
        let held = Held { op, call, inputs, outputs, placement };
        if is_apart { held.plan_and_run(*call) } else { held.run_on_copies() }
    })
}

/// As [`execute`], into the outputs that `supply` gives once it knows what they must be. The plan
/// waits meanwhile, and is made again only if they are not those, or overlap an input. An error of
/// `supply` passes unchanged.
pub fn execute_supplied<'o>(
    cx: &Context,
    op: &Op,
    inputs: &[Operand],
    arguments: &Arguments,
    supply: impl FnOnce(&[Spec]) -> Result<Vec<Operand<'o>>>,
) -> Result<Vec<Operand<'o>>> {
    // The outer result is that of planning.
    with_call(cx, op, inputs, &[], arguments, |planned, planned_placement| {
        let plan = plan_without_outputs(op, *planned)?;
        Ok(supply(plan.specs()).and_then(|outputs| {
            with_call(cx, op, inputs, &outputs, arguments, |call, placement| {
                let held = Held { op, call, inputs, outputs: &outputs, placement };
                held.resume(plan, planned.cx, planned_placement)
            })?;
            Ok(outputs)
        }))
    })?
}

/// A call whose operands are held.
struct Held<'a> {
    op: &'a Op,
    call: &'a Call<'a>,
    inputs: &'a [Operand<'a>],
    outputs: &'a [Operand<'a>],
    placement: Option<&'a Placement<'a>>,
}

impl Held<'_> {
    /// `call` is the held one, perhaps with copies for inputs.
    #[inline(never)]
    fn plan_and_run(&self, call: Call) -> Result<()> {
        self.run(self.op.behaviour.plan(call)?, call.cx, call)
    }

    /// Runs a plan that was made from the inputs alone, while they had `planned` for a placement.
    fn resume<'p>(
        &self,
        plan: Plan<'p>,
        cx: &'p Context,
        planned: Option<&Placement>,
    ) -> Result<()> {
        let call = self.call;
        for output in call.outputs {
            ensure!(!output.repeats_elements(), "an output has a stride of 0");
        }
        let meets_input = |output| call.inputs.iter().any(|input| input.overlaps(output));
        let is_as_planned = |(output, spec): (&Output, &Spec)| {
            output.dtype() == spec.dtype && output.shape() == spec.shape.as_slice()
        };
        // Some ops adapt to other outputs than they would ask for, but only if they see them.
        if call.outputs.iter().any(meets_input)
            || !call.outputs.iter().zip(plan.specs()).all(is_as_planned)
        {
            drop(plan);
            return self.run_on_copies();
        }
        // The plan's views of the inputs still refer to their first residences.
        let placement = planned
            .zip(self.placement)
            .map(|(planned, whole)| Placement { inputs: planned.inputs, outputs: whole.outputs });
        Held { placement: placement.as_ref(), ..*self }.run(plan, cx, *call)
    }

    #[inline(always)]
    fn run<'p>(&self, plan: Plan<'p>, cx: &'p Context, call: Call) -> Result<()> {
        let fits = have_exact_shapes(self.op, call.outputs, plan.specs())?;
        let run = || if fits { plan.run(cx, call.outputs) } else { run_reshaped(plan, cx, call) };
        let replaces = |output: &Output| {
            output.fills_reach() && !self.op.behaviour.traits(&call).reads_outputs
        };
        if let Some(placement) = self.placement {
            return placement.run(self.op, self.call, replaces, run);
        }
        for (operand, output) in self.outputs.iter().zip(call.outputs) {
            operand.acquire_host(|| replaces(output))?;
        }
        for input in self.inputs.iter().take(self.op.changed_inputs) {
            Operand { intent: Intent::Write as i64, ..*input }.acquire_host(|| false)?;
        }
        run()
    }

    /// Gives the op copies of the inputs that its outputs would clobber.
    #[cold]
    fn run_on_copies(&self) -> Result<()> {
        let (op, call) = (self.op, self.call);
        op.behaviour.check_overlaps(call)?;
        let copy_if_clobbered = |input: &View| {
            let is_clobbered = call.outputs.iter().any(|output| clobbers(op, call, output, input));
            is_clobbered
                .then(|| call.cx.duplicate(*input, input.dtype(), input.order()))
                .transpose()
        };
        let copies: Vec<Option<Tensor>> =
            call.inputs.iter().map(copy_if_clobbered).collect::<Result<_>>()?;
        let inputs: Vec<View> = or_copies(call.inputs, &copies);
        let changed: Vec<Output> = or_copies(call.changed, &copies);
        self.plan_and_run(Call { inputs: &inputs, changed: &changed, ..*call })
    }
}

fn or_copies<'a, A: Access>(
    arrays: &[Strided<'a, A>],
    copies: &'a [Option<Tensor>],
) -> Vec<Strided<'a, A>> {
    let pairs = arrays.iter().zip(copies);
    pairs.map(|(&array, copy)| copy.as_ref().map_or(array, Tensor::strided)).collect()
}

/// What the outputs of a call would have to be.
pub fn output_specs(
    cx: &Context,
    op: &Op,
    inputs: &[Operand],
    arguments: &Arguments,
) -> Result<Specs> {
    with_call(cx, op, inputs, &[], arguments, |call, _| {
        plan_without_outputs(op, *call).map(Plan::into_specs)
    })
}

/// Also checks that arrays can have the shapes that the plan asks for.
#[inline]
pub(crate) fn plan_without_outputs<'a>(op: &Op, call: Call<'a>) -> Result<Plan<'a>> {
    check_counts(op, &call)?;
    let plan = op.behaviour.plan(call)?;
    for spec in plan.specs() {
        shape_cache::check_rank(spec.shape.len())?;
        Layout::dense(&spec.shape, Order::RowMajor)?;
    }
    Ok(plan)
}

/// Holds the operands around `action`, and makes any error or panic name the op, the types and the
/// shapes.
#[inline]
fn with_call<T>(
    cx: &Context,
    op: &Op,
    inputs: &[Operand],
    outputs: &[Operand],
    arguments: &Arguments,
    action: impl FnOnce(&Call, Option<&Placement>) -> Result<T>,
) -> Result<T> {
    caught(|| {
        let mut pins: SmallVec<[Option<Pin>; 6]> = SmallVec::new();
        let mut views: SmallVec<[View; 6]> = SmallVec::new();
        for operand in inputs.iter().chain(outputs) {
            // SAFETY: `pins` outlives every use of `views`.
            let (pin, view) = unsafe { operand.hold() }?;
            pins.push(pin);
            views.push(view);
        }
        let (residences, placement, placed);
        let (views, placement) = if device::has_gpu() {
            residences = Residences::of(inputs, outputs)?;
            placed = residences.place(&views);
            placement = residences.split(inputs.len());
            (placed.as_slice(), Some(&placement))
        } else {
            // Inputs come first, because the shapes of some ops depend on their values.
            inputs.iter().try_for_each(|input| input.acquire_host(|| false))?;
            (views.as_slice(), None)
        };
        let (input_views, output_views) = views.split_at(inputs.len());
        let changed = &input_views[..op.changed_inputs.min(inputs.len())];
        // SAFETY: a storage's memory is writable, and the caller gave these operands to be written.
        let (output_views, changed) =
            unsafe { (View::as_outputs(output_views), View::as_outputs(changed)) };
        let call = Call { inputs: input_views, outputs: output_views, changed, arguments, cx };
        let outcome = action(&call, placement);
        outputs.iter().chain(&inputs[..changed.len()]).for_each(Operand::end_write);
        outcome
    })
    .map_err(|error| {
        error.within(format_args!(
            "Op {}({}) -> ({})",
            op.name,
            describe(inputs),
            describe(outputs)
        ))
    })
}

#[inline]
pub(crate) fn caught<T>(attempt: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(attempt))
        .unwrap_or_else(|payload| Err(Error::from_panic(payload.as_ref())))
}

#[cold]
fn describe(operands: &[Operand]) -> String {
    let describe_one = |operand: &Operand| {
        let dtype = operand
            .shape
            .dtype()
            .map_or_else(|_| "non-numeric".to_owned(), |dtype| dtype.to_string());
        format!("{dtype}{:?}", operand.shape.layout().shape())
    };
    let mut parts: Vec<String> = operands.iter().take(LISTED_OPERANDS).map(describe_one).collect();
    if operands.len() > LISTED_OPERANDS {
        parts.push(format!("and {} more", operands.len() - LISTED_OPERANDS));
    }
    parts.join(", ")
}

#[inline]
fn check_counts(op: &Op, call: &Call) -> Result<()> {
    if let Identity::Custom(signature) = op.identity {
        let has = |given: usize, least: i8| given as isize >= isize::from(least);
        let inputs = signature.inputs - i8::from(signature.has_optional_input);
        ensure!(has(call.inputs.len(), inputs), "{inputs} inputs are needed");
        ensure!(
            has(call.ints.len(), signature.ints),
            "{} integer arguments are needed",
            signature.ints
        );
        ensure!(
            has(call.floats.len(), signature.floats),
            "{} floating-point arguments are needed",
            signature.floats
        );
    }
    Ok(())
}

/// Checks that each output has the shape that the op needs, or can take it.
fn have_exact_shapes(op: &Op, outputs: &[Output], specs: &[Spec]) -> Result<bool> {
    ensure!(outputs.len() == specs.len(), "{} outputs are needed", specs.len());
    let mut are_exact = true;
    for (&output, spec) in outputs.iter().zip(specs) {
        if !output.shape().iter().eq(&spec.shape) {
            ensure!(can_reshape(op, output, spec), "the output must have shape {:?}", spec.shape);
            are_exact = false;
        }
    }
    Ok(are_exact)
}

/// A legacy op takes an output of the right length in any shape. Others allow only axes of size one
/// to differ.
fn can_reshape(op: &Op, output: Output, spec: &Spec) -> bool {
    let is_long = |size: &&usize| **size != 1;
    let len = spec.shape.iter().try_fold(1_usize, |len, &size| len.checked_mul(size));
    let pairs_by_length = matches!(op.identity, Identity::Legacy(..)) || output.is_empty();
    len == Some(output.len())
        && (pairs_by_length
            || output.shape().iter().filter(is_long).eq(spec.shape.iter().filter(is_long)))
}

/// Whether writing `output` could change elements of `input` that the op has yet to read.
#[inline]
fn clobbers(op: &Op, call: &Call, output: &Output, input: &View) -> bool {
    input.overlaps(output) && !(input.coincides(output) && op.behaviour.traits(call).works_in_place)
}

/// Gives the plan outputs of the exact shapes.
#[cold]
fn run_reshaped<'p, 'a>(plan: Plan<'p>, cx: &'p Context, call: Call<'a>) -> Result<()> {
    let fit = |(&output, spec): (&Output<'a>, &Spec)| {
        if output.shape() == spec.shape.as_slice() {
            Ok(Reshaped::unchanged(output))
        } else if call.inputs.iter().any(|input| input.overlaps(&output)) {
            // Under another shape it would no longer coincide with that input.
            Reshaped::copied(cx, output, &spec.shape, Order::RowMajor)
        } else {
            Reshaped::new(cx, output, &spec.shape)
        }
    };
    let fitted: Vec<_> = call.outputs.iter().zip(plan.specs()).map(fit).collect::<Result<_>>()?;
    let outputs: Vec<Output> = fitted.iter().map(Reshaped::output).collect();
    plan.run(cx, &outputs)?;
    fitted.iter().try_for_each(|output| output.write_back(cx))
}

#[cfg(test)]
mod tests;
