//! Local response normalisation.

/// x / (bias + α·Σx²)^β, summed over the channels that are within `radius` of each. A GPU's kernel
/// reads it as it is.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Lrn {
    /// At most the number of channels.
    pub radius: usize,
    pub bias: f64,
    pub alpha: f64,
    pub beta: f64,
}
