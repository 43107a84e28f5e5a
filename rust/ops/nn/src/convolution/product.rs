//! A convolution as matrix products: the weights times the image's patches give the result. Either factor's gradient
//! is another product, and a transposed convolution is the same three with image and result exchanged.
//!
//! The patches kernels slide over two axes. One axis gets a dummy second, and three take two passes: over each plane,
//! and then through the planes.

use nd4rs_core::{DType, Dims, Layout, Order, Result, Tensor, View};
use nd4rs_cpu::convolution::{Slide, Window, image_to_patches, patches_to_image};
use nd4rs_cpu::copy::{copy, duplicate};
use nd4rs_cpu::matmul::matmul;
use nd4rs_op::plan::zero;
use nd4rs_op::window::Window as Part;

use super::window::unmoved;
use crate::channels::Channels;

/// Examples go through together until their patches have this many elements, which the cache still holds,
const PATCHES_AT_ONCE: usize = 256 << 10;
/// or else until they have this many windows, which pays for packing the weights again.
const LEAST_WINDOWS: usize = 768;

pub struct Convolution {
    pub format: Channels,
    pub slides: Vec<Slide>,
    pub examples: usize,
    /// Of the image.
    pub channels: usize,
    /// The channels of the result.
    pub filters: usize,
    /// Each channel has filters of its own, which see no other.
    pub is_depthwise: bool,
    /// Where the weights have their filters, their channels, and each side of the kernel.
    pub weight_axes: Dims,
}

/// One pass of a patches kernel, over planes that are numbered by channel and then by item.
struct Pass {
    channels: usize,
    items: usize,
    window: Window,
}

impl Pass {
    fn planes(&self) -> [usize; 4] {
        [self.channels, self.items, self.window[0].input, self.window[1].input]
    }

    /// In memory, the channels and taps number the rows of a matrix, and the items and windows its columns.
    fn patches(&self, taps_first: bool) -> Result<Layout> {
        let [down, across] = self.window;
        let shape = [self.channels, self.items, down.kernel, across.kernel, down.output, across.output];
        Layout::dense_along(&shape, if taps_first { [5, 4, 1, 0, 3, 2] } else { [5, 4, 1, 3, 2, 0] }.into_iter())
    }

    /// Whether the patches are the planes themselves.
    fn is_pointwise(&self) -> bool {
        let is_unmoved = |it: &Slide| (it.kernel, it.stride, it.padding, it.output) == (1, 1, 0, it.input);
        self.window.iter().all(is_unmoved)
    }
}

/// How a kernel wants to see an array.
#[derive(Clone, Copy)]
struct Wanted<'a> {
    dtype: DType,
    shape: &'a [usize],
    /// Whether a copy is quicker than working on rows that have gaps.
    packed_rows: bool,
}

impl Wanted<'_> {
    fn in_place(&self, array: View) -> Option<Layout> {
        let has_fit_rows = |layout: &Layout| !self.packed_rows || layout.strides().last() == Some(&1);
        array.reshaped(self.shape).filter(|layout| array.dtype() == self.dtype && has_fit_rows(layout))
    }

    fn read(self, array: View, reader: &mut dyn FnMut(View) -> Result<()>) -> Result<()> {
        if let Some(layout) = self.in_place(array) {
            return reader(array.relaid(&layout));
        }
        reader(duplicate(array, self.dtype, Order::RowMajor)?.view().relaid(&dense(self.shape)?))
    }

    fn write(self, array: View, writer: &mut dyn FnMut(View) -> Result<()>) -> Result<()> {
        if let Some(layout) = self.in_place(array) {
            return writer(array.relaid(&layout));
        }
        let scratch = Tensor::new(self.dtype, array.shape(), Order::RowMajor)?;
        writer(scratch.view().relaid(&dense(self.shape)?))?;
        copy(scratch.view(), array);
        Ok(())
    }
}

fn dense(shape: &[usize]) -> Result<Layout> {
    Layout::dense(shape, Order::RowMajor)
}

fn transposed(matrices: View) -> Result<Part> {
    Part::new(matrices).permuted([0, 2, 1])
}

/// Some consecutive examples.
struct Chunk<'a> {
    of: &'a Convolution,
    dtype: DType,
    start: usize,
    len: usize,
}

impl Convolution {
    pub fn image_shape(&self) -> Dims {
        self.format.shape(self.examples, self.channels, self.slides.iter().map(|slide| slide.input))
    }

    pub fn result_shape(&self) -> Dims {
        self.format.shape(self.examples, self.filters, self.slides.iter().map(|slide| slide.output))
    }

    pub fn convolve(&self, image: View, weights: View, result: View) -> Result<()> {
        let Some(dtype) = working_type([image, weights], result) else { return Ok(()) };
        self.as_matrices(dtype, &self.weights_shape()).read(self.arranged(weights)?.view(), &mut |weights| {
            self.chunks(dtype).try_for_each(|chunk| {
                chunk.read_patches(image, &mut |patches| {
                    self.as_matrices(dtype, &chunk.results_shape())
                        .write(chunk.within(result)?.view(), &mut |result| matmul(weights, patches, result, 1.0, 0.0))
                })
            })
        })
    }

    /// The transpose of [`Self::convolve`] as a function of the image.
    pub fn to_image(&self, result: View, weights: View, image: View) -> Result<()> {
        let Some(dtype) = working_type([result, weights], image) else { return Ok(()) };
        self.as_matrices(dtype, &self.weights_shape()).read(self.arranged(weights)?.view(), &mut |weights| {
            let weights = transposed(weights)?;
            self.chunks(dtype).try_for_each(|chunk| {
                chunk.write_patches(image, &mut |patches| {
                    self.as_matrices(dtype, &chunk.results_shape()).read(chunk.within(result)?.view(), &mut |result| {
                        matmul(weights.view(), result, patches, 1.0, 0.0)
                    })
                })
            })
        })
    }

    /// The transpose of [`Self::convolve`] as a function of the weights.
    pub fn to_weights(&self, image: View, result: View, weights: View) -> Result<()> {
        let Some(dtype) = working_type([image, result], weights) else { return Ok(()) };
        self.as_matrices(dtype, &self.weights_shape()).write(self.arranged(weights)?.view(), &mut |weights| {
            self.chunks(dtype).try_for_each(|chunk| {
                let kept = if chunk.start == 0 { 0.0 } else { 1.0 };
                chunk.read_patches(image, &mut |patches| {
                    self.as_matrices(dtype, &chunk.results_shape()).read(chunk.within(result)?.view(), &mut |result| {
                        matmul(result, transposed(patches)?.view(), weights, 1.0, kept)
                    })
                })
            })
        })
    }

    /// How many products there are side by side.
    fn groups(&self) -> usize {
        if self.is_depthwise { self.channels } else { 1 }
    }

    fn patch_len(&self) -> usize {
        self.slides.iter().map(|slide| slide.kernel).product::<usize>() * self.channels
    }

    fn windows(&self) -> usize {
        self.slides.iter().map(|slide| slide.output).product()
    }

    /// A patch follows the weights' own sequence where it can, so that they need no copy.
    fn has_taps_first(&self) -> bool {
        !self.is_depthwise && self.weight_axes[2] < self.weight_axes[1]
    }

    /// With the axes in the sequence of group, filter and place in the patch.
    fn arranged<'a>(&self, weights: View<'a>) -> Result<Part<'a>> {
        let mut axes = self.weight_axes.clone();
        if self.is_depthwise {
            axes.swap(0, 1);
        } else if self.has_taps_first() {
            axes[1..].rotate_left(1);
        } else if self.slides.len() == 3 {
            // The pass through the planes comes last.
            axes[2..].rotate_left(1);
        }
        Part::new(weights).permuted(axes)
    }

    fn weights_shape(&self) -> [usize; 3] {
        [self.groups(), self.filters / self.groups(), self.patch_len() / self.groups()]
    }

    /// Depthwise products are too thin for the matrix kernel to pack their operands.
    fn as_matrices<'a>(&self, dtype: DType, shape: &'a [usize]) -> Wanted<'a> {
        Wanted { dtype, shape, packed_rows: self.is_depthwise }
    }

    fn chunks(&self, dtype: DType) -> impl Iterator<Item = Chunk<'_>> {
        let len = (PATCHES_AT_ONCE / self.patch_len() / self.windows()).max(LEAST_WINDOWS.div_ceil(self.windows()));
        let starts = (0..self.examples).step_by(len);
        starts.map(move |start| Chunk { of: self, dtype, start, len: len.min(self.examples - start) })
    }
}

/// The type to multiply in. If there is nothing to multiply, it writes the zeros that are then the product.
fn working_type(factors: [View; 2], product: View) -> Option<DType> {
    if product.is_empty() || factors.iter().any(|factor| factor.is_empty()) {
        zero(product);
        return None;
    }
    Some(factors[0].dtype().computed_with(factors[1].dtype()).real())
}

impl Chunk<'_> {
    /// These examples of the image or the result, as [channel, example, sides…].
    fn within<'a>(&self, batch: View<'a>) -> Result<Part<'a>> {
        let examples = self.of.format.put_first(batch)?.range(0, self.start, self.len)?;
        examples.permuted([1, 0].into_iter().chain(2..batch.rank()))
    }

    fn results_shape(&self) -> [usize; 3] {
        [self.of.groups(), self.of.filters / self.of.groups(), self.len * self.of.windows()]
    }

    fn patches_shape(&self) -> [usize; 3] {
        [self.of.groups(), self.of.patch_len() / self.of.groups(), self.len * self.of.windows()]
    }

    fn passes(&self) -> Vec<Pass> {
        let (channels, items) = (self.of.channels, self.len);
        match self.of.slides[..] {
            [across] => vec![Pass { channels, items, window: [unmoved(1), across] }],
            [down, across] => vec![Pass { channels, items, window: [down, across] }],
            [through, down, across] => {
                let window = [through, unmoved(down.output * across.output)];
                let second = Pass { channels: channels * down.kernel * across.kernel, items, window };
                vec![Pass { channels, items: items * through.input, window: [down, across] }, second]
            }
            _ => unreachable!("a convolution has one to three dimensions"),
        }
    }

    fn read_patches(&self, image: View, reader: &mut dyn FnMut(View) -> Result<()>) -> Result<()> {
        self.unfold(&self.passes(), self.within(image)?.view(), reader)
    }

    /// Sets these examples of `image` to the sums of the patches that `writer` gives.
    fn write_patches(&self, image: View, writer: &mut dyn FnMut(View) -> Result<()>) -> Result<()> {
        self.fold(&self.passes(), self.within(image)?.view(), writer)
    }

    fn unfold(&self, passes: &[Pass], planes: View, reader: &mut dyn FnMut(View) -> Result<()>) -> Result<()> {
        match passes {
            [] => self.of.as_matrices(self.dtype, &self.patches_shape()).read(planes, reader),
            [pass, rest @ ..] if pass.is_pointwise() => self.unfold(rest, planes, reader),
            [pass, rest @ ..] => {
                let (layout, patches) = self.room_for(pass)?;
                Wanted { dtype: self.dtype, shape: &pass.planes(), packed_rows: true }.read(planes, &mut |planes| {
                    image_to_patches(planes, pass.window, 0.0, patches.view().relaid(&layout))
                })?;
                self.unfold(rest, patches.view(), reader)
            }
        }
    }

    fn fold(&self, passes: &[Pass], planes: View, writer: &mut dyn FnMut(View) -> Result<()>) -> Result<()> {
        match passes {
            [] => self.of.as_matrices(self.dtype, &self.patches_shape()).write(planes, writer),
            [pass, rest @ ..] if pass.is_pointwise() => self.fold(rest, planes, writer),
            [pass, rest @ ..] => {
                let (layout, patches) = self.room_for(pass)?;
                self.fold(rest, patches.view(), writer)?;
                Wanted { dtype: self.dtype, shape: &pass.planes(), packed_rows: true }
                    .write(planes, &mut |planes| patches_to_image(patches.view().relaid(&layout), pass.window, planes))
            }
        }
    }

    fn room_for(&self, pass: &Pass) -> Result<(Layout, Tensor)> {
        let layout = pass.patches(self.of.has_taps_first())?;
        let memory = Tensor::new(self.dtype, &[layout.len()], Order::RowMajor)?;
        Ok((layout, memory))
    }
}
