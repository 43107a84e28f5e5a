//! Two-dimensional pooling.

/// What a window gives. Padding never takes part.
#[derive(Clone, Copy, Debug)]
pub enum Pooling {
    Max,
    /// Divides by the taps inside the image, or by all taps.
    Average {
        counts_padding: bool,
    },
    Norm {
        power: f64,
    },
}
