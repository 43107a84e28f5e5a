//! Ops that slide a window over images.

mod patches;
mod pooling;
mod window;

use nd4rs_op::Op;

use self::patches::{ImageToPatches, PatchesToImage};
use self::pooling::Kind::{Average, Max, Norm};
use self::pooling::{Pool, PoolGradient};

pub static OPS: &[Op] = &[
    Op::custom("im2col", [1, 1, 0, 9], &ImageToPatches),
    Op::custom("col2im", [1, 1, 0, 9], &PatchesToImage),
    Op::custom("maxpool2d", [1, 1, 0, 9], &Pool(Max)).also(&["MaxPool", "MaxPool2D", "maxpool"]),
    Op::custom("maxpool2d_bp", [2, 1, 0, 10], &PoolGradient(Max)).also(&["MaxPool2D_bp", "MaxPool_bp"]),
    Op::custom("avgpool2d", [1, 1, 0, 10], &Pool(Average)).also(&["AvgPool", "AvgPool2D", "avgpool"]),
    Op::custom("avgpool2d_bp", [2, 1, 0, 10], &PoolGradient(Average)),
    Op::custom("pnormpool2d", [1, 1, 0, 10], &Pool(Norm)).also(&["PnormPool", "PnormPool2D", "pnormpool"]),
    Op::custom("pnormpool2d_bp", [2, 1, 1, 10], &PoolGradient(Norm)),
];
