//! Converts packed runs between types, with the results of [`Element::convert`].

use std::slice::{from_raw_parts, from_raw_parts_mut};

use half::slice::HalfFloatSliceExt;
use nd4rs_core::walk::Patch;
use nd4rs_core::{DType, Element, f16, with_element};

use crate::simd;

/// A conversion in two steps takes this many elements at a time.
const PIECE_LEN: usize = 256;

/// The elements that the processor converts to or from HALF at once.
const HALVES: usize = 8;

/// # Safety
/// Both patches are packed, disjoint and valid for `len` elements.
pub unsafe fn convert(from: Patch, to: Patch, len: usize) {
    // SAFETY: the caller's guarantees; each slice has its patch's type.
    unsafe {
        match (from.dtype, to.dtype) {
            #[cfg(target_arch = "x86_64")]
            (DType::F32, DType::F16) if len >= HALVES && simd::level() >= simd::Level::Avx2 => {
                narrow_to_halves(from.first.cast(), to.first.cast(), len);
            }
            #[cfg(target_arch = "x86_64")]
            (DType::F16, DType::F32) if len >= HALVES && simd::level() >= simd::Level::Avx2 => {
                widen_halves(from.first.cast(), to.first.cast(), len);
            }
            // These two have instructions of their own, which `half` uses only for slices.
            (DType::F16, DType::F32) => {
                from_raw_parts(from.first.cast::<f16>(), len)
                    .convert_to_f32_slice(from_raw_parts_mut(to.first.cast(), len));
            }
            (DType::F32, DType::F16) => {
                from_raw_parts_mut(to.first.cast::<f16>(), len)
                    .convert_from_f32_slice(from_raw_parts(from.first.cast(), len));
            }
            (DType::F16, _) | (_, DType::F16) if len >= HALVES && to.dtype != DType::Bool => {
                through_floats(from, to, len)
            }
            _ => with_element!(from.dtype, S => with_element!(to.dtype, T => {
                let source = from_raw_parts(from.first.cast(), len);
                convert_slice::<S, T>(source, from_raw_parts_mut(to.first.cast(), len));
            })),
        }
    }
}

/// Every conversion to or from HALF is defined through FLOAT.
///
/// # Safety
/// As for [`convert`].
#[inline(never)]
unsafe fn through_floats(from: Patch, to: Patch, len: usize) {
    let mut floats = [0.0_f32; PIECE_LEN];
    let between = Patch::packed(floats.as_mut_ptr().cast(), DType::F32, PIECE_LEN);
    for start in (0..len).step_by(PIECE_LEN) {
        let rest_of =
            |run: Patch| Patch { first: run.first.wrapping_add(start * run.dtype.width()), ..run };
        let count = PIECE_LEN.min(len - start);
        // SAFETY: the piece is inside both runs, and fits the floats.
        unsafe {
            convert(rest_of(from), between, count);
            convert(between, rest_of(to), count);
        }
    }
}

/// `half` makes a call for every eight elements, which takes four times as long as the memory does.
///
/// # Safety
/// As for [`convert`], with at least 8 elements, and the processor has AVX2, which F16C comes with.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,f16c")]
unsafe fn narrow_to_halves(source: *const f32, target: *mut f16, len: usize) {
    use std::arch::x86_64::*;
    // SAFETY: each group ends within `len`.
    let narrow = |at: usize| unsafe {
        let halves = _mm256_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(_mm256_loadu_ps(source.add(at)));
        _mm_storeu_si128(target.add(at).cast(), halves);
    };
    for group in 0..len / HALVES {
        narrow(HALVES * group);
    }
    narrow(len - HALVES);
}

/// # Safety
/// As for [`narrow_to_halves`].
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,f16c")]
unsafe fn widen_halves(source: *const f16, target: *mut f32, len: usize) {
    use std::arch::x86_64::*;
    // SAFETY: each group ends within `len`.
    let widen = |at: usize| unsafe {
        _mm256_storeu_ps(target.add(at), _mm256_cvtph_ps(_mm_loadu_si128(source.add(at).cast())));
    };
    for group in 0..len / HALVES {
        widen(HALVES * group);
    }
    widen(len - HALVES);
}

/// Of the 169 pairs, only those with a type that kernels stage their operands in are hot enough to
/// compile once for each instruction set.
const fn is_hot(from: DType, to: DType) -> bool {
    use DType::{F16, F32, F64, I32, I64};
    let has_half = matches!(from, F16) || matches!(to, F16);
    !has_half && (matches!(from, F32 | F64 | I32 | I64) || matches!(to, F32 | F64 | I32 | I64))
}

const fn truncates(from: DType, to: DType) -> bool {
    let is_integer = !to.is_float() && !matches!(to, DType::Bool);
    is_integer && matches!(from, DType::BF16 | DType::F32 | DType::F64)
}

#[inline(never)]
fn convert_slice<S: Element, T: Element>(source: &[S], target: &mut [T]) {
    if const { truncates(S::DTYPE, T::DTYPE) } {
        for (source, target) in source.chunks(PIECE_LEN).zip(target.chunks_mut(PIECE_LEN)) {
            if !simd::dispatch(
                #[inline(always)]
                || truncate_if_small(source, target),
            ) {
                convert_each(source, target);
            }
        }
    } else if const { is_hot(S::DTYPE, T::DTYPE) } {
        simd::dispatch(
            #[inline(always)]
            || convert_each(source, target),
        );
    } else {
        convert_each(source, target);
    }
}

#[inline(always)]
fn convert_each<S: Element, T: Element>(source: &[S], target: &mut [T]) {
    for (target, source) in target.iter_mut().zip(source) {
        *target = source.convert();
    }
}

/// A conversion that saturates does not vectorise, and floats within the range of INT need none.
/// Returns false, leaving the target unfinished, if there is another.
#[inline(always)]
fn truncate_if_small<S: Element, T: Element>(source: &[S], target: &mut [T]) -> bool {
    const LIMIT: f64 = (1_u32 << 31) as f64;
    let mut misfits = 0_u32;
    for (target, source) in target.iter_mut().zip(source) {
        let fits = source.to_f64().abs() < LIMIT;
        // A narrower float stays in FLOAT, of which a vector holds twice as many.
        let small = match S::DTYPE {
            DType::F64 => {
                if fits {
                    source.to_f64()
                } else {
                    0.0
                }
            }
            _ => f64::from(if fits { source.to_f32() } else { 0.0 }),
        };
        misfits |= u32::from(!fits);
        // SAFETY: the value is within the range of INT.
        *target = unsafe { small.to_int_unchecked::<i32>() }.convert();
    }
    misfits == 0
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_runs_agree<S: Element>(values: &[f64], to: DType) {
        let mut source: Vec<S> = values.iter().map(|value| value.convert()).collect();
        let from = Patch::packed(source.as_mut_ptr().cast(), S::DTYPE, 0);
        let (mut room, mut results) = (vec![0_u64; values.len()], Vec::new());
        let target = Patch::packed(room.as_mut_ptr().cast(), to, 0);
        // SAFETY: the room holds as many elements of any type.
        unsafe { convert(from, target, values.len()) };
        with_element!(to, T => for (at, &value) in source.iter().enumerate() {
            // SAFETY: as above.
            let found = unsafe { *target.first.cast::<T>().add(at) };
            results.push((found == value.convert(), found.to_f64().is_nan(), value));
        });
        for (is_equal, is_nan, value) in results {
            assert!(is_equal || (is_nan && value.to_f64().is_nan()), "{value:?} to {to}");
        }
    }

    #[test]
    #[cfg_attr(miri, ignore = "too slow")]
    fn runs_convert_as_single_elements_do() {
        let ordinary = (-300..300).map(|step| f64::from(step).powi(3) * 0.7);
        let limits = [2_147_483_520.0, 2_147_483_648.0, 3e9, 1.5e19, f64::INFINITY, f64::NAN];
        let values: Vec<f64> = ordinary.chain(limits.into_iter().flat_map(|x| [x, -x])).collect();
        for &from in DType::ALL {
            for &to in DType::ALL {
                with_element!(from, S => assert_runs_agree::<S>(&values, to));
            }
        }
    }
}
