//! Activations. Each `_GRADIENT` takes the activation's input and the gradient at its output.

use std::f64::consts::FRAC_1_SQRT_2;

use super::Subject;
use crate::formula::formulas;
use crate::number::{Number, Real};

const SUBJECT: Subject = Subject::Activation;

formulas!(
    /// The second operand is the floor.
    pub static RELU6: Number = |[x, floor]| x.larger(floor).smaller(T::of(6.0));
    /// Params: the threshold.
    pub static RELU_GRADIENT: Real = |[x, gradient], p| gradient.only_if(x > T::of(p[0]));
    pub static RELU6_GRADIENT: Real =
        |[x, gradient]| gradient.only_if(x > T::ZERO && x < T::of(6.0));
    pub static LEAKY_RELU: Real = |[x, slope]| if x < T::ZERO { slope * x } else { x };
    pub static LEAKY_RELU_DERIVATIVE: Real = |[x, slope]| if x < T::ZERO { slope } else { T::ONE };
    pub static STEP: Number = |[x, edge]| T::ONE.only_if(x > edge);
    /// The gradients at the input and at the slope.
    pub static PRELU_GRADIENTS: Real<2> = |[x, slope, gradient]| {
        if x < T::ZERO { [slope * gradient, x * gradient] } else { [gradient, T::ZERO] }
    };
    /// Params: the slope.
    pub static LEAKY_RELU_GRADIENT: Real =
        |[x, gradient], p| if x < T::ZERO { T::of(p[0]) * gradient } else { gradient };
    /// Params: the scale of the negative side, and of the whole. SELU is a choice of the two.
    pub static ELU: Real =
        |[x], p| T::of(p[1]) * if x < T::ZERO { T::of(p[0]) * x.exponential_m1() } else { x };
    pub static ELU_GRADIENT: Real = |[x, gradient], p| {
        gradient * T::of(p[1]) * if x < T::ZERO { T::of(p[0]) * x.exponential() } else { T::ONE }
    };
    pub static ELU_BY_OPERAND: Real =
        |[x, scale]| if x < T::ZERO { scale * x.exponential_m1() } else { x };
    pub static ELU_DERIVATIVE: Real =
        |[x, scale]| if x < T::ZERO { scale * x.exponential() } else { T::ONE };
    pub static SELU_DERIVATIVE: Real = |[x]| {
        T::of(SELU_SCALES[1])
            * if x > T::ZERO { T::ONE } else { T::of(SELU_SCALES[0]) * x.exponential() }
    };
    pub static LOG_SIGMOID: Real = |[x]| -(-x).softplus();
    pub static LOG_SIGMOID_DERIVATIVE: Real = |[x]| (-x).sigmoid();
    /// Params: the outer factor, and the inner.
    pub static SCALED_TANH: Real = |[x], p| T::of(p[0]) * (T::of(p[1]) * x).hyperbolic_tangent();
    pub static SIGMOID: Real = |[x]| x.sigmoid();
    pub static SIGMOID_GRADIENT: Real = |[x, gradient]| gradient * sigmoid_slope(x);
    pub static TANH: Real = |[x]| x.hyperbolic_tangent();
    pub static TANH_GRADIENT: Real =
        |[x, gradient]| gradient * (T::ONE - x.hyperbolic_tangent().powi(2));
    pub static SOFTPLUS: Real = |[x]| x.softplus();
    pub static SOFTPLUS_GRADIENT: Real = |[x, gradient]| gradient * x.sigmoid();
    pub static SOFTSIGN: Real = |[x]| x / (T::ONE + x.abs());
    pub static SOFTSIGN_GRADIENT: Real = |[x, gradient]| gradient / (T::ONE + x.abs()).powi(2);
    pub static HARD_SIGMOID: Real = |[x]| within(T::of(0.2) * x + T::of(0.5), 0.0, 1.0);
    pub static HARD_SIGMOID_GRADIENT: Real =
        |[x, gradient]| (gradient * T::of(0.2)).only_if(x.abs() <= T::of(2.5));
    pub static HARD_TANH: Real = |[x]| within(x, -1.0, 1.0);
    pub static HARD_TANH_GRADIENT: Real = |[x, gradient]| gradient.only_if(x.abs() <= T::ONE);
    pub static SWISH: Real = |[x]| x * x.sigmoid();
    pub static SWISH_DERIVATIVE: Real = |[x]| swish_slope(x);
    /// ND4J's GELU is the sigmoid approximation.
    pub static GELU: Real = |[x]| x * (T::of(GELU_SCALE) * x).sigmoid();
    pub static GELU_DERIVATIVE: Real = |[x]| swish_slope(T::of(GELU_SCALE) * x);
    pub static EXACT_GELU: Real =
        |[x]| T::of(0.5) * x * (T::ONE + (x * T::of(FRAC_1_SQRT_2)).error_function());
    /// The tanh approximation.
    pub static PRECISE_GELU: Real = |[x]| x * gelu_logit(x).sigmoid();
    pub static PRECISE_GELU_DERIVATIVE: Real = |[x]| {
        let growth = T::of(GELU_GAIN) * (T::ONE + T::of(3.0 * GELU_CUBIC) * x * x);
        gelu_logit(x).sigmoid() + x * growth * sigmoid_slope(gelu_logit(x))
    };
    pub static MISH: Real = |[x]| x * x.softplus().hyperbolic_tangent();
    pub static MISH_DERIVATIVE: Real = |[x]| {
        let gate = x.softplus().hyperbolic_tangent();
        gate + x * x.sigmoid() * (T::ONE - gate * gate)
    };
    pub static CUBE_GRADIENT: Real = |[x, gradient]| gradient * T::of(3.0) * x * x;
    pub static RECTIFIED_TANH: Real = |[x]| x.hyperbolic_tangent().larger(T::ZERO);
    pub static RECTIFIED_TANH_GRADIENT: Real =
        |[x, gradient]| (gradient * (T::ONE - x.hyperbolic_tangent().powi(2))).only_if(x > T::ZERO);
    /// Params: the threshold.
    pub static THRESHOLDED_RELU: Number = |[x], p| x.only_if(exceeds(x, p[0]));
    pub static UNLESS_NEGATIVE: Number =
        |[x, other]| if x == x.larger(T::ZERO) { x } else { other };
    /// 1.7159·tanh(2x/3), with tanh(y) taken as sign(y)·(1 − 1/(1 + |y| + y² + 1.41645·y⁴)).
    pub static RATIONAL_TANH: Real = |[x]| {
        let y = T::of(2.0 / 3.0) * x;
        T::of(1.7159) * y.sign() * (T::ONE - rational_denominator(y).recip())
    };
    pub static RATIONAL_TANH_GRADIENT: Real = |[x, gradient]| {
        let y = (T::of(2.0 / 3.0) * x).abs();
        let growth = T::ONE + y + y + T::of(4.0 * 1.41645) * y.powi(3);
        gradient * T::of(1.7159 * 2.0 / 3.0) * growth / rational_denominator(y).powi(2)
    };
);

/// The params of [`ELU`] that make it SELU.
pub const SELU_SCALES: [f64; 2] = [1.673_263_242_354_377_3, 1.050_700_987_355_480_5];

const GELU_SCALE: f64 = 1.702;
/// 2·√(2/π).
const GELU_GAIN: f64 = std::f64::consts::SQRT_2 * std::f64::consts::FRAC_2_SQRT_PI;
const GELU_CUBIC: f64 = 0.044_715;

/// An integer is compared with the threshold's own value, which its type may not hold.
#[inline(always)]
fn exceeds<T: Number>(x: T, threshold: f64) -> bool {
    if T::DTYPE.is_float() {
        x > T::of(threshold)
    } else {
        threshold < T::LOWEST.to_f64() || (x > T::of(threshold.floor()) && !threshold.is_nan())
    }
}

/// Twice the argument of tanh, since (1 + tanh y) / 2 is the sigmoid of 2y.
#[inline(always)]
fn gelu_logit<T: Real>(x: T) -> T {
    T::of(GELU_GAIN) * (x + T::of(GELU_CUBIC) * x * x * x)
}

#[inline(always)]
fn rational_denominator<T: Real>(y: T) -> T {
    T::ONE + y.abs() + y * y + T::of(1.41645) * y.powi(4)
}

#[inline(always)]
fn within<T: Number>(x: T, lowest: f64, highest: f64) -> T {
    x.larger(T::of(lowest)).smaller(T::of(highest))
}

#[inline(always)]
fn sigmoid_slope<T: Real>(x: T) -> T {
    let sigmoid = x.sigmoid();
    sigmoid * (T::ONE - sigmoid)
}

#[inline(always)]
fn swish_slope<T: Real>(x: T) -> T {
    let sigmoid = x.sigmoid();
    sigmoid * (T::ONE + x * (T::ONE - sigmoid))
}
