//! Arrays whose elements follow from their indices.

use nd4rs_core::{Output, Result};
use nd4rs_host::Host;

use crate::items::for_each_item;

/// start, start + step, and so on, in row-major order.
pub fn count_floats(host: &Host, start: f64, step: f64, output: Output) -> Result<()> {
    for_each_item::<f64, f64, 0>(host, 0, [], output, 0, |[], values| {
        values.iter_mut().enumerate().for_each(|(i, value)| *value = start + i as f64 * step);
    })
}

/// Sets the element at each index to `start` plus the sum of the index times `steps`, wrapping.
pub fn count_integers(host: &Host, start: i64, steps: &[i64], output: Output) -> Result<()> {
    let shape = output.layout().shape();
    for_each_item::<i64, i64, 0>(host, 0, [], output, 0, |[], values| {
        values[0] = start;
        // From the innermost axis out, each axis repeats the block so far with its step added.
        let mut block = 1;
        for (&size, &step) in shape.iter().zip(steps).rev() {
            for i in block..block * size {
                values[i] = values[i - block].wrapping_add(step);
            }
            block *= size;
        }
    })
}
