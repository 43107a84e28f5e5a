//! Truth values and bits.

use crate::elementwise::{Formula, formula};

/// Params: the value that counts as false.
pub static BOTH: Formula = formula!(Number -> bool, |x, y; p| (x != T::of(p[0])) & (y != T::of(p[0])));
pub static EITHER: Formula = formula!(Number -> bool, |x, y; p| (x != T::of(p[0])) | (y != T::of(p[0])));
pub static JUST_ONE: Formula = formula!(Number -> bool, |x, y; p| (x != T::of(p[0])) ^ (y != T::of(p[0])));

/// A float takes part with its whole part.
pub static BITS_AND: Formula = formula!(Number, |x, y| T::convert_from(x.to_i64() & y.to_i64()));
pub static NOT_BOTH: Formula = formula!(Number, |x, y| T::ONE.only_if((x.to_i64() == 0) | (y.to_i64() == 0)));
pub static BITS_OR: Formula = formula!(Number, |x, y| T::convert_from(x.to_i64() | y.to_i64()));
pub static BITS_XOR: Formula = formula!(Number, |x, y| T::convert_from(x.to_i64() ^ y.to_i64()));
