//! Arrays whose elements follow from their indices.

use nd4rs_core::{Result, View};

use crate::items::for_each_item;

/// start, start + step, and so on, in row-major order.
pub fn count_floats(start: f64, step: f64, output: View) -> Result<()> {
    if nd4rs_cuda::indices::count_floats(start, step, output) {
        return Ok(());
    }
    for_each_item::<f64, f64, 0>(0, [], output, 0, |[], values| {
        values.iter_mut().enumerate().for_each(|(i, value)| *value = start + i as f64 * step);
    })
}

/// Sets the element at each index to `start` plus the sum of the index times `steps`, wrapping.
pub fn count_integers(start: i64, steps: &[i64], output: View) -> Result<()> {
    if nd4rs_cuda::indices::count_integers(start, steps, output) {
        return Ok(());
    }
    for_each_item::<i64, i64, 0>(0, [], output, 0, |[], values| {
        values[0] = start;
        // From the innermost axis out, each axis repeats the block so far with its step added.
        let mut block = 1;
        for (&size, &step) in output.shape().iter().zip(steps).rev() {
            for i in block..block * size {
                values[i] = values[i - block].wrapping_add(step);
            }
            block *= size;
        }
    })
}
