//! Long short-term memory. ND4J has three generations of these ops, which all run the one [`cell::Cell`].

mod activation;
mod backward;
mod block;
mod cell;
mod layer;
mod projected;
mod ways;

use nd4rs_op::Op;
use nd4rs_op::plan::Planned;

use crate::format::{Format, single_step};
use layer::Layer;

pub static OPS: &[Op] = &[
    Op::custom("lstmLayer", [3, 1, 1, 5], &Planned(|call| Layer::whole(call)?.outputs())),
    Op::custom("lstmLayer_bp", [4, 1, 1, 5], &Planned(|call| Layer::whole(call)?.gradients())),
    Op::custom("lstmLayerCell", [5, 2, 1, 3], &Planned(|call| Layer::one_step(call, true)?.outputs())),
    Op::custom("lstmLayerCellBp", [7, 5, 1, 3], &Planned(|call| Layer::one_step(call, false)?.gradients()))
        .with_optional_input(),
    Op::custom("lstmBlock", [9, 7, 2, 2], &Planned(block::layer)),
    Op::custom("lstmBlockCell", [8, 7, 2, 1], &Planned(block::cell)),
    Op::custom("lstm", [8, 2, 3, 2], &Planned(|call| projected::run(call, Format::TIME_FIRST.read(call.inputs[0])?))),
    Op::custom("lstmCell", [8, 2, 3, 2], &Planned(|call| projected::run(call, single_step(call.inputs[0])?))),
];
