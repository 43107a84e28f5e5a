//! Losses and their gradients. No gradient op here takes a gradient: each differentiates the sum of
//! its loss.

mod ctc;
mod entropy;
mod pointwise;
mod vectors;
mod weighted;

use nd4rs_op::Op;
use nd4rs_op::plan::Planned;

pub static TABLES: &[&[Op]] = &[OPS];

macro_rules! value {
    ($terms:path) => {
        &Planned(|call| weighted::value(call, $terms(call)?))
    };
}

macro_rules! gradients {
    ($terms:path) => {
        &Planned(|call| weighted::gradients(call, $terms(call)?))
    };
}

static OPS: &[Op] = &[
    Op::custom("absolute_difference_loss", value!(pointwise::absolute_error)).inputs(3).ints(1),
    Op::custom("absolute_difference_loss_grad", gradients!(pointwise::absolute_error))
        .inputs(3)
        .outputs(3)
        .ints(1),
    Op::custom("mean_sqerr_loss", value!(pointwise::squared_error)).inputs(3).ints(1),
    Op::custom("mean_sqerr_loss_grad", gradients!(pointwise::squared_error))
        .inputs(3)
        .outputs(3)
        .ints(1),
    Op::custom("huber_loss", value!(pointwise::huber)).inputs(3).floats(1).ints(1),
    Op::custom("huber_loss_grad", gradients!(pointwise::huber))
        .inputs(3)
        .outputs(3)
        .floats(1)
        .ints(1),
    Op::custom("hinge_loss", value!(pointwise::hinge)).inputs(3).ints(1),
    Op::custom("hinge_loss_grad", gradients!(pointwise::hinge)).inputs(3).outputs(3).ints(1),
    Op::custom("log_loss", value!(pointwise::log)).inputs(3).floats(1).ints(1),
    Op::custom("log_loss_grad", gradients!(pointwise::log)).inputs(3).outputs(3).floats(1).ints(1),
    Op::custom("log_poisson_loss", value!(pointwise::log_poisson)).inputs(3).ints(1).in_place(),
    Op::custom("log_poisson_loss_grad", gradients!(pointwise::log_poisson))
        .inputs(3)
        .outputs(3)
        .ints(1),
    Op::custom("sigm_cross_entropy_loss", value!(pointwise::sigmoid_cross_entropy))
        .inputs(3)
        .floats(1)
        .ints(1),
    Op::custom("sigm_cross_entropy_loss_grad", gradients!(pointwise::sigmoid_cross_entropy))
        .inputs(3)
        .outputs(3)
        .floats(1)
        .ints(1),
    Op::custom("cosine_distance_loss", value!(vectors::cosine_distance)).inputs(3).ints(2),
    Op::custom("cosine_distance_loss_grad", gradients!(vectors::cosine_distance))
        .inputs(3)
        .outputs(3)
        .ints(2),
    Op::custom("mean_pairwssqerr_loss", value!(vectors::pairwise_squared_error)).inputs(3).ints(1),
    Op::custom("mean_pairwssqerr_loss_grad", gradients!(vectors::pairwise_squared_error))
        .inputs(3)
        .outputs(3)
        .ints(1),
    Op::custom("softmax_cross_entropy_loss", value!(entropy::smoothed)).inputs(3).floats(1).ints(1),
    Op::custom("softmax_cross_entropy_loss_grad", gradients!(entropy::smoothed))
        .inputs(3)
        .outputs(3)
        .floats(1)
        .ints(1),
    Op::custom("softmax_cross_entropy_loss_with_logits", &Planned(entropy::dense)).inputs(2),
    Op::custom("softmax_cross_entropy_loss_with_logits_grad", &Planned(entropy::dense_gradients))
        .inputs(2)
        .outputs(2),
    Op::custom("sparse_softmax_cross_entropy_loss_with_logits", &Planned(entropy::sparse))
        .inputs(2),
    Op::custom(
        "sparse_softmax_cross_entropy_loss_with_logits_grad",
        &Planned(entropy::sparse_gradient),
    )
    .inputs(2),
    Op::custom("weighted_cross_entropy_with_logits", &Planned(pointwise::weighted_cross_entropy))
        .inputs(3)
        .in_place(),
    Op::custom("l2_loss", &Planned(vectors::half_squared_norm)),
    Op::custom("ctc_loss", &Planned(ctc::loss)).inputs(4).ints(1),
    Op::custom("ctc_loss_grad", &Planned(ctc::gradient)).inputs(4).ints(1),
    Op::custom("ctc_beam", &Planned(ctc::decode)).inputs(2).outputs(3).ints(Op::OPTIONAL),
];
