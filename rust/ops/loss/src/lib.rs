//! Losses and their gradients. No gradient op here takes a gradient: each differentiates the sum of its loss.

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
    Op::custom("absolute_difference_loss", [3, 1, 0, 1], value!(pointwise::absolute_error)),
    Op::custom("absolute_difference_loss_grad", [3, 3, 0, 1], gradients!(pointwise::absolute_error)),
    Op::custom("mean_sqerr_loss", [3, 1, 0, 1], value!(pointwise::squared_error)),
    Op::custom("mean_sqerr_loss_grad", [3, 3, 0, 1], gradients!(pointwise::squared_error)),
    Op::custom("huber_loss", [3, 1, 1, 1], value!(pointwise::huber)),
    Op::custom("huber_loss_grad", [3, 3, 1, 1], gradients!(pointwise::huber)),
    Op::custom("hinge_loss", [3, 1, 0, 1], value!(pointwise::hinge)),
    Op::custom("hinge_loss_grad", [3, 3, 0, 1], gradients!(pointwise::hinge)),
    Op::custom("log_loss", [3, 1, 1, 1], value!(pointwise::log)),
    Op::custom("log_loss_grad", [3, 3, 1, 1], gradients!(pointwise::log)),
    Op::custom("log_poisson_loss", [3, 1, 0, 1], value!(pointwise::log_poisson)).in_place(),
    Op::custom("log_poisson_loss_grad", [3, 3, 0, 1], gradients!(pointwise::log_poisson)),
    Op::custom("sigm_cross_entropy_loss", [3, 1, 1, 1], value!(pointwise::sigmoid_cross_entropy)),
    Op::custom("sigm_cross_entropy_loss_grad", [3, 3, 1, 1], gradients!(pointwise::sigmoid_cross_entropy)),
    Op::custom("cosine_distance_loss", [3, 1, 0, 2], value!(vectors::cosine_distance)),
    Op::custom("cosine_distance_loss_grad", [3, 3, 0, 2], gradients!(vectors::cosine_distance)),
    Op::custom("mean_pairwssqerr_loss", [3, 1, 0, 1], value!(vectors::pairwise_squared_error)),
    Op::custom("mean_pairwssqerr_loss_grad", [3, 3, 0, 1], gradients!(vectors::pairwise_squared_error)),
    Op::custom("softmax_cross_entropy_loss", [3, 1, 1, 1], value!(entropy::smoothed)),
    Op::custom("softmax_cross_entropy_loss_grad", [3, 3, 1, 1], gradients!(entropy::smoothed)),
    Op::custom("softmax_cross_entropy_loss_with_logits", [2, 1, 0, 0], &Planned(entropy::dense)),
    Op::custom("softmax_cross_entropy_loss_with_logits_grad", [2, 2, 0, 0], &Planned(entropy::dense_gradients)),
    Op::custom("sparse_softmax_cross_entropy_loss_with_logits", [2, 1, 0, 0], &Planned(entropy::sparse)),
    Op::custom("sparse_softmax_cross_entropy_loss_with_logits_grad", [2, 1, 0, 0], &Planned(entropy::sparse_gradient)),
    Op::custom("weighted_cross_entropy_with_logits", [3, 1, 0, 0], &Planned(pointwise::favouring_positives)).in_place(),
    Op::custom("l2_loss", [1, 1, 0, 0], &Planned(vectors::half_squared_norm)),
    Op::custom("ctc_loss", [4, 1, 0, 1], &Planned(ctc::loss)),
    Op::custom("ctc_loss_grad", [4, 1, 0, 1], &Planned(ctc::gradient)),
    Op::custom("ctc_beam", [2, 3, 0, -2], &Planned(ctc::decode)),
];
