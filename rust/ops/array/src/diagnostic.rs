//! Ops for looking at a program, and not for computing.

use nd4rs_core::{DType, Layout, Order, Result, View};
use nd4rs_cpu::copy::copy;
use nd4rs_cpu::inspect::statistics;
use nd4rs_op::{Behaviour, Call, Op, Spec, Specs, Traits};

pub static OPS: &[Op] = &[Op::internal("inspect", &Inspect), Op::custom("noop", [-2, -2, 0, 0], &Nothing).in_place()];

const SHAPE: &[usize] = &[9];

/// Behind the executioner's `inspectArray`.
struct Inspect;

impl Behaviour for Inspect {
    fn shapes(&self, call: &Call) -> Result<Specs> {
        call.first_inputs::<1>()?;
        Spec::new(DType::F64, SHAPE).alone()
    }

    fn run_kernels(&self, call: &Call) -> Result<()> {
        let mut values = statistics(call.inputs[0]);
        copy(View::of_slice(&mut values, &Layout::dense(SHAPE, Order::RowMajor)?), call.outputs[0]);
        Ok(())
    }
}

/// Shows what a call costs by itself. It takes any outputs, and leaves them as they are.
struct Nothing;

impl Behaviour for Nothing {
    fn shapes(&self, call: &Call) -> Result<Specs> {
        let models = if call.outputs.is_empty() { call.inputs } else { call.outputs };
        Ok(models.iter().copied().map(Spec::like).collect())
    }

    fn run_kernels(&self, _: &Call) -> Result<()> {
        Ok(())
    }

    fn traits(&self, _: &Call) -> Traits {
        Traits { works_in_place: true, reads_outputs: true }
    }
}
