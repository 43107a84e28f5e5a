//! Prepares a matrix for methods that square its elements or iterate on them.

use faer::MatMut;

/// Powers of two up to this have reciprocals that are normal numbers.
const LARGEST_EXPONENT: f64 = 1000.0;

/// Divides a matrix, exactly, by an even power of two near its largest magnitude, and returns that
/// divisor. If an element is NaN or infinite, on which an iteration might never end, it fills the
/// outputs with NaN instead.
pub fn normalise(mut matrix: MatMut<f64>, outputs: &mut [MatMut<f64>]) -> Option<f64> {
    if !matrix.is_all_finite() {
        outputs.iter_mut().for_each(|output| output.fill(f64::NAN));
        return None;
    }
    let largest = matrix.norm_max();
    let exponent = if largest == 0.0 {
        0.0
    } else {
        largest.log2().clamp(-LARGEST_EXPONENT, LARGEST_EXPONENT)
    };
    let divisor = 4_f64.powi((exponent / 2.0).round() as i32);
    scale(matrix.as_mut(), divisor.recip());
    Some(divisor)
}

pub fn scale(matrix: MatMut<f64>, factor: f64) {
    faer::zip!(matrix).for_each(|faer::unzip!(element)| *element *= factor);
}
