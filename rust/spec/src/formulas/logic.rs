//! Truth values and bits.

use super::Subject;
use crate::formula::formulas;

const SUBJECT: Subject = Subject::Logic;

formulas!(
    /// Params: the value that counts as false.
    pub static BOTH: Number<bool> = |[x, y], p| (x != T::of(p[0])) & (y != T::of(p[0]));
    pub static EITHER: Number<bool> = |[x, y], p| (x != T::of(p[0])) | (y != T::of(p[0]));
    pub static JUST_ONE: Number<bool> = |[x, y], p| (x != T::of(p[0])) ^ (y != T::of(p[0]));
    /// A float takes part with its whole part.
    pub static BITS_AND: Number = |[x, y]| T::convert_from(x.to_i64() & y.to_i64());
    pub static NOT_BOTH: Number = |[x, y]| T::ONE.only_if((x.to_i64() == 0) | (y.to_i64() == 0));
    pub static BITS_OR: Number = |[x, y]| T::convert_from(x.to_i64() | y.to_i64());
    pub static BITS_XOR: Number = |[x, y]| T::convert_from(x.to_i64() ^ y.to_i64());
);
