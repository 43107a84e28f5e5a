//! The steps of recurrent cells and of attention.

use super::Subject;
use crate::formula::formulas;

const SUBJECT: Subject = Subject::Gate;

formulas!(
    pub static MULTIPLY_ADD: Real = |[x, y, term]| x * y + term;
    /// An LSTM's next cell state. Params: its greatest magnitude.
    pub static CELL_STATE: Real = |[forget, old, admit, new], p| {
        (forget * old + admit * new).larger(T::of(-p[0])).smaller(T::of(p[0]))
    };
    /// From a clipped value and its gradient. Params: the greatest magnitude.
    pub static CLIPPED_GRADIENT: Real =
        |[x, gradient], p| if x.abs() >= T::of(p[0]) { T::ZERO } else { gradient };
    /// An open gate passes x, and a shut one y.
    pub static LERP: Real = |[gate, x, y]| gate * x + (T::ONE - gate) * y;
    /// The gradients at the gate, at x and at y.
    pub static LERP_GRADIENTS: Real<3> =
        |[gate, x, y, gradient]| [gradient * (x - y), gradient * gate, gradient * (T::ONE - gate)];
    pub static SIGMOID_OF_SUM: Real = |[x, y]| (x + y).sigmoid();
    /// From the sigmoid's result, and the gradient there.
    pub static SIGMOID_BACKWARD: Real = |[y, gradient]| gradient * y * (T::ONE - y);
    /// From the hyperbolic tangent's result, and the gradient there.
    pub static TANH_BACKWARD: Real = |[y, gradient]| gradient * (T::ONE - y * y);
    /// From the softmax's result, the gradient there, and the sum of their products over the lane.
    pub static SOFTMAX_BACKWARD: Real = |[y, gradient, expected]| y * (gradient - expected);
    /// Params: the slope.
    pub static LEAKY: Real = |[x], p| if x < T::ZERO { T::of(p[0]) * x } else { x };
    /// Params: the factor.
    pub static AFFINE_GRADIENT: Real = |[_x, gradient], p| gradient * T::of(p[0]);
    /// Params: the outer factor, and the inner.
    pub static SCALED_TANH_GRADIENT: Real = |[x, gradient], p| {
        gradient * T::of(p[0] * p[1]) * (T::ONE - (T::of(p[1]) * x).hyperbolic_tangent().powi(2))
    };
);
