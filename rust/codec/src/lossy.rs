//! The encodings with one narrow value for each element. Both sides are vectors without gaps, and every type goes
//! through FLOAT. A plain copy decodes all but FLOAT8.

use nd4rs_core::{DType, Element, Order, Result, View, ensure, f16, invalid};
use nd4rs_cpu::copy::copy;

use crate::float8;
use crate::header::check_real;
use crate::packed::{Packed, check_disjoint};
use crate::tasks::{self, TASK_LEN};

/// The one NaN that nd4j-native writes.
const FLOAT16_NAN: f16 = f16::from_bits(0x7FFF);

/// Truncates toward zero and saturates at the range of `codes`, which is an integer type of 8 or 16 bits. NaN gives 0.
pub fn saturate(values: View, codes: View) -> Result<()> {
    check_real(values)?;
    match codes.dtype() {
        DType::I8 => map(values, codes, |value| truncated(value, i8::MIN, i8::MAX) as i8),
        DType::U8 => map(values, codes, |value| truncated(value, u8::MIN, u8::MAX) as u8),
        DType::I16 => map(values, codes, |value| truncated(value, i16::MIN, i16::MAX) as i16),
        DType::U16 => map(values, codes, |value| truncated(value, u16::MIN, u16::MAX) as u16),
        other => Err(invalid!("no lossy encoding stores {other}")),
    }
}

/// IEEE binary16, rounded to nearest.
pub fn encode_float16(values: View, codes: View) -> Result<()> {
    ensure!(codes.dtype() == DType::F16, "FLOAT16 is stored as HALF, not {}", codes.dtype());
    check_real(values)?;
    check_vectors(values, codes)?;
    copy(values, codes);
    Packed::new(codes)?.change(|codes: &mut [f16]| {
        tasks::for_each(
            codes.chunks_mut(TASK_LEN),
            #[inline(always)]
            |part| {
                for code in part {
                    *code = if code.is_nan() { FLOAT16_NAN } else { *code };
                }
            },
        );
    });
    Ok(())
}

pub fn encode_float8(values: View, codes: View) -> Result<()> {
    check_float8(values, codes)?;
    map(values, codes, float8::from_f32)
}

pub fn decode_float8(codes: View, values: View) -> Result<()> {
    check_float8(values, codes)?;
    map(codes, values, float8::to_f32)
}

fn check_float8(values: View, codes: View) -> Result<()> {
    ensure!(codes.dtype() == DType::U8, "FLOAT8 is stored as UBYTE, not {}", codes.dtype());
    check_real(values)
}

/// What `as` does, which the compiler does not turn into SIMD.
#[inline(always)]
fn truncated<T: Into<f32>>(value: f32, least: T, most: T) -> i32 {
    let inside = if value.is_nan() { 0.0 } else { value.max(least.into()).min(most.into()) };
    // SAFETY: it is finite and within the range of an integer of at most 16 bits, as every caller's bounds are.
    unsafe { inside.to_int_unchecked() }
}

fn check_vectors(source: View, target: View) -> Result<()> {
    let is_plain = |view: View| view.rank() == 1 && view.is_dense(Order::RowMajor);
    ensure!(is_plain(source) && is_plain(target), "a lossy encoding needs vectors without gaps");
    ensure!(source.len() == target.len(), "{} elements cannot become {}", source.len(), target.len());
    check_disjoint(target, source)
}

fn map<S: Element, T: Element>(source: View, target: View, convert: impl Fn(S) -> T + Sync) -> Result<()> {
    check_vectors(source, target)?;
    let source = Packed::converted(source, S::DTYPE)?;
    Packed::converted(target, T::DTYPE)?.change(|target: &mut [T]| {
        tasks::for_each(
            source.elements::<S>().chunks(TASK_LEN).zip(target.chunks_mut(TASK_LEN)),
            #[inline(always)]
            |(from, to)| {
                for (&from, to) in from.iter().zip(to) {
                    *to = convert(from);
                }
            },
        );
    });
    Ok(())
}
