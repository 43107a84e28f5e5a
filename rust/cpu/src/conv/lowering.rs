//! A convolution as matrix products: the weights times the image's patches give the result. Either
//! factor's gradient is another product, and a transposed convolution is the same three with image
//! and result exchanged.
//!
//! The patches kernels slide over two axes. One axis gets a dummy second, and three take two
//! passes: over each plane, and then through the planes.

use nd4rs_core::{Access, DType, Layout, Order, Output, Result, Strided, Subview, Tensor, View};
use nd4rs_spec::{Conv, Gemm, Grouping, Slide, Window};

use super::operand::Format;
use crate::composite::Primitives;

/// Examples go through together until their patches are as many as the device likes, or else until
/// they have this many windows, which pays for packing the weights again.
const LEAST_WINDOWS: usize = 768;

pub struct Lowering<'a> {
    pub device: &'a dyn Primitives,
    pub conv: &'a Conv,
    /// The type to multiply in.
    pub dtype: DType,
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

    /// In memory, the channels and taps number the rows of a matrix, and the items and windows its
    /// columns.
    fn patches(&self, taps_first: bool) -> Result<Layout> {
        let [down, across] = self.window;
        let shape =
            [self.channels, self.items, down.kernel, across.kernel, down.output, across.output];
        let innermost_first = if taps_first { [5, 4, 1, 0, 3, 2] } else { [5, 4, 1, 3, 2, 0] };
        Layout::dense_along(&shape, innermost_first.into_iter())
    }

    /// Whether the patches are the planes themselves.
    fn is_pointwise(&self) -> bool {
        self.window.iter().all(Slide::is_identity)
    }
}

fn transposed(matrices: View) -> Result<Subview> {
    Subview::new(matrices).permuted([0, 2, 1])
}

/// Some consecutive examples.
struct Chunk<'a> {
    of: &'a Lowering<'a>,
    start: usize,
    len: usize,
}

impl Lowering<'_> {
    pub fn forward(&self, image: View, weights: View, result: Output) -> Result<()> {
        let weights = self.arranged(weights)?;
        let weights = self.matrices(&self.weights_shape()).input(weights.view())?;
        self.chunks().try_for_each(|chunk| {
            chunk.unfold(&chunk.passes(), chunk.within(image)?.view(), &|patches| {
                let product = Gemm::new(weights.get(), patches);
                let multiply = |result: Output| self.device.gemm(&product, result);
                self.matrices(&chunk.results_shape())
                    .write(chunk.within(result)?.output(), &multiply)
            })
        })
    }

    pub fn backward_data(&self, result: View, weights: View, image: Output) -> Result<()> {
        let weights = self.arranged(weights)?;
        let weights = self.matrices(&self.weights_shape()).input(weights.view())?;
        let weights = transposed(weights.get())?;
        self.chunks().try_for_each(|chunk| {
            chunk.fold(&chunk.passes(), chunk.within(image)?.output(), &|patches| {
                let result = chunk.within(result)?;
                let result = self.matrices(&chunk.results_shape()).input(result.view())?;
                self.device.gemm(&Gemm::new(weights.view(), result.get()), patches)
            })
        })
    }

    pub fn backward_weights(&self, image: View, result: View, weights: Output) -> Result<()> {
        let add_chunk = |chunk: Chunk, weights: Output| {
            let beta = if chunk.start == 0 { 0.0 } else { 1.0 };
            chunk.unfold(&chunk.passes(), chunk.within(image)?.view(), &|patches| {
                let (result, patches) = (chunk.within(result)?, transposed(patches)?);
                let result = self.matrices(&chunk.results_shape()).input(result.view())?;
                self.device.gemm(&Gemm { beta, ..Gemm::new(result.get(), patches.view()) }, weights)
            })
        };
        self.matrices(&self.weights_shape()).write(self.arranged(weights)?.output(), &|weights| {
            self.chunks().try_for_each(|chunk| add_chunk(chunk, weights))
        })
    }

    fn patch_len(&self) -> usize {
        self.conv.slides.iter().map(|slide| slide.kernel).product::<usize>() * self.conv.channels
    }

    fn windows(&self) -> usize {
        self.conv.slides.iter().map(|slide| slide.output).product()
    }

    /// A patch follows the weights' own sequence where it can, so that they need no copy.
    fn has_taps_first(&self) -> bool {
        self.conv.grouping == Grouping::Groups(1)
            && self.conv.weight_axes[2] < self.conv.weight_axes[1]
    }

    /// With the axes in the sequence of group, filter and place in the patch.
    fn arranged<'a, A: Access>(&self, weights: Strided<'a, A>) -> Result<Subview<'a, A>> {
        let mut axes = self.conv.filter_major_axes();
        if self.has_taps_first() {
            axes[1..].rotate_left(1);
        } else if self.conv.slides.len() == 3 {
            // The pass through the planes comes last.
            axes[2..].rotate_left(1);
        }
        Subview::new(weights).permuted(axes)
    }

    fn weights_shape(&self) -> [usize; 3] {
        let groups = self.conv.groups();
        [groups, self.conv.filters / groups, self.patch_len() / groups]
    }

    /// Depthwise products are too thin for the matrix kernel to pack their operands.
    fn matrices<'a>(&'a self, shape: &'a [usize]) -> Format<'a> {
        Format { packed_rows: self.conv.grouping == Grouping::Depthwise, ..self.planes(shape) }
    }

    fn planes<'a>(&'a self, shape: &'a [usize]) -> Format<'a> {
        Format { device: self.device, dtype: self.dtype, shape, packed_rows: true }
    }

    fn chunks(&self) -> impl Iterator<Item = Chunk<'_>> {
        let fitting = self.device.patches_at_once() / self.patch_len() / self.windows();
        let len = fitting.max(LEAST_WINDOWS.div_ceil(self.windows()));
        let examples = self.conv.examples;
        (0..examples).step_by(len).map(move |start| Chunk {
            of: self,
            start,
            len: len.min(examples - start),
        })
    }
}

impl Chunk<'_> {
    /// These examples of the image or the result, as [channel, example, sides…].
    fn within<'a, A: Access>(&self, batch: Strided<'a, A>) -> Result<Subview<'a, A>> {
        let examples = self.of.conv.format.put_first(batch)?.range(0, self.start, self.len)?;
        examples.permuted([1, 0].into_iter().chain(2..batch.rank()))
    }

    fn results_shape(&self) -> [usize; 3] {
        let [groups, filters, _] = self.of.weights_shape();
        [groups, filters, self.len * self.of.windows()]
    }

    fn patches_shape(&self) -> [usize; 3] {
        let [groups, _, patch_len] = self.of.weights_shape();
        [groups, patch_len, self.len * self.of.windows()]
    }

    fn passes(&self) -> Vec<Pass> {
        let (channels, items) = (self.of.conv.channels, self.len);
        match self.of.conv.slides[..] {
            [across] => vec![Pass { channels, items, window: [Slide::identity(1), across] }],
            [down, across] => vec![Pass { channels, items, window: [down, across] }],
            [through, down, across] => {
                let first = Pass { channels, items: items * through.input, window: [down, across] };
                let window = [through, Slide::identity(down.output * across.output)];
                vec![
                    first,
                    Pass { channels: channels * down.kernel * across.kernel, items, window },
                ]
            }
            _ => unreachable!("a convolution has one to three dimensions"),
        }
    }

    /// Gives `read` the patches of the planes.
    fn unfold(
        &self,
        passes: &[Pass],
        planes: View,
        read: &dyn Fn(View) -> Result<()>,
    ) -> Result<()> {
        match passes {
            [] => read(self.of.matrices(&self.patches_shape()).input(planes)?.get()),
            [pass, rest @ ..] if pass.is_pointwise() => self.unfold(rest, planes, read),
            [pass, rest @ ..] => {
                let (layout, patches) = self.scratch_for(pass)?;
                let planes = self.of.planes(&pass.planes()).input(planes)?;
                self.of.device.im2col(
                    planes.get(),
                    pass.window,
                    patches.output().relaid(&layout),
                )?;
                drop(planes);
                self.unfold(rest, patches.view(), read)
            }
        }
    }

    /// Sets the planes to the sums of the patches that `write` gives.
    fn fold(
        &self,
        passes: &[Pass],
        planes: Output,
        write: &dyn Fn(Output) -> Result<()>,
    ) -> Result<()> {
        match passes {
            [] => self.of.matrices(&self.patches_shape()).write(planes, write),
            [pass, rest @ ..] if pass.is_pointwise() => self.fold(rest, planes, write),
            [pass, rest @ ..] => {
                let (layout, patches) = self.scratch_for(pass)?;
                self.fold(rest, patches.output(), write)?;
                self.of.planes(&pass.planes()).write(planes, &|planes| {
                    self.of.device.col2im(patches.view().relaid(&layout), pass.window, planes)
                })
            }
        }
    }

    fn scratch_for(&self, pass: &Pass) -> Result<(Layout, Tensor)> {
        let layout = pass.patches(self.of.has_taps_first())?;
        let memory = self.of.device.scratch(self.of.dtype, &[layout.len()], Order::RowMajor)?;
        Ok((layout, memory))
    }
}
