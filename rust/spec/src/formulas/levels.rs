//! Formulas that put a real number on one of a few evenly spaced levels.

use super::Subject;
use crate::formula::formulas;

const SUBJECT: Subject = Subject::Levels;

formulas!(
    /// The bin that x falls in, or else the nearest; the first for NaN. Params: the two ends, and
    /// the number of bins.
    pub static BIN: Real = |[x], p| {
        let place = (x - T::of(p[0])) * T::of(p[2]) / T::of(p[1] - p[0]);
        place.floor().smaller(T::of(p[2] - 1.0)).only_if(place > T::ZERO)
    };
    /// The integer that stands for x. Params: the least and the greatest.
    pub static QUANTISED: Real = |[x, scale, zero], p| {
        ((x / scale).rounded(f64::round_ties_even) + zero).larger(T::of(p[0])).smaller(T::of(p[1]))
    };
    pub static DEQUANTISED: Real = |[level, scale, zero]| (level - zero) * scale;
    /// The nearest level between two ends, which first move so that zero is a level. Params: the
    /// number of steps.
    pub static NEAREST_LEVEL: Real = |[x, low, high], p| {
        let steps = T::of(p[0]);
        let step = (high - low) / steps;
        let below_zero = (-low / step).larger(T::ZERO).smaller(steps).round();
        let (low, high) = (-below_zero * step, (steps - below_zero) * step);
        ((x.larger(low).smaller(high) - low) / step + T::of(0.5)).floor() * step + low
    };
);
