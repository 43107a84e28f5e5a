//! Gradient updaters.

use crate::elementwise::{Formula, formula};

/// From the gradient and the two moments (second, then first) to the update and the new moments.
/// Params: the bias-corrected rate, β₁, β₂, ε.
pub static ADAM: Formula = formula!(Real -> [3], |gradient, second, first; p| {
    let first = T::of(p[1]) * first + T::of(1.0 - p[1]) * gradient;
    let second = T::of(p[2]) * second + T::of(1.0 - p[2]) * gradient * gradient;
    [T::of(p[0]) * first / (second.sqrt() + T::of(p[3])), second, first]
});
