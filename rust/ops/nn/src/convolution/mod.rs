//! Ops that slide a window over sequences, images and volumes.

mod layers;
mod morphology;
mod patches;
mod pooling;
mod product;
mod settings;
mod upsampling;
mod window;

use nd4rs_op::Op;
use nd4rs_op::plan::Planned;

use self::patches::{ImageToPatches, PatchesToImage};
use self::pooling::Kind::{Average, Max, Norm};
use self::settings::Kind::{Depthwise, Plain, Transposed};
pub use self::window::unmoved;

/// A plan whose function takes some constants before the call.
macro_rules! given {
    ($plan:path, $($constant:expr),+) => { &Planned(|call| $plan($($constant),+, call)) };
}

pub static OPS: &[Op] = &[
    Op::custom("im2col", [1, 1, 0, 9], &ImageToPatches),
    Op::custom("im2col_bp", [2, 1, 0, 9], &Planned(patches::image_gradient)),
    Op::custom("col2im", [1, 1, 0, 9], &PatchesToImage),
    Op::custom("extract_image_patches", [1, 1, 0, 7], &Planned(patches::as_channels)),
    Op::custom("conv1d", [2, 1, 0, 5], given!(layers::forward, Plain(1))),
    Op::custom("conv1d_bp", [3, 2, 0, 5], given!(layers::gradients, Plain(1))),
    Op::custom("conv2d", [2, 1, 0, 9], given!(layers::forward, Plain(2))),
    Op::custom("conv2d_bp", [3, 2, 0, 9], given!(layers::gradients, Plain(2))),
    Op::custom("conv2d_input_bp", [3, 1, 0, 9], given!(layers::image_gradient, 2)),
    Op::custom("conv3dnew", [2, 1, 0, 13], given!(layers::forward, Plain(3))),
    Op::custom("conv3dnew_bp", [3, 2, 0, 13], given!(layers::gradients, Plain(3))),
    Op::custom("pointwise_conv2d", [2, 1, 0, 0], &Planned(layers::pointwise)),
    Op::custom("depthwise_conv2d", [2, 1, 0, 9], given!(layers::forward, Depthwise)),
    Op::custom("depthwise_conv2d_bp", [3, 2, 0, 9], given!(layers::gradients, Depthwise)),
    Op::custom("sconv2d", [2, 1, 0, 9], &Planned(layers::separable)),
    Op::custom("sconv2d_bp", [3, 2, 0, 9], &Planned(layers::separable_gradients)),
    Op::custom("deconv2d", [2, 1, 0, 9], given!(layers::forward, Transposed(2))),
    Op::custom("deconv2d_bp", [3, 2, 0, 9], given!(layers::gradients, Transposed(2))),
    Op::custom("deconv2d_tf", [3, 1, 0, 9], given!(layers::image_gradient, 1)),
    Op::custom("deconv3d", [2, 1, 0, 13], given!(layers::forward, Transposed(3))),
    Op::custom("deconv3d_bp", [3, 2, 0, 13], given!(layers::gradients, Transposed(3))),
    Op::custom("dilation2d", [2, 1, 0, 1], &Planned(morphology::dilate)),
    Op::custom("maxpool2d", [1, 1, 0, 9], given!(pooling::forward, Max, 2)).also(&["MaxPool", "MaxPool2D", "maxpool"]),
    Op::custom("maxpool2d_bp", [2, 1, 0, 10], given!(pooling::gradient, Max, 2)).also(&["MaxPool2D_bp", "MaxPool_bp"]),
    Op::custom("avgpool2d", [1, 1, 0, 10], given!(pooling::forward, Average, 2)).also(&[
        "AvgPool",
        "AvgPool2D",
        "avgpool",
    ]),
    Op::custom("avgpool2d_bp", [2, 1, 0, 10], given!(pooling::gradient, Average, 2)),
    Op::custom("pnormpool2d", [1, 1, 0, 10], given!(pooling::forward, Norm, 2)).also(&[
        "PnormPool",
        "PnormPool2D",
        "pnormpool",
    ]),
    Op::custom("pnormpool2d_bp", [2, 1, 1, 10], given!(pooling::gradient, Norm, 2)),
    Op::custom("max_pool_with_argmax", [1, 2, 0, 9], &Planned(pooling::max_and_places)),
    Op::custom("maxpool3dnew", [1, 1, 0, 14], given!(pooling::forward, Max, 3)),
    Op::custom("maxpool3dnew_bp", [2, 1, 0, 14], given!(pooling::gradient, Max, 3)),
    Op::custom("avgpool3dnew", [1, 1, 0, 14], given!(pooling::forward, Average, 3)),
    Op::custom("avgpool3dnew_bp", [2, 1, 0, 14], given!(pooling::gradient, Average, 3)),
    Op::custom("upsampling2d", [1, 1, 0, 1], given!(upsampling::forward, 2)).also(&["upsampling"]),
    Op::custom("upsampling2d_bp", [2, 1, 0, 0], given!(upsampling::gradient, 2)).also(&["upsampling_bp"]),
    Op::custom("upsampling3d", [1, 1, 0, 3], given!(upsampling::forward, 3)),
    Op::custom("upsampling3d_bp", [2, 1, 0, 0], given!(upsampling::gradient, 3)),
];
