//! Long short-term memory. ND4J has three generations of these ops, which all run the one
//! [`cell::Cell`] step by step, unless they are fused.

mod activation;
mod backward;
mod block;
mod cell;
mod direction;
mod dl4j;
mod layer;
mod projected;
mod settings;
mod whole;

use nd4rs_op::Op;
use nd4rs_op::plan::Planned;

pub static OPS: &[Op] = &[
    Op::custom("lstmLayer", &Planned(layer::forward)).inputs(3).floats(1).ints(5),
    Op::custom("lstmLayer_bp", &Planned(layer::gradients)).inputs(4).floats(1).ints(5),
    Op::custom("lstmLayerCell", &Planned(layer::cell)).inputs(5).outputs(2).floats(1).ints(3),
    Op::custom("lstmLayerCellBp", &Planned(layer::cell_gradients))
        .inputs(7)
        .outputs(5)
        .floats(1)
        .ints(3)
        .with_optional_input(),
    Op::custom("lstmBlock", &Planned(block::layer)).inputs(9).outputs(7).floats(2).ints(2),
    Op::custom("lstmBlockCell", &Planned(block::cell)).inputs(8).outputs(7).floats(2).ints(1),
    Op::custom("lstm", &Planned(projected::layer)).inputs(8).outputs(2).floats(3).ints(2),
    Op::custom("lstmCell", &Planned(projected::cell)).inputs(8).outputs(2).floats(3).ints(2),
    Op::internal("dl4j_lstm", &Planned(dl4j::forward)),
    Op::internal("dl4j_lstm_bp", &Planned(dl4j::gradients)).changing_first_input(),
];
