//! The statistics that ND4J's profiler reports for an array.

use nd4rs_core::walk::Walk;
use nd4rs_core::{DType, View};
use nd4rs_host::staging::Stage;

/// ND4J counts what is this small as zero.
const ZERO_UP_TO: f64 = 1e-5;

/// The least and greatest value that is not NaN, the mean and the population's standard deviation;
/// then the counts of zero, positive, negative, infinite and NaN values. An empty array has zeros
/// for all.
pub fn statistics(x: View) -> [f64; 9] {
    if x.is_empty() {
        return [0.0; 9];
    }
    let (mut least, mut greatest, mut sum, mut counts) = (f64::NAN, f64::NAN, 0.0, [0_u64; 5]);
    for_each_run(x, |run| {
        sum += run.iter().sum::<f64>();
        for &value in run {
            (least, greatest) = (least.min(value), greatest.max(value));
            let kinds = [
                value.abs() <= ZERO_UP_TO,
                value > 0.0,
                value < 0.0,
                value.is_infinite(),
                value.is_nan(),
            ];
            counts.iter_mut().zip(kinds).for_each(|(count, is_one)| *count += u64::from(is_one));
        }
    });
    let (mean, mut squares) = (sum / x.len() as f64, 0.0);
    for_each_run(x, |run| squares += run.iter().map(|value| (value - mean).powi(2)).sum::<f64>());
    let [zero, positive, negative, infinite, nan] = counts.map(|count| count as f64);
    [
        least,
        greatest,
        mean,
        (squares / x.len() as f64).sqrt(),
        zero,
        positive,
        negative,
        infinite,
        nan,
    ]
}

fn for_each_run(x: View, mut visit: impl FnMut(&[f64])) {
    let walk = Walk::new(&[x]);
    Stage::with(|stage| {
        walk.for_each_tile(0..walk.tile_count(), |patches, size| {
            // SAFETY: the patch lies in the view, and the stage returns its elements as packed
            // doubles.
            visit(unsafe {
                std::slice::from_raw_parts(
                    stage.read(0, patches[0], size, DType::F64).cast(),
                    size.elements(),
                )
            });
        });
    });
}
