//! The encodings with one narrow value for each element. Both sides are vectors without gaps, and
//! every type goes through FLOAT. A plain copy decodes all but FLOAT8.

use nd4rs_core::{DType, Element, Order, Output, Result, View, ensure, f16};
use nd4rs_host::Host;

use crate::float8;
use crate::header::check_real;
use crate::packed::{Packed, check_disjoint};
use crate::tasks::{self, TASK_LEN};

/// The one NaN that nd4j-native writes.
const FLOAT16_NAN: f16 = f16::from_bits(0x7FFF);

/// Truncates toward zero and saturates at the range of `codes`, which is an integer type of 8 or 16
/// bits. NaN gives 0.
pub fn saturate(host: &Host, values: View, codes: Output) -> Result<()> {
    check_saturated(values, codes.view())?;
    match codes.dtype() {
        DType::I8 => map(host, values, codes, |x| truncated(x, i8::MIN, i8::MAX) as i8),
        DType::U8 => map(host, values, codes, |x| truncated(x, u8::MIN, u8::MAX) as u8),
        DType::I16 => map(host, values, codes, |x| truncated(x, i16::MIN, i16::MAX) as i16),
        _ => map(host, values, codes, |x| truncated(x, u16::MIN, u16::MAX) as u16),
    }
}

pub fn check_saturated(values: View, codes: View) -> Result<()> {
    check_real(values)?;
    let is_narrow = matches!(codes.dtype(), DType::I8 | DType::U8 | DType::I16 | DType::U16);
    ensure!(is_narrow, "no lossy encoding stores {}", codes.dtype());
    check_vectors(values, codes)
}

/// FLOAT16 is a plain copy to HALF, followed by [`canonicalise_nans`].
pub fn check_float16(values: View, codes: View) -> Result<()> {
    ensure!(codes.dtype() == DType::F16, "FLOAT16 is stored as HALF, not {}", codes.dtype());
    check_real(values)?;
    check_vectors(values, codes)
}

/// Gives every NaN among some HALFs the same bits.
pub fn canonicalise_nans(host: &Host, codes: Output) -> Result<()> {
    Packed::new(host, codes)?.change(host, |codes: &mut [f16]| {
        tasks::for_each(
            host,
            codes.chunks_mut(TASK_LEN),
            #[inline(always)]
            |part| {
                for code in part {
                    *code = if code.is_nan() { FLOAT16_NAN } else { *code };
                }
            },
        );
    })
}

pub fn encode_float8(host: &Host, values: View, codes: Output) -> Result<()> {
    check_encode_float8(values, codes.view())?;
    map(host, values, codes, float8::from_f32)
}

pub fn check_encode_float8(values: View, codes: View) -> Result<()> {
    check_float8_types(values, codes)?;
    check_vectors(values, codes)
}

pub fn decode_float8(host: &Host, codes: View, values: Output) -> Result<()> {
    check_decode_float8(codes, values.view())?;
    map(host, codes, values, float8::to_f32)
}

pub fn check_decode_float8(codes: View, values: View) -> Result<()> {
    check_float8_types(values, codes)?;
    check_vectors(codes, values)
}

fn check_float8_types(values: View, codes: View) -> Result<()> {
    ensure!(codes.dtype() == DType::U8, "FLOAT8 is stored as UBYTE, not {}", codes.dtype());
    check_real(values)
}

/// What `as` does, which the compiler does not turn into SIMD.
#[inline(always)]
fn truncated<T: Into<f32>>(value: f32, least: T, most: T) -> i32 {
    let inside = if value.is_nan() { 0.0 } else { value.max(least.into()).min(most.into()) };
    // SAFETY: it is finite and within the range of an integer of at most 16 bits, as every caller's
    // bounds are.
    unsafe { inside.to_int_unchecked() }
}

fn check_vectors(source: View, target: View) -> Result<()> {
    let is_plain = |view: View| view.rank() == 1 && view.is_dense(Order::RowMajor);
    ensure!(is_plain(source) && is_plain(target), "a lossy encoding needs vectors without gaps");
    ensure!(
        source.len() == target.len(),
        "{} elements cannot become {}",
        source.len(),
        target.len()
    );
    check_disjoint(target, source)
}

/// The two have passed [`check_vectors`].
fn map<S: Element, T: Element>(
    host: &Host,
    source: View,
    target: Output,
    convert: impl Fn(S) -> T + Sync,
) -> Result<()> {
    let source = Packed::converted(host, source, S::DTYPE)?;
    Packed::converted(host, target, T::DTYPE)?.change(host, |target: &mut [T]| {
        tasks::for_each(
            host,
            source.elements::<S>().chunks(TASK_LEN).zip(target.chunks_mut(TASK_LEN)),
            #[inline(always)]
            |(from, to)| {
                for (&from, to) in from.iter().zip(to) {
                    *to = convert(from);
                }
            },
        );
    })
}
