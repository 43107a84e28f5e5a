//! Gradient updaters. Each goes from the gradient and the state to the step and the new state.
//!
//! The fifth param is the largest square that the state can hold.

use super::Subject;
use crate::formula::formulas;
use crate::number::Real;

const SUBJECT: Subject = Subject::Updater;

formulas!(
    /// Params: the rate, the momentum.
    pub static NESTEROV: Real<2> = |[gradient, velocity], p| {
        let next = T::of(p[1]) * velocity - T::of(p[0]) * gradient;
        [T::of(p[1]) * velocity - T::of(1.0 + p[1]) * next, next]
    };
    /// Params: the rate, ε.
    pub static ADAGRAD: Real<2> = |[gradient, squares], p| {
        let squares = squares + gradient * gradient;
        [scaled(gradient, squares, p[0], p[1]), kept(squares, p[4])]
    };
    /// Params: the rate, the decay, ε.
    pub static RMSPROP: Real<2> = |[gradient, second], p| {
        let second = averaged(second, gradient * gradient, p[1]);
        [scaled(gradient, second, p[0], p[2]), kept(second, p[4])]
    };
    /// Params: the decay, ε.
    pub static ADADELTA: Real<3> = |[gradient, second, steps], p| {
        let second = averaged(second, gradient * gradient, p[0]);
        let step = gradient * ((steps + T::of(p[1])).sqrt() / (second + T::of(p[1])).sqrt());
        [step, kept(second, p[4]), kept(averaged(steps, step * step, p[0]), p[4])]
    };
    pub static ADAM: Real<3> = |[gradient, second, first], p| {
        let first = averaged(first, gradient, p[1]);
        let second = T::of(p[2]) * second + T::of(1.0 - p[2]) * gradient * gradient;
        [scaled(first, second, p[0], p[3]), kept(second, p[4]), first]
    };
    pub static NADAM: Real<3> = |[gradient, second, first], p| {
        let (first, second) =
            (averaged(first, gradient, p[1]), averaged(second, gradient * gradient, p[2]));
        [scaled(averaged(first, gradient, p[1]), second, p[0], p[3]), kept(second, p[4]), first]
    };
    pub static AMSGRAD: Real<4> = |[gradient, second, first, peak], p| {
        let (first, second) =
            (averaged(first, gradient, p[1]), averaged(second, gradient * gradient, p[2]));
        [
            scaled(first, peak.larger(second), p[0], p[3]),
            kept(second, p[4]),
            first,
            kept(peak.larger(second), p[4]),
        ]
    };
    pub static ADABELIEF: Real<3> = |[gradient, spread, first], p| {
        let first = averaged(first, gradient, p[1]);
        let spread = averaged(spread, (gradient - first).powi(2), p[2]) + T::of(p[3]);
        [scaled(first, spread, p[0], p[3]), kept(spread, p[4]), first]
    };
    pub static ADAMAX: Real<3> = |[gradient, peak, first], p| {
        let first = averaged(first, gradient, p[1]);
        // The small term keeps a gradient of zero from giving 0/0.
        let peak = (T::of(p[2]) * peak).larger(gradient.abs()) + T::of(1e-32);
        [T::of(p[0]) * first / peak, peak, first]
    };
);

// Adam and its kin keep the second moment before the first. Params: the bias-corrected rate, β₁,
// β₂, ε.

/// An infinite state would make every later step zero.
#[inline(always)]
fn kept<T: Real>(square: T, largest: f64) -> T {
    square.smaller(T::of(largest))
}

#[inline(always)]
fn averaged<T: Real>(old: T, new: T, decay: f64) -> T {
    T::of(decay) * old + T::of(1.0 - decay) * new
}

#[inline(always)]
fn scaled<T: Real>(direction: T, square: T, rate: f64, epsilon: f64) -> T {
    T::of(rate) * direction / (square.sqrt() + T::of(epsilon))
}
