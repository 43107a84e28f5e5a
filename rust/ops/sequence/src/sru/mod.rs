//! Simple recurrent units: c = f·c + (1 − f)·z and h = r·tanh c + (1 − r)·x, where z, f and r
//! depend on x alone.

mod layer;

use nd4rs_core::Result;
use nd4rs_op::array::real_shaped;
use nd4rs_op::plan::Planned;
use nd4rs_op::{Call, Op, Plan};

use self::layer::{Kind, Layer};
use crate::format::expect;

pub static OPS: &[Op] = &[
    Op::custom("sruCell", &Planned(cell)).inputs(4).outputs(2),
    Op::custom("sru", &Planned(|call| forward(call, Kind::Unidirectional)))
        .inputs(5)
        .outputs(2)
        .with_optional_input(),
    Op::custom("sru_bi", &Planned(|call| forward(call, Kind::Bidirectional)))
        .inputs(5)
        .outputs(2)
        .with_optional_input()
        .in_place(),
    Op::custom("sru_bp", &Planned(|call| gradients(call, Kind::Unidirectional)))
        .inputs(8)
        .outputs(4)
        .with_optional_input()
        .in_place(),
    Op::custom("sru_bi_bp", &Planned(|call| gradients(call, Kind::Bidirectional)))
        .inputs(8)
        .outputs(4)
        .with_optional_input()
        .in_place(),
];

fn cell(call: Call) -> Result<Plan> {
    let layer = Layer::one_step(call)?;
    let state = call.inputs[1];
    Plan::computing([(); 2].map(|()| real_shaped(state, state.shape())), move |_| layer.run())
}

fn forward(call: Call, kind: Kind) -> Result<Plan> {
    let layer = Layer::new(call, kind, call.inputs.get(4))?;
    let input = call.inputs[0];
    Plan::computing([(); 2].map(|()| real_shaped(input, input.shape())), move |_| {
        let [outputs, states] = layer.run()?;
        Ok([kind.format().restore(&outputs)?, kind.format().restore(&states)?])
    })
}

/// After the layer's four inputs come its states, the gradients at the last state and at the
/// outputs, and the mask. The weights' gradient is left for the caller to sum: over examples, or
/// with two directions over time.
fn gradients(call: Call, kind: Kind) -> Result<Plan> {
    let [input, _, _, _, states, d_last, d_outputs] = call.first_inputs()?;
    let layer = Layer::new(call, kind, call.inputs.get(7))?;
    let sizes @ [steps, examples, features] = layer.sizes();
    let states = kind.format().expect(call.cx, states, sizes)?;
    let d_outputs = kind.format().expect(call.cx, d_outputs, sizes)?;
    let d_last = expect(call.cx, d_last, &[examples, features])?;
    let (weights, bias): (_, &[usize]) = match kind {
        Kind::Unidirectional => ([examples, 3 * features, features], &[1, 2 * features]),
        Kind::Bidirectional => ([steps, features, 3 * features], &[2 * features]),
    };
    let shapes = [input.shape(), &weights, bias, d_last.shape()];
    let specs = shapes.map(|shape| real_shaped(input, shape));
    Plan::computing(specs, move |_| layer.gradients(&states, &d_last, &d_outputs))
}
