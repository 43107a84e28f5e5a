//! A window's geometry, from an op's integer arguments.

use nd4rs_core::{Result, ensure, unsupported};
use nd4rs_cpu::convolution::{Slide, Window};
use nd4rs_op::Call;

/// ND4J's own settings are ints. The bound also keeps every product of two of them inside `isize`.
const LARGEST_SETTING: i64 = i32::MAX as i64;

pub fn setting(name: &str, value: i64, least: i64) -> Result<usize> {
    ensure!((least..=LARGEST_SETTING).contains(&value), "the {name} is {value}, but must be an int of {least} or more");
    Ok(value as usize)
}

/// What to do about the padding in "same" mode.
#[derive(Clone, Copy, PartialEq)]
pub enum SamePadding {
    /// The caller has worked it out.
    AsGiven,
    /// Split it evenly, with the odd element at the far end.
    Centred,
}

/// From the usual nine arguments: kernel, stride, padding and dilation, each down then across, and the padding mode.
pub fn window_of(call: &Call, image: [usize; 2], same_padding: SamePadding) -> Result<Window> {
    let ints: [i64; 9] = call.first_ints()?;
    let is_same = match ints[8] {
        0 => false,
        1 => true,
        mode => return Err(unsupported!("padding mode {mode} in two dimensions")),
    };
    let slide = |axis: usize| {
        let (kernel, stride) = (setting("kernel", ints[axis], 1)?, setting("stride", ints[2 + axis], 1)?);
        let (padding, dilation) = (setting("padding", ints[4 + axis], 0)?, setting("dilation", ints[6 + axis], 1)?);
        let (input, span) = (image[axis], (kernel - 1) * dilation + 1);
        let mut slide =
            Slide { input, output: input.div_ceil(stride), kernel, stride, dilation, padding: padding as isize };
        if !is_same {
            ensure!(
                span <= input + 2 * padding,
                "a window that spans {span} does not fit a padded side of {}",
                input + 2 * padding
            );
            slide.output = (input + 2 * padding - span) / stride + 1;
        } else if same_padding == SamePadding::Centred {
            slide.padding = ((slide.output.saturating_sub(1) * stride + span) as isize - input as isize) / 2;
        }
        Ok(slide)
    };
    Ok([slide(0)?, slide(1)?])
}
