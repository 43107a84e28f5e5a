//! The flexible threshold: the threshold format, with a cut that follows the largest magnitude.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use nd4rs_core::{Element, Result, View, ensure};
use nd4rs_host::Host;

use crate::header::check_real;
use crate::packed::Packed;
use crate::real::{Real, with_real};
use crate::tasks::{self, TASK_LEN};

pub fn check(values: View, fraction: f64) -> Result<()> {
    ensure!(
        (0.0..1.0).contains(&fraction),
        "the fraction must be at least 0 and below 1, but is {fraction}"
    );
    check_real(values)
}

/// The threshold that keeps the elements within `fraction` of the largest finite magnitude.
///
/// It is a number that both a float and the elements' type hold, and never above that magnitude.
pub fn cut(host: &Host, values: View, fraction: f64) -> Result<f32> {
    check(values, fraction)?;
    let packed = Packed::new(host, values)?;
    Ok(with_real!(values.dtype(), T => cut_of::<T>(host, packed.elements(), fraction)))
}

fn cut_of<T: Real>(host: &Host, values: &[T], fraction: f64) -> f32 {
    let largest_bits = AtomicU64::new(0);
    tasks::for_each(
        host,
        values.chunks(TASK_LEN),
        #[inline(always)]
        |part| {
            let bits =
                part.iter().fold(0, |largest, value| value.finite_magnitude_bits().max(largest));
            largest_bits.fetch_max(bits, Relaxed);
        },
    );
    let largest = T::from_magnitude_bits(largest_bits.into_inner()).to_f64();
    let nearest = ((1.0 - fraction) * largest).convert::<T>().to_f32();
    // Only a DOUBLE can round up past the largest magnitude.
    if f64::from(nearest) > largest { nearest.next_down() } else { nearest }
}
