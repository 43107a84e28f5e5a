//! A pass of a convolution, by sizes and addresses.

use nd4rs_core::{Element, View};
use nd4rs_host::Host;
use nd4rs_spec::{Conv, Slide};

use super::finish::Finish;
use crate::gemm::product::Matrix;

/// A convolution's sizes. One of fewer than three dimensions has leading sides of 1.
#[derive(Clone, Copy)]
pub struct Sizes {
    pub examples: usize,
    pub groups: usize,
    /// In each group.
    pub channels: usize,
    /// In each group.
    pub filters: usize,
    pub slides: [Slide; 3],
}

impl Sizes {
    pub fn of(conv: &Conv) -> Self {
        let groups = conv.groups().max(1);
        let mut slides = [Slide::identity(1); 3];
        slides[3 - conv.slides.len()..].copy_from_slice(&conv.slides);
        let (channels, filters) = (conv.channels / groups, conv.filters / groups);
        Self { examples: conv.examples, groups, channels, filters, slides }
    }

    pub fn product(&self, side: impl Fn(&Slide) -> usize) -> usize {
        self.slides.iter().map(side).fold(1, usize::saturating_mul)
    }

    pub fn taps(&self) -> usize {
        self.product(|slide| slide.kernel)
    }

    /// In one plane of the image.
    pub fn pixels(&self) -> usize {
        self.product(|slide| slide.input)
    }

    /// In one plane of the result.
    pub fn windows(&self) -> usize {
        self.product(|slide| slide.output)
    }

    pub fn multiplications(&self) -> usize {
        [self.examples, self.groups, self.channels, self.filters, self.taps(), self.windows()]
            .into_iter()
            .fold(1, usize::saturating_mul)
    }

    /// In multiply-adds. Moving an element of the image or the result costs about twenty.
    pub fn work(&self) -> usize {
        let elements = self.channels * self.pixels() + self.filters * self.windows();
        self.multiplications().saturating_add(20 * self.examples * self.groups * elements)
    }

    /// Whether each window is one pixel, in its own place.
    pub fn is_pointwise(&self) -> bool {
        self.slides.iter().all(Slide::is_identity)
    }

    pub fn is_planar(&self) -> bool {
        self.slides[0].is_identity() && self.slides[0].input == 1
    }
}

/// Which of a convolution's three arrays is written.
#[derive(Clone, Copy, PartialEq)]
pub enum Sought {
    Result,
    Image,
    Weights,
}

/// A batch as [example, channel, row, column]. Any third side is counted in the rows.
#[derive(Clone, Copy)]
pub struct Images<T> {
    pub first: *mut T,
    pub strides: [isize; 4],
    pub sides: [usize; 2],
}

// SAFETY: it is only an address. Whoever dereferences it answers for that.
unsafe impl<T> Sync for Images<T> {}

/// For each group, a matrix of [channel and then tap, filter].
#[derive(Clone, Copy)]
pub struct Weights<T> {
    pub of_first_group: Matrix<T>,
    pub group_stride: isize,
}

impl<T: Copy> Weights<T> {
    pub fn of(self, group: usize) -> Matrix<T> {
        let first = self.of_first_group.first.wrapping_offset(group as isize * self.group_stride);
        Matrix { first, ..self.of_first_group }
    }
}

/// One pass of a convolution. It is valid if the arrays have these sizes, none of which is 0, and
/// the one that is sought is writable and apart from the others. Weights that are sought have a
/// row stride of 1.
#[derive(Clone, Copy)]
pub struct Problem<'a, T> {
    pub host: Host,
    pub sizes: Sizes,
    pub sought: Sought,
    pub image: Images<T>,
    pub weights: Weights<T>,
    pub result: Images<T>,
    pub finish: Finish<'a, T>,
}

impl<T: Element> Images<T> {
    pub fn of(batch: View) -> Self {
        Self {
            first: batch.typed::<T>().cast_mut(),
            strides: batch.strides().try_into().expect("a batch has four axes"),
            sides: [batch.shape()[2], batch.shape()[3]],
        }
    }
}

impl<T: Element> Weights<T> {
    /// `axes` are those of the groups, of the channels and taps, and of the filters.
    pub fn of_axes(weights: View, axes: [usize; 3]) -> Self {
        // The stride of an axis of one element is arbitrary.
        let [group_stride, row_stride, column_stride] =
            axes.map(|axis| if weights.shape()[axis] == 1 { 1 } else { weights.strides()[axis] });
        let first = weights.typed::<T>().cast_mut();
        Self { of_first_group: Matrix { first, row_stride, column_stride }, group_stride }
    }
}
