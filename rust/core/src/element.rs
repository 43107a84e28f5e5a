use half::{bf16, f16};

use crate::DType;

/// A BOOL element. Java may store any byte, which Rust's `bool` could not hold; all but zero are
/// true.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(transparent)]
pub struct Bool(u8);

impl From<bool> for Bool {
    #[inline(always)]
    fn from(value: bool) -> Self {
        Self(u8::from(value))
    }
}

/// The Rust type behind a [`DType`]. Every bit pattern is a value.
///
/// Conversions round to nearest between floats, wrap between integers, and truncate from float to
/// integer. A float beyond INT or LONG saturates, as in Java; for the other integer types it
/// saturates at 64 bits and then wraps.
pub trait Element: Copy + Default + PartialEq + Send + Sync + std::fmt::Debug + 'static {
    const DTYPE: DType;

    fn to_f32(self) -> f32;
    fn to_f64(self) -> f64;
    fn to_i64(self) -> i64;
    fn convert_from<S: Element>(source: S) -> Self;

    #[inline(always)]
    fn convert<T: Element>(self) -> T {
        T::convert_from(self)
    }
}

macro_rules! elements {
    ($($rust:ty, $dtype:ident, |$own:ident| $plain:expr, |$source:ident| $converted:expr;)+) => {$(
        #[allow(clippy::unnecessary_cast, clippy::cast_lossless)]
        impl Element for $rust {
            const DTYPE: DType = DType::$dtype;

            #[inline(always)]
            fn to_f32(self) -> f32 {
                let $own = self;
                $plain as f32
            }

            #[inline(always)]
            fn to_f64(self) -> f64 {
                let $own = self;
                $plain as f64
            }

            #[inline(always)]
            fn to_i64(self) -> i64 {
                let $own = self;
                $plain as i64
            }

            #[inline(always)]
            fn convert_from<S: Element>($source: S) -> Self {
                $converted
            }
        }
    )+};
}

elements! {
    Bool, Bool, |x| u8::from(x.0 != 0), |s| Bool::from(s != S::default());
    f16, F16, |x| f16::to_f32(x), |s| f16::from_f32(s.to_f32());
    bf16, BF16, |x| bf16::to_f32(x), |s| bf16::from_f32(s.to_f32());
    f32, F32, |x| x, |s| s.to_f32();
    f64, F64, |x| x, |s| s.to_f64();
    i8, I8, |x| x, |s| s.to_i64() as i8;
    i16, I16, |x| x, |s| s.to_i64() as i16;
    i32, I32, |x| x, |s| if S::DTYPE.is_float() { s.to_f64() as i32 } else { s.to_i64() as i32 };
    i64, I64, |x| x, |s| s.to_i64();
    u8, U8, |x| x, |s| s.to_i64() as u8;
    u16, U16, |x| x, |s| s.to_i64() as u16;
    u32, U32, |x| x, |s| s.to_i64() as u32;
    u64, U64, |x| x, |s| {
        if S::DTYPE.is_float() && s.to_f64() > 0.0 { s.to_f64() as u64 } else { s.to_i64() as u64 }
    };
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn conversions_at_the_edges() {
        assert_eq!(3e9_f64.convert::<i32>(), i32::MAX);
        assert_eq!(3e9_f64.convert::<u32>(), 3_000_000_000);
        assert_eq!(1.5e19_f64.convert::<u64>(), 15_000_000_000_000_000_000);
        assert_eq!((-1.9_f32).convert::<u8>(), 255);
        assert_eq!(f32::NAN.convert::<i64>(), 0);
        assert_eq!(300_i32.convert::<i8>(), 44);
        assert_eq!(u64::MAX.convert::<f64>(), 18_446_744_073_709_551_616.0);
        assert_eq!((-0.0_f32).convert::<Bool>(), Bool::from(false));
        assert_eq!(f32::NAN.convert::<Bool>(), Bool::from(true));
        assert_eq!(Bool(7).convert::<f32>(), 1.0);
    }
}
