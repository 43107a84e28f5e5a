//! Losses of a prediction and a label. Each `_DERIVATIVES` gives the derivatives by the two.

use super::Subject;
use crate::formula::formulas;
use crate::number::Real;

const SUBJECT: Subject = Subject::Loss;

formulas!(
    pub static ABSOLUTE_ERROR_DERIVATIVES: Real<2> =
        |[prediction, label]| [(prediction - label).sign(), (label - prediction).sign()];
    pub static SQUARED_ERROR_DERIVATIVES: Real<2> = |[prediction, label]| {
        [T::of(2.0) * (prediction - label), T::of(2.0) * (label - prediction)]
    };
    /// Params: the error at which the parabola turns into a line.
    pub static HUBER: Real = |[prediction, label], p| {
        let error = (prediction - label).abs();
        let curved = error.smaller(T::of(p[0]));
        T::of(0.5) * curved * curved + (error - curved) * T::of(p[0])
    };
    pub static HUBER_DERIVATIVES: Real<2> = |[prediction, label], p| {
        let slope = (prediction - label).sign() * (prediction - label).abs().smaller(T::of(p[0]));
        [slope, -slope]
    };
    /// Labels are 0 or 1.
    pub static HINGE: Real = |[logit, label]| (T::ONE - side(label) * logit).larger(T::ZERO);
    pub static HINGE_DERIVATIVES: Real<2> = |[logit, label]| {
        let is_short = side(label) * logit < T::ONE;
        [(-side(label)).only_if(is_short), (T::of(-2.0) * logit).only_if(is_short)]
    };
    /// Params: what is added to each probability before its logarithm.
    pub static LOG_LOSS: Real = |[probability, label], p| {
        let [yes, no] = padded_probabilities(probability, p[0]);
        -label * yes.logarithm() - (T::ONE - label) * no.logarithm()
    };
    pub static LOG_LOSS_DERIVATIVES: Real<2> = |[probability, label], p| {
        let [yes, no] = padded_probabilities(probability, p[0]);
        [(T::ONE - label) / no - label / yes, (no / yes).logarithm()]
    };
    /// The count comes first, as in [`super::distance::LOG_POISSON`]. Params: 1 if the loss has
    /// Stirling's term.
    pub static LOG_POISSON_DERIVATIVES: Real<2> = |[count, log_rate], p| {
        let stirling =
            if p[0] != 0.0 && count != T::ZERO { count.ln() + T::of(0.5) / count } else { T::ZERO };
        [stirling - log_rate, log_rate.exponential() - count]
    };
    /// Params: the share of each label that is moved to one half.
    pub static SIGMOID_CROSS_ENTROPY: Real = |[logit, label], p| {
        let surplus = (-logit.abs()).exponential().logarithm_1p();
        logit.larger(T::ZERO) - logit * smoothed(label, p[0]) + surplus
    };
    pub static SIGMOID_CROSS_ENTROPY_DERIVATIVES: Real<2> =
        |[logit, label], p| [logit.sigmoid() - smoothed(label, p[0]), logit * T::of(p[0] - 1.0)];
    /// The weight is that of positive labels.
    pub static WEIGHTED_CROSS_ENTROPY: Real = |[logit, label, weight]| {
        (T::ONE - label) * logit + (T::ONE + (weight - T::ONE) * label) * (-logit).softplus()
    };
    pub static SHIFTED_EXP: Real = |[x, largest]| (x - largest).exponential();
    /// −ln softmax, from the lane's largest logit and the logarithm of its sum of [`SHIFTED_EXP`].
    pub static SURPRISAL: Real = |[logit, largest, log_sum]| (largest - logit) + log_sum;
    /// A class that is ruled out costs nothing unless it is labelled.
    pub static CROSS_ENTROPY_TERM: Real =
        |[surprisal, label]| (surprisal * label).only_if(label != T::ZERO);
    /// The derivative by a logit, given the sum of its lane's labels.
    pub static CROSS_ENTROPY_DERIVATIVE: Real =
        |[surprisal, label, sum]| (-surprisal).exponential() * sum - label;
    /// A part of a total. If the total is zero, so is every part.
    pub static SHARE: Real = |[x, total]| (x / total).only_if(total != T::ZERO);
);

#[inline(always)]
fn side<T: Real>(label: T) -> T {
    label + label - T::ONE
}

#[inline(always)]
fn padded_probabilities<T: Real>(probability: T, padding: f64) -> [T; 2] {
    [probability + T::of(padding), T::of(1.0 + padding) - probability]
}

#[inline(always)]
fn smoothed<T: Real>(label: T, share: f64) -> T {
    label * T::of(1.0 - share) + T::of(0.5 * share)
}
