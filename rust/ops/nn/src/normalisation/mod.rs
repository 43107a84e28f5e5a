//! Normalisation across a batch, within an example, and among neighbouring channels.

mod batch;
mod layer;
mod local;

use nd4rs_op::Op;
use nd4rs_op::plan::{Planned, PlannedInPlace};

pub static OPS: &[Op] = &[
    Op::custom("layer_norm", &Planned(layer::forward)).inputs(2).ints(Op::VARIABLE),
    Op::custom("layer_norm_bp", &Planned(layer::gradients))
        .inputs(3)
        .outputs(Op::VARIABLE)
        .ints(Op::VARIABLE),
    Op::custom("standardize", &PlannedInPlace(layer::standardize)).ints(Op::OPTIONAL).in_place(),
    Op::custom("standardize_bp", &Planned(layer::standardize_gradient))
        .inputs(2)
        .ints(Op::OPTIONAL),
    Op::custom("batchnorm", &PlannedInPlace(batch::forward)).inputs(3).floats(1).ints(2),
    Op::custom("batchnorm_bp", &Planned(batch::gradients)).inputs(4).outputs(3).floats(1).ints(2),
    Op::internal("batchnorm_training", &Planned(batch::training)),
    Op::internal("batchnorm_training_bp", &Planned(batch::training_gradients)),
    Op::custom("fused_batch_norm", &Planned(batch::fused)).inputs(3).outputs(3).ints(2),
    Op::custom("lrn", &PlannedInPlace(local::forward))
        .floats(3)
        .ints(1)
        .in_place()
        .also(&["local_response_normalization"]),
    Op::custom("lrn_bp", &PlannedInPlace(local::gradient)).inputs(2).floats(3).ints(1).in_place(),
];
