//! Layer normalisation: (x − mean) / √(variance + ε) · gain + shift, within each lane.

use nd4rs_core::View;

#[derive(Clone, Copy)]
pub struct LayerNorm<'a> {
    pub x: View<'a>,
    /// The axes after so many are a lane's.
    pub batch_rank: usize,
    /// It has a lane's shape, as the shift does.
    pub gain: Option<View<'a>>,
    pub shift: Option<View<'a>>,
    pub epsilon: f64,
    /// Without this the mean counts as 0, which makes it RMS normalisation.
    pub is_centred: bool,
}
