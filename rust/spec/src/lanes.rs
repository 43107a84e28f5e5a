//! Work that needs a whole lane at once. A lane is all that lies along the marked axes, in
//! row-major order.

use crate::Params;

/// A deviation below this share of the mean may be the mean's own rounding.
pub const LEAST_PLAIN_SPREAD: f64 = 1e-9;

/// Of equal extremes the first wins, and a NaN beats every number, as in NumPy.
#[derive(Clone, Copy)]
pub enum IndexReduction {
    Largest,
    Smallest,
    LargestMagnitude,
    SmallestMagnitude,
    /// With the params of a condition.
    FirstMatch(Params),
    LastMatch(Params),
}

/// Running sums or products.
#[derive(Clone, Copy)]
pub struct Scan {
    pub multiplies: bool,
    /// Each total leaves out its own element.
    pub is_exclusive: bool,
    pub is_reversed: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Ascending,
    Descending,
}
