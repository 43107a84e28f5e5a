//! Quotients and remainders. They differ in how the quotient is rounded.

use super::Subject;
use crate::formula::formulas;

const SUBJECT: Subject = Subject::Division;

formulas!(
    pub static FLOORED_QUOTIENT: Number = |[x, y]| x.floored_over(y);
    pub static TRUNCATED_QUOTIENT: Number = |[x, y]| x.over(y).rounded(f64::trunc);
    pub static QUOTIENT_OR_ZERO: Number = |[x, y]| x.over(y).only_if(y != T::ZERO);
    pub static FLOORED_REMAINDER: Number = |[x, y]| x.floored_remainder(y);
    pub static TRUNCATED_REMAINDER: Number = |[x, y]| x.truncated_remainder(y);
    pub static REVERSE_TRUNCATED_REMAINDER: Number = |[x, y]| y.truncated_remainder(x);
    pub static NEAREST_REMAINDER: Number = |[x, y]| x.nearest_remainder(y);
);
