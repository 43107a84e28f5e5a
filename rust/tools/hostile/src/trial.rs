//! Runs one call, and judges how it ended.

use std::cell::Cell;

use nd4rs_core::memory::Intent;
use nd4rs_core::{ErrorKind, Generator, Result};
use nd4rs_dispatch::Context;
use nd4rs_op::{Arguments, Op};
use nd4rs_ops::Operand;

use crate::buffer::Buffer;
use crate::plan::{Array, Plan};

/// A spoiled call may be sound but enormous. Then only its shape function is tried.
const MOST_ELEMENTS: usize = 30_000;

pub enum Ending {
    Result,
    Refusal,
    TooLargeToTry,
    Fault(String),
}

fn buffers(arrays: &[Array]) -> Option<Vec<Buffer>> {
    arrays
        .iter()
        .map(|array| if array.element_count() > MOST_ELEMENTS { None } else { Buffer::of(array) })
        .collect()
}

fn operands(buffers: &[Buffer], intent: Intent) -> Vec<Operand<'_>> {
    buffers.iter().map(|buffer| buffer.operand(intent)).collect()
}

fn with_arguments<T>(plan: &Plan, action: impl FnOnce(&Arguments) -> T) -> T {
    let generator = &Cell::new(Generator::default().seeded(1));
    action(&Arguments {
        ints: &plan.ints,
        floats: &plan.floats,
        flags: &plan.flags,
        dtypes: &plan.dtypes,
        generator,
    })
}

fn ending_of(outcome: Result<()>) -> Ending {
    match outcome {
        Ok(()) => Ending::Result,
        Err(error) if error.kind() == ErrorKind::Internal => Ending::Fault(error.to_string()),
        Err(_) => Ending::Refusal,
    }
}

/// Gives the call the outputs that the op asks for, if it asks for any, and lets `finish` change it
/// once more.
pub fn run(op: &Op, plan: &mut Plan, finish: impl FnOnce(&mut Plan)) -> Ending {
    let Some(inputs) = buffers(&plan.inputs) else { return Ending::TooLargeToTry };
    let reads = operands(&inputs, Intent::Read);
    match with_arguments(plan, |arguments| {
        nd4rs_ops::output_specs(&Context::default(), op, &reads, arguments)
    }) {
        Ok(_) if plan.keeps_outputs => {}
        Ok(specs) => {
            plan.outputs =
                specs.iter().map(|spec| Array::new(spec.dtype, &spec.shape, &[7.0])).collect()
        }
        Err(error) if error.kind() == ErrorKind::Internal => return ending_of(Err(error)),
        Err(_) => {}
    }
    if plan.outputs.len() > MOST_ELEMENTS {
        return Ending::TooLargeToTry;
    }
    finish(plan);
    let Some(outputs) = buffers(&plan.outputs) else { return Ending::TooLargeToTry };
    let mut writes = operands(&outputs, Intent::Overwrite);
    if let Some((output, input)) = plan.alias {
        writes[output] = inputs[input].operand(Intent::Overwrite);
    }
    let outcome = with_arguments(plan, |arguments| {
        nd4rs_ops::execute(&Context::default(), op, &reads, &writes, arguments)
    });

    let mut all = inputs.iter().chain(&outputs);
    let may_change = |input: usize| {
        input < op.changed_inputs || plan.alias.is_some_and(|alias| alias.1 == input)
    };
    match &outcome {
        Err(error) if error.kind() != ErrorKind::Internal && all.any(Buffer::has_changed) => {
            Ending::Fault(format!("an array changed, though the call was refused: {error}"))
        }
        Ok(()) if all.any(Buffer::has_changed_gaps) => {
            Ending::Fault("it wrote between an array's elements".into())
        }
        Ok(())
            if (0..inputs.len()).any(|input| !may_change(input) && inputs[input].has_changed()) =>
        {
            Ending::Fault("it changed an input".into())
        }
        _ => ending_of(outcome),
    }
}
