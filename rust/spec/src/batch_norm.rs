//! Batch normalisation: (x − mean) / √(variance + ε) · gain + shift, with one of each for every
//! channel.

use nd4rs_core::{Output, View};

/// An array for the channels has any type, and any shape with one element for each.
#[derive(Clone, Copy)]
pub struct BatchNorm<'a> {
    pub x: View<'a>,
    pub channel_axis: usize,
    pub gain: Option<View<'a>>,
    pub shift: Option<View<'a>>,
    pub epsilon: f64,
}

/// What is written, besides an array like x. Statistics are the mean and the biased variance.
#[derive(Clone, Copy)]
pub enum BatchNormPass<'a> {
    /// The output may be x itself.
    Given { statistics: [View<'a>; 2] },
    /// By the batch's own statistics.
    Training { statistics: [Output<'a>; 2] },
    /// The output is the gradient at x, which includes what passes through the statistics.
    Backward {
        statistics: [View<'a>; 2],
        gradient: View<'a>,
        at_gain_and_shift: [Option<Output<'a>>; 2],
    },
}
