//! Steps of the layers of a network.

use super::Subject;
use crate::formula::formulas;

const SUBJECT: Subject = Subject::Layer;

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
    pub static RESCALE: Real = |[x, centre, gain, shift]| (x - centre) * gain + shift;
    /// Params: what is added to the variance.
    pub static OVER_DEVIATION: Real = |[x, variance], p| x / (variance + T::of(p[0])).sqrt();
    /// The gradient at the input of batch normalisation.
    pub static BATCH_NORM_GRADIENT: Real = |[x, gradient, mean, mean_gradient, tilt, gain]| {
        (gradient - mean_gradient - (x - mean) * tilt) * gain
    };
);
