//! Formulas that choose among their operands.

use super::Subject;
use crate::formula::formulas;

const SUBJECT: Subject = Subject::Selection;

formulas!(
    pub static SELECT: Number = |[condition, x, y]| if condition != T::ZERO { x } else { y };
    /// The params: whether x counts by its magnitude; the distance up to which it is near y; then
    /// the answers, 0 or 1, for an x that is below y, near it, above it, and unordered.
    pub static COMPARES: Number<bool> = |[x, y], p| {
        let x = if p[0] != 0.0 { x.magnitude() } else { x };
        let is_near = x == y || (T::DTYPE.is_float() && x.minus(y).magnitude() <= T::of(p[1]));
        let apart = if x < y {
            p[2]
        } else if x > y {
            p[4]
        } else {
            p[5]
        };
        (if is_near { p[3] } else { apart }) != 0.0
    };
    /// The product of a group without x, given that of its members that are not zero, and the
    /// number that are.
    pub static PRODUCT_OF_OTHERS: Real = |[x, product, zeros]| {
        if x == T::ZERO {
            product.only_if(zeros == T::ONE)
        } else {
            product.over(x).only_if(zeros == T::ZERO)
        }
    };
);
