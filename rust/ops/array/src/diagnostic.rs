//! Ops for looking at a program, and not for computing.

use nd4rs_core::{DType, Output, Result};
use nd4rs_op::plan::Planned;
use nd4rs_op::{Behaviour, Call, Op, Plan, Spec, Traits};

pub static OPS: &[Op] = &[
    Op::internal("inspect", &Planned(inspect)),
    Op::internal("fingerprint", &Planned(fingerprint)),
    Op::custom("noop", &Noop).inputs(Op::OPTIONAL).outputs(Op::OPTIONAL).in_place(),
];

const STATISTICS: usize = 9;

/// Behind the executioner's `inspectArray`.
fn inspect(call: Call) -> Result<Plan> {
    let [x] = call.first_inputs()?;
    Plan::one(Spec::new(DType::F64, &[STATISTICS]), move |cx, output| {
        let values: [f64; STATISTICS] = cx.statistics(x)?;
        cx.write_values(&values, output)
    })
}

/// One number for all the inputs, by which DL4J's helpers know that those have not changed.
fn fingerprint(call: Call) -> Result<Plan> {
    Plan::one(Spec::new(DType::I64, &[]), move |cx, output| {
        cx.write_values(&[cx.fingerprint(call.inputs)?.cast_signed()], output)
    })
}

/// Shows what a call costs by itself. It takes any outputs, and leaves them as they are.
struct Noop;

impl Behaviour for Noop {
    fn plan<'a>(&'a self, call: Call<'a>) -> Result<Plan<'a>> {
        let models =
            if call.outputs.is_empty() { call.inputs } else { Output::views(call.outputs) };
        Plan::many(models.iter().copied().map(Spec::like), |_, _| Ok(()))
    }

    fn traits(&self, _: &Call) -> Traits {
        Traits { works_in_place: true, reads_outputs: true }
    }
}
