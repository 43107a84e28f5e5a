//! Ops that slide a window over sequences, images and volumes.

mod im2col;
mod layers;
mod morphology;
mod pooling;
mod settings;
mod upsampling;
mod window;

use nd4rs_op::Op;
use nd4rs_op::plan::Planned;

use self::layers::TypedAs;
use self::pooling::Kind::{Average, Max, Norm};
use self::settings::Kind::{Depthwise, Plain, Transposed};

/// A behaviour whose function takes some constants before the call. A number among them counts the
/// spatial dimensions.
macro_rules! planned {
    ($plan:path, $($constant:expr),+) => { &Planned(|call| $plan($($constant),+, call)) };
}

pub static OPS: &[Op] = &[
    Op::custom("im2col", &Planned(im2col::im2col)).ints(9),
    Op::custom("im2col_bp", &Planned(im2col::im2col_gradient)).inputs(2).ints(9),
    Op::custom("col2im", &Planned(im2col::col2im)).ints(9),
    Op::custom("extract_image_patches", &Planned(im2col::extract_patches)).ints(7),
    Op::custom("conv1d", planned!(layers::forward, Plain(1))).inputs(2).ints(5),
    Op::custom("conv1d_bp", planned!(layers::gradients, Plain(1))).inputs(3).outputs(2).ints(5),
    Op::custom("conv2d", planned!(layers::forward, Plain(2))).inputs(2).ints(9),
    Op::custom("conv2d_bp", planned!(layers::gradients, Plain(2))).inputs(3).outputs(2).ints(9),
    Op::custom("conv2d_input_bp", planned!(layers::input_gradient, TypedAs::Gradient))
        .inputs(3)
        .ints(9),
    Op::custom("conv3dnew", planned!(layers::forward, Plain(3))).inputs(2).ints(13),
    Op::custom("conv3dnew_bp", planned!(layers::gradients, Plain(3))).inputs(3).outputs(2).ints(13),
    Op::custom("pointwise_conv2d", &Planned(layers::pointwise)).inputs(2),
    Op::custom("depthwise_conv2d", planned!(layers::forward, Depthwise)).inputs(2).ints(9),
    Op::custom("depthwise_conv2d_bp", planned!(layers::gradients, Depthwise))
        .inputs(3)
        .outputs(2)
        .ints(9),
    Op::custom("sconv2d", &Planned(layers::separable)).inputs(2).ints(9),
    Op::custom("sconv2d_bp", &Planned(layers::separable_gradients)).inputs(3).outputs(2).ints(9),
    Op::custom("deconv2d", planned!(layers::forward, Transposed(2))).inputs(2).ints(9),
    Op::custom("deconv2d_bp", planned!(layers::gradients, Transposed(2)))
        .inputs(3)
        .outputs(2)
        .ints(9),
    Op::custom("deconv2d_tf", planned!(layers::input_gradient, TypedAs::Weights)).inputs(3).ints(9),
    Op::custom("deconv3d", planned!(layers::forward, Transposed(3))).inputs(2).ints(13),
    Op::custom("deconv3d_bp", planned!(layers::gradients, Transposed(3)))
        .inputs(3)
        .outputs(2)
        .ints(13),
    Op::custom("dilation2d", &Planned(morphology::dilate)).inputs(2).ints(1),
    Op::custom("maxpool2d", planned!(pooling::forward, Max, 2)).ints(9).also(&[
        "MaxPool",
        "MaxPool2D",
        "maxpool",
    ]),
    Op::custom("maxpool2d_bp", planned!(pooling::gradient, Max, 2))
        .inputs(2)
        .ints(10)
        .also(&["MaxPool2D_bp", "MaxPool_bp"]),
    Op::custom("avgpool2d", planned!(pooling::forward, Average, 2)).ints(10).also(&[
        "AvgPool",
        "AvgPool2D",
        "avgpool",
    ]),
    Op::custom("avgpool2d_bp", planned!(pooling::gradient, Average, 2)).inputs(2).ints(10),
    Op::custom("pnormpool2d", planned!(pooling::forward, Norm, 2)).ints(10).also(&[
        "PnormPool",
        "PnormPool2D",
        "pnormpool",
    ]),
    Op::custom("pnormpool2d_bp", planned!(pooling::gradient, Norm, 2)).inputs(2).floats(1).ints(10),
    Op::custom("max_pool_with_argmax", &Planned(pooling::max_with_argmax)).outputs(2).ints(9),
    Op::custom("maxpool3dnew", planned!(pooling::forward, Max, 3)).ints(14),
    Op::custom("maxpool3dnew_bp", planned!(pooling::gradient, Max, 3)).inputs(2).ints(14),
    Op::custom("avgpool3dnew", planned!(pooling::forward, Average, 3)).ints(14),
    Op::custom("avgpool3dnew_bp", planned!(pooling::gradient, Average, 3)).inputs(2).ints(14),
    Op::custom("upsampling2d", planned!(upsampling::forward, 2)).ints(1).also(&["upsampling"]),
    Op::custom("upsampling2d_bp", planned!(upsampling::gradient, 2))
        .inputs(2)
        .also(&["upsampling_bp"]),
    Op::custom("upsampling3d", planned!(upsampling::forward, 3)).ints(3),
    Op::custom("upsampling3d_bp", planned!(upsampling::gradient, 3)).inputs(2),
];
