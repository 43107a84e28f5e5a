//! Two-dimensional pooling.

use nd4rs_core::{DType, View};

/// What a window gives. Padding never takes part.
#[derive(Clone, Copy, Debug)]
pub enum Pooling {
    Max,
    /// Of integers, it wraps.
    Sum,
    /// Divides by the taps inside the image, or by all taps.
    Average {
        counts_padding: bool,
    },
    Norm {
        power: f64,
    },
}

impl Pooling {
    /// The type that it works in, given the image and perhaps a gradient. DOUBLE holds all integers
    /// but the widest.
    pub fn computed(self, inputs: &[View]) -> DType {
        let image = inputs[0].dtype();
        let stays_whole = matches!(self, Self::Max | Self::Sum)
            && matches!(image, DType::I64 | DType::U64)
            && !inputs.iter().any(|input| input.dtype().is_float());
        if stays_whole { image } else { image.real() }
    }
}
