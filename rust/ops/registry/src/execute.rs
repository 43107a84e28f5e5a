//! What every call goes through: hold the operands, check the call, fit the outputs, rule out overlap, run.

use std::panic::{AssertUnwindSafe, catch_unwind};

use nd4rs_core::memory::{Intent, Pin};
use nd4rs_core::{Error, Layout, Order, Result, Tensor, View, device, ensure, shape_cache};
use nd4rs_cpu::copy::duplicate;
use nd4rs_op::{Arguments, Call, Identity, Op, Reshaped, Spec, Specs};
use smallvec::SmallVec;

use crate::operand::Operand;
use crate::placement::Placement;

/// The most arrays that an error message lists on either side.
const LISTED_OPERANDS: usize = 8;

/// Runs an op. If the call is refused, no output has changed.
pub fn execute(op: &Op, inputs: &[Operand], outputs: &[Operand], arguments: &Arguments) -> Result<()> {
    with_call(op, inputs, outputs, arguments, |call, placement| {
        check_counts(op, call)?;
        let mut is_ready = op.behaviour.fits_plainly(call) || have_exact_shapes(op, call)?;
        let traits = op.behaviour.traits(call);
        for &output in call.outputs {
            ensure!(!output.repeats_elements(), "an output has a stride of 0");
            is_ready &= !call.inputs.iter().any(|input| clashes(input, &output, traits.works_in_place));
        }
        let run = || if is_ready { op.behaviour.run_kernels(call) } else { run_through_copies(op, call) };
        let replaces = |output: &View| output.fills_reach() && !traits.reads_outputs;
        if let Some(placement) = placement {
            return placement.run(op, call, replaces, run);
        }
        for (operand, output) in outputs.iter().zip(call.outputs) {
            operand.acquire_host(|| replaces(output))?;
        }
        for input in inputs.iter().take(op.changed_inputs) {
            Operand { intent: Intent::Write as i64, ..*input }.acquire_host(|| false)?;
        }
        run()
    })
}

/// What the outputs of a call would have to be.
pub fn output_specs(op: &Op, inputs: &[Operand], arguments: &Arguments) -> Result<Specs> {
    with_call(op, inputs, &[], arguments, |call, _| {
        check_counts(op, call)?;
        let specs = op.behaviour.shapes(call)?;
        for spec in &specs {
            shape_cache::check_rank(spec.shape.len())?;
            Layout::dense(&spec.shape, Order::RowMajor)?;
        }
        Ok(specs)
    })
}

/// Holds the operands around `action`, and makes any error or panic name the op, the types and the shapes.
#[inline]
fn with_call<T>(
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
        let (placement, placed);
        let (views, placement) = if device::has_gpu() {
            placement = Placement::of(inputs, outputs)?;
            placed = placement.place(&views);
            (placed.as_slice(), Some(&placement))
        } else {
            // Inputs come first, because the shapes of some ops depend on their values.
            inputs.iter().try_for_each(|input| input.acquire_host(|| false))?;
            (views.as_slice(), None)
        };
        let (input_views, output_views) = views.split_at(inputs.len());
        action(&Call { inputs: input_views, outputs: output_views, arguments }, placement)
    })
    .map_err(|error| error.within(format_args!("Op {}({}) -> ({})", op.name, describe(inputs), describe(outputs))))
}

#[inline]
pub(crate) fn caught<T>(attempt: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(attempt)).unwrap_or_else(|payload| Err(Error::from_panic(payload.as_ref())))
}

#[cold]
fn describe(operands: &[Operand]) -> String {
    let describe_one = |operand: &Operand| {
        let dtype = operand.shape.dtype().map_or_else(|_| "non-numeric".to_owned(), |dtype| dtype.to_string());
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
        ensure!(has(call.ints.len(), signature.ints), "{} integer arguments are needed", signature.ints);
        ensure!(has(call.floats.len(), signature.floats), "{} floating-point arguments are needed", signature.floats);
    }
    Ok(())
}

/// Checks the call, and that each output has the shape that the op needs or can take it.
fn have_exact_shapes(op: &Op, call: &Call) -> Result<bool> {
    let specs = op.behaviour.shapes(call)?;
    ensure!(call.outputs.len() == specs.len(), "{} outputs are needed", specs.len());
    let mut are_exact = true;
    for (&output, spec) in call.outputs.iter().zip(&specs) {
        if !output.shape().iter().eq(&spec.shape) {
            ensure!(can_reshape(op, output, spec), "the output must have shape {:?}", spec.shape);
            are_exact = false;
        }
    }
    Ok(are_exact)
}

/// A legacy op takes an output of the right length in any shape. Others allow only axes of size one to differ.
fn can_reshape(op: &Op, output: View, spec: &Spec) -> bool {
    let is_long = |size: &&usize| **size != 1;
    let len = spec.shape.iter().try_fold(1_usize, |len, &size| len.checked_mul(size));
    let pairs_by_length = matches!(op.identity, Identity::Legacy(..)) || output.is_empty();
    len == Some(output.len())
        && (pairs_by_length || output.shape().iter().filter(is_long).eq(spec.shape.iter().filter(is_long)))
}

/// Whether writing `output` could change elements of `input` that the kernel has yet to read.
#[inline]
fn clashes(input: &View, output: &View, works_in_place: bool) -> bool {
    input.overlaps(output) && !(works_in_place && input.coincides(output))
}

/// Gives the kernel outputs of the exact shapes, and copies of the inputs that those would clobber.
#[cold]
fn run_through_copies(op: &Op, call: &Call) -> Result<()> {
    let specs = op.behaviour.shapes(call)?;
    let fit = |(&output, spec): (_, &Spec)| {
        let output: View = output;
        if output.shape() == spec.shape.as_slice() {
            Ok(Reshaped::unchanged(output))
        } else {
            Reshaped::new(output, &spec.shape)
        }
    };
    let fitted: Vec<Reshaped> = call.outputs.iter().zip(&specs).map(fit).collect::<Result<_>>()?;
    let outputs: Vec<View> = fitted.iter().map(Reshaped::view).collect();
    let works_in_place = op.behaviour.traits(call).works_in_place;
    let copy_if_clobbered = |input: &View| {
        let is_clobbered = outputs.iter().any(|output| clashes(input, output, works_in_place));
        is_clobbered.then(|| duplicate(*input, input.dtype(), input.order())).transpose()
    };
    let copies: Vec<Option<Tensor>> = call.inputs.iter().map(copy_if_clobbered).collect::<Result<_>>()?;
    let inputs: Vec<View> =
        call.inputs.iter().zip(&copies).map(|(&input, copy)| copy.as_ref().map_or(input, Tensor::view)).collect();
    op.behaviour.run_kernels(&Call { inputs: &inputs, outputs: &outputs, arguments: call.arguments })?;
    fitted.iter().for_each(Reshaped::write_back);
    Ok(())
}
