//! Steps of the layers of a network.

use super::Subject;
use crate::formula::formulas;
use crate::number::Real;

const SUBJECT: Subject = Subject::Layer;

const HALF_RANGE: f64 = 4_294_967_296.0;

formulas!(
    /// Params: the slope of the negative side.
    pub static LEAKY: Real = |[x], p| if x < T::ZERO { T::of(p[0]) * x } else { x };
    /// The positive part and the negative part.
    pub static CRELU: Real<2> = |[x]| [x.larger(T::ZERO), (-x).larger(T::ZERO)];
    pub static CRELU_GRADIENT: Real =
        |[x, positive, negative]| positive.only_if(x > T::ZERO) - negative.only_if(x < T::ZERO);
    pub static EXP_OF_DIFFERENCE: Real = |[x, y]| (x - y).exponential();
    pub static MINUS_BOTH: Real = |[x, y, z]| x - y - z;
    pub static MINUS_PRODUCT: Real = |[x, y, z]| x - y * z;
    pub static LARGER_SUM: Real = |[largest, x, y]| largest.larger(x + y);
    /// The quotient and the remainder by 2³².
    pub static HALVES: Number<2> =
        |[x]| [x.over(T::of(HALF_RANGE)), x.truncated_remainder(T::of(HALF_RANGE))];
    /// The mean of up to 2³⁰ integers, rounded toward zero, from the sums of their [`HALVES`].
    pub static MEAN_OF_HALVES: Number = |[high, low, count]| {
        let rest = high.truncated_remainder(count).times(T::of(HALF_RANGE)).plus(low);
        let whole = high.over(count).times(T::of(HALF_RANGE)).plus(rest.over(count));
        let fraction = rest.truncated_remainder(count).sign();
        // A fraction of the other sign means that the mean is nearer to zero.
        whole.plus(fraction.only_if(fraction == whole.sign().negated()))
    };
    pub static RESCALE: Real = |[x, centre, gain, shift]| scaled_gap(x, centre, gain) + shift;
    pub static SCALED_GAP: Real = |[x, centre, factor]| scaled_gap(x, centre, factor);
    /// Params: what is added to the variance.
    pub static OVER_DEVIATION: Real = |[x, variance], p| x / (variance + T::of(p[0])).sqrt();
    /// As [`OVER_DEVIATION`], for an x that has been multiplied by a factor.
    pub static OVER_SCALED_DEVIATION: Real =
        |[x, variance, factor], p| x / ((variance + T::of(p[0])).sqrt() * factor);
    /// As [`OVER_DEVIATION`], given a variance or else minus its root.
    pub static OVER_SPREAD: Real =
        |[x, spread], p| x / if spread < T::ZERO { -spread } else { (spread + T::of(p[0])).sqrt() };
    /// Given a variance or else minus its root. Params: the factor.
    pub static SCALED_VARIANCE: Real =
        |[spread], p| T::of(p[0]) * if spread < T::ZERO { spread * spread } else { spread };
    /// A factor for gaps from a mean that leaves room for their products. It is 1, unless the
    /// variance is extreme. Params: what is added to the variance.
    pub static GAP_FACTOR: Real = |[variance], p| {
        let variance = variance + T::of(p[0]);
        let is_extreme = !(variance * variance).is_normal();
        if is_extreme && variance > T::ZERO && variance.is_finite() {
            variance.sqrt().recip()
        } else {
            T::ONE
        }
    };
    /// The gradient at the input of batch normalisation.
    pub static BATCH_NORM_GRADIENT: Real = |[x, gradient, mean, mean_gradient, tilt, gain]| {
        (gradient - mean_gradient - (x - mean) * tilt) * gain
    };
);

/// (x − centre)·factor, which may fit though the gap does not.
#[inline(always)]
fn scaled_gap<T: Real>(x: T, centre: T, factor: T) -> T {
    let half_gap = x * T::of(0.5) - centre * T::of(0.5);
    if (x - centre).is_finite() { (x - centre) * factor } else { half_gap * (factor + factor) }
}
