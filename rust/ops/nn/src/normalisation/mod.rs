//! Normalisation across a batch, within an example, and among neighbouring channels.

mod batch;
mod layer;
mod local;

use nd4rs_op::Op;
use nd4rs_op::plan::{Planned, PlannedInPlace};

pub static OPS: &[Op] = &[
    Op::custom("layer_norm", [2, 1, 0, -1], &layer::LayerNorm),
    Op::custom("layer_norm_bp", [3, -1, 0, -1], &layer::LayerNormGradient),
    Op::custom("standardize", [1, 1, 0, -2], &PlannedInPlace(layer::standardize)).in_place(),
    Op::custom("standardize_bp", [2, 1, 0, -2], &Planned(layer::standardize_gradient)),
    Op::custom("batchnorm", [3, 1, 1, 2], &PlannedInPlace(batch::forward)),
    Op::custom("batchnorm_bp", [4, 3, 1, 2], &Planned(batch::gradients)),
    Op::custom("fused_batch_norm", [3, 3, 0, 2], &Planned(batch::fused)),
    Op::custom("lrn", [1, 1, 3, 1], &PlannedInPlace(local::forward)).in_place().also(&["local_response_normalization"]),
    Op::custom("lrn_bp", [2, 1, 3, 1], &PlannedInPlace(local::gradient)).in_place(),
];
