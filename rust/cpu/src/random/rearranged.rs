//! Random choices of an array's own elements, by Philox whatever the generator's algorithm.

use nd4rs_core::{Generator, Layout, Order, Output, Result, Tensor, View};
use nd4rs_host::Host;
use rand::RngExt;

use super::sampled::Stream;

/// Copies `input` with its first axis in any of its orders. The two may coincide.
pub fn shuffle(host: &Host, generator: Generator, input: View, output: Output) -> Result<()> {
    let stand_in = (!output.is_dense(Order::RowMajor))
        .then(|| host.duplicate(input, output.dtype(), Order::RowMajor));
    let stand_in = stand_in.transpose()?;
    if stand_in.is_none() {
        host.copy(input, output);
    }
    let packed = stand_in.as_ref().map_or(output, Tensor::output);
    if let Some(&count) = packed.shape().first().filter(|_| !packed.is_empty()) {
        let mut stream = Stream::new(generator, 0);
        let bytes = packed.len() / count * packed.dtype().width();
        let slice = |number: usize| packed.first().wrapping_add(number * bytes);
        for last in (1..count).rev() {
            let other = stream.random_range(0..=last as u64) as usize;
            if other != last {
                // SAFETY: two different slices of a dense array that this call may write.
                unsafe { std::ptr::swap_nonoverlapping(slice(last), slice(other), bytes) };
            }
        }
    }
    host.copy(packed.view(), output);
    Ok(())
}

/// Copies a block of `input` that has the shape of `output`, from any of the places where it fits.
pub fn crop(host: &Host, generator: Generator, input: View, output: Output) -> Result<()> {
    let mut stream = Stream::new(generator, 0);
    let sides = input.shape().iter().zip(output.shape()).zip(input.strides());
    let offset = sides.map(|((whole, part), stride)| {
        stream.random_range(0..=(whole - part) as u64) as isize * stride
    });
    host.copy(input.part(offset.sum(), &Layout::new(output.shape(), input.strides())?), output);
    Ok(())
}
