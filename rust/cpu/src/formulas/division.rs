//! Quotients and remainders. They differ in how the quotient is rounded.

use crate::elementwise::{Formula, formula};

pub static FLOORED_QUOTIENT: Formula = formula!(Number, |x, y| x.floored_over(y));
pub static TRUNCATED_QUOTIENT: Formula = formula!(Number, |x, y| x.over(y).rounded(f64::trunc));
pub static QUOTIENT_OR_ZERO: Formula = formula!(Number, |x, y| x.over(y).only_if(y != T::ZERO));

pub static FLOORED_REMAINDER: Formula = formula!(Number, |x, y| x.floored_remainder(y));
pub static TRUNCATED_REMAINDER: Formula = formula!(Number, |x, y| x.truncated_remainder(y));
pub static REVERSE_TRUNCATED_REMAINDER: Formula = formula!(Number, |x, y| y.truncated_remainder(x));
pub static NEAREST_REMAINDER: Formula = formula!(Number, |x, y| x.nearest_remainder(y));
