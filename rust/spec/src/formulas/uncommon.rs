//! Formulas that one op or two need, and that are not worth a place in the GPU's kernels.

use std::f64::consts::{E, PI};

use super::Subject;
use crate::formula::formulas;

const SUBJECT: Subject = Subject::Uncommon;

formulas!(
    /// Has no meaning: ND4J's two benchmark reductions sum it because it is slow.
    pub static COSTLY_TERM: Real = |[x]| {
        let wave = x.ln() * x.sin() * (T::of(PI) / x).sqrt() / (T::of(E * PI) * x).tanh();
        x * x * x + wave - (T::of(E) / x).atan()
    };
    /// A gain of t-SNE grows while the gradient opposes the last step, and else shrinks, down to a
    /// floor.
    pub static NEXT_GAIN: Real = |[gain, gradient, step]| {
        (if gradient.sign() != step.sign() { gain + T::of(0.2) } else { gain * T::of(0.8) })
            .larger(T::of(0.01))
    };
);
