//! Shifts and rotations of integers. Narrow types arrive widened, so the one param is the width in
//! bits.

use nd4rs_core::DType;

use super::Subject;
use crate::formula::formulas;
use crate::number::Number;

const SUBJECT: Subject = Subject::Shift;

formulas!(
    // A count that is negative or past the width shifts every bit out, as in NumPy.
    pub static SHIFT_LEFT: Number =
        |[x, count]| T::convert_from(x.to_i64().unbounded_shl(shift_count(count)));
    pub static SHIFT_RIGHT: Number = |[x, count]| {
        if T::DTYPE == DType::U64 {
            T::convert_from((x.to_i64() as u64).unbounded_shr(shift_count(count)))
        } else {
            T::convert_from(x.to_i64().unbounded_shr(shift_count(count)))
        }
    };
    pub static ROTATE_LEFT: Number = |[x, count], p| rotated(x, count.to_i64(), p[0] as u32);
    pub static ROTATE_RIGHT: Number =
        |[x, count], p| rotated(x, count.to_i64().wrapping_neg(), p[0] as u32);
    pub static DIFFERING_BITS: Number =
        |[x, y], p| T::convert_from(low_bits(x.to_i64() ^ y.to_i64(), p[0] as u32).count_ones());
);

#[inline(always)]
fn shift_count<T: Number>(count: T) -> u32 {
    (count.to_i64() as u64).min(64) as u32
}

#[inline(always)]
fn low_bits(x: i64, width: u32) -> u64 {
    x as u64 & !u64::MAX.unbounded_shl(width)
}

#[inline(always)]
fn rotated<T: Number>(x: T, left: i64, width: u32) -> T {
    let (bits, left) = (low_bits(x.to_i64(), width), left as u32 & (width - 1));
    T::convert_from(bits.unbounded_shl(left) | bits.unbounded_shr(width - left))
}
