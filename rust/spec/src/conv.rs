//! Convolutions of one to three dimensions, and their gradients.

use nd4rs_core::{Access, DType, Dims, Result, Strided, Subview, View};

use crate::Slide;

/// Where the channels are: after the examples, or after the sides.
#[derive(Clone, Copy, PartialEq)]
pub enum Channels {
    First,
    Last,
}

impl Channels {
    pub fn last_if(is_last: bool) -> Self {
        if is_last { Self::Last } else { Self::First }
    }

    pub fn axis(self, rank: usize) -> usize {
        if self == Self::First { 1 } else { rank - 1 }
    }

    pub fn shape(
        self,
        examples: usize,
        channels: usize,
        sides: impl IntoIterator<Item = usize>,
    ) -> Dims {
        let mut shape: Dims = [examples].into_iter().chain(sides).collect();
        shape.insert(self.axis(shape.len() + 1), channels);
        shape
    }

    /// As [example, channel, sides…].
    pub fn put_first<A: Access>(self, images: Strided<A>) -> Result<Subview<A>> {
        let axis = self.axis(images.rank());
        let sides = (1..images.rank()).filter(|&other| other != axis);
        Subview::new(images).permuted([0, axis].into_iter().chain(sides))
    }
}

/// Channels and filters fall into equal groups, and a filter sees only its own group's channels.
#[derive(Clone, Copy, PartialEq)]
pub enum Grouping {
    /// The weights have all the filters, and the channels of one group.
    Groups(usize),
    /// Each channel is a group. The weights have all the channels, and the filters of one group.
    Depthwise,
}

/// How an image, weights and a result relate.
pub struct Conv {
    /// Of the image and of the result.
    pub format: Channels,
    pub slides: Vec<Slide>,
    pub examples: usize,
    /// Of the image.
    pub channels: usize,
    /// The channels of the result.
    pub filters: usize,
    pub grouping: Grouping,
    /// Where the weights have their filters, their channels, and each side of the kernel.
    pub weight_axes: Dims,
}

impl Conv {
    pub fn groups(&self) -> usize {
        match self.grouping {
            Grouping::Groups(count) => count,
            Grouping::Depthwise => self.channels,
        }
    }

    /// The axes of the weights, which in this sequence are [filter, channel of its group, sides…]
    /// or can be reshaped so.
    pub fn filter_major_axes(&self) -> Dims {
        let mut axes = self.weight_axes.clone();
        if self.grouping == Grouping::Depthwise {
            axes.swap(0, 1);
        }
        axes
    }

    pub fn image_shape(&self) -> Dims {
        let sides = self.slides.iter().map(|slide| slide.input);
        self.format.shape(self.examples, self.channels, sides)
    }

    pub fn result_shape(&self) -> Dims {
        let sides = self.slides.iter().map(|slide| slide.output);
        self.format.shape(self.examples, self.filters, sides)
    }
}

/// The two arrays of a [`Conv`] that are given, each of any type. The kernel writes the third.
#[derive(Clone, Copy)]
pub enum ConvPass<'a> {
    Forward {
        image: View<'a>,
        weights: View<'a>,
    },
    /// The gradient at the image, which is also a transposed convolution.
    BackwardData {
        result: View<'a>,
        weights: View<'a>,
    },
    BackwardWeights {
        image: View<'a>,
        result: View<'a>,
    },
}

impl<'a> ConvPass<'a> {
    pub fn factors(self) -> [View<'a>; 2] {
        match self {
            Self::Forward { image, weights } => [image, weights],
            Self::BackwardData { result, weights } => [result, weights],
            Self::BackwardWeights { image, result } => [image, result],
        }
    }

    /// The type that products are summed in.
    pub fn computed(self) -> DType {
        let [first, second] = self.factors();
        first.dtype().computed_with(second.dtype()).real()
    }
}
