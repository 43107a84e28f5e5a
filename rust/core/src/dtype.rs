use std::fmt;

use crate::{Result, invalid};

/// The one list of element types: variant, Rust type, ND4J's name, its `DataType.toInt()`, and its
/// bits in the extras word of a shape buffer.
macro_rules! dtypes {
    ($dollar:tt $($variant:ident, $rust:ty, $name:literal, $code:literal, $bits:expr;)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u8)]
        pub enum DType { $($variant = $code),+ }

        impl DType {
            pub const ALL: &[DType] = &[$(DType::$variant),+];

            /// Bytes in one element.
            #[inline]
            pub const fn width(self) -> usize {
                match self { $(DType::$variant => size_of::<$rust>()),+ }
            }

            /// The type whose ND4J `DataType.toInt()` is `code`.
            #[inline]
            pub fn from_code(code: i64) -> Result<Self> {
                match code {
                    $($code => Ok(DType::$variant),)+
                    _ => Err(invalid!("data type code {code} is neither numeric nor BOOL")),
                }
            }

            /// This type's bits in the extras word of a shape buffer.
            pub const fn extras(self) -> i64 {
                match self { $(DType::$variant => $bits),+ }
            }

            /// The type that the extras word of a shape buffer names, if it is numeric or BOOL.
            pub fn from_extras(extras: i64) -> Option<Self> {
                const TYPE_BITS: i64 = $($bits)|+;
                let rows = [$((DType::$variant, $bits)),+];
                rows.into_iter().find(|row| row.1 == extras & TYPE_BITS).map(|row| row.0)
            }
        }

        impl fmt::Display for DType {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(match self { $(DType::$variant => $name),+ })
            }
        }

        /// Evaluates the body with `T` standing for the Rust type of a [`DType`].
        #[macro_export]
        macro_rules! with_element {
            ($dollar dtype:expr, $dollar T:ident => $dollar body:expr) => {
                match $dollar dtype {
                    $($crate::DType::$variant => { type $dollar T = $rust; $dollar body })+
                }
            };
        }
    };
}

const UNSIGNED: i64 = 1 << 23;

dtypes! { $
    Bool, ::nd4rs_core::Bool, "BOOL", 1, 1 << 19;
    F16, ::nd4rs_core::f16, "HALF", 3, 1 << 12;
    BF16, ::nd4rs_core::bf16, "BFLOAT16", 17, 1 << 11;
    F32, f32, "FLOAT", 5, 1 << 13;
    F64, f64, "DOUBLE", 6, 1 << 14;
    I8, i8, "BYTE", 7, 1 << 15;
    I16, i16, "SHORT", 8, 1 << 16;
    I32, i32, "INT", 9, 1 << 17;
    I64, i64, "LONG", 10, 1 << 18;
    U8, u8, "UBYTE", 11, (1 << 15) | UNSIGNED;
    U16, u16, "UINT16", 12, (1 << 16) | UNSIGNED;
    U32, u32, "UINT32", 13, (1 << 17) | UNSIGNED;
    U64, u64, "UINT64", 14, (1 << 18) | UNSIGNED;
}

impl DType {
    pub const fn code(self) -> i64 {
        self as i64
    }

    #[inline]
    pub const fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::BF16 | Self::F32 | Self::F64)
    }

    /// The one of the five types with arithmetic kernels that holds every value of this type.
    #[inline]
    pub const fn computed_as(self) -> Self {
        match self {
            Self::F16 | Self::BF16 | Self::F32 => Self::F32,
            Self::Bool | Self::I8 | Self::I16 | Self::I32 | Self::U8 | Self::U16 => Self::I32,
            Self::U32 | Self::I64 => Self::I64,
            Self::F64 | Self::U64 => self,
        }
    }

    /// The type that functions of real numbers work in, given this type.
    #[inline]
    pub const fn real(self) -> Self {
        if self.is_float() { self.computed_as() } else { Self::F64 }
    }

    /// The type that arithmetic on this type and `other` works in. A float wins over any integer.
    #[inline]
    pub fn computed_with(self, other: Self) -> Self {
        let pair = [self.computed_as(), other.computed_as()];
        if pair[0] == pair[1] {
            return pair[0];
        }
        [Self::F64, Self::F32, Self::U64]
            .into_iter()
            .find(|wide| pair.contains(wide))
            .unwrap_or(Self::I64)
    }

    /// The type of ND4J's result for two operands: the first's, unless only the second is a float.
    pub fn result_with(self, second: Self) -> Self {
        if second.is_float() && !self.is_float() { second } else { self }
    }
}
