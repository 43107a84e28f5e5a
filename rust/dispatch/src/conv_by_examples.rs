//! A convolution on a GPU as one batch of products, a product for each example. With channels first
//! those read and write the images where they lie, which one product for all examples cannot.

use nd4rs_core::{Layout, Order, Output, Result, Subview, Tensor, View};
use nd4rs_spec::{Channels, Conv, ConvPass, Grouping, Params, Reduction, Slide, Window};

use crate::Context;
use crate::conv::PATCHES_AT_ONCE_ON_GPU;

/// With fewer windows an example's product is too narrow for a GPU, and copies of the images cost
/// little beside it. The first figure is for a kernel of one tap, whose products are cheap.
const LEAST_WINDOWS: [usize; 2] = [128, 512];

/// Returns false, having done nothing, for a convolution that one product suits better.
pub fn by_examples(cx: &Context, conv: &Conv, pass: ConvPass, output: Output) -> Result<bool> {
    let (&[down, across], Channels::First, Grouping::Groups(1)) =
        (&conv.slides[..], conv.format, conv.grouping)
    else {
        return Ok(false);
    };
    let (taps, windows) = (down.kernel * across.kernel, down.output * across.output);
    let examples =
        Examples { cx, conv, window: [down, across], patch_len: conv.channels * taps, windows };
    let is_for_weights = matches!(pass, ConvPass::BackwardWeights { .. });
    let is_wide = windows >= LEAST_WINDOWS[usize::from(taps > 1)] || (taps == 1 && !is_for_weights);
    let patch_columns = if examples.is_pointwise() { 0 } else { windows };
    let scratch_columns = patch_columns.max(if is_for_weights { conv.filters } else { 0 });
    let fits = (conv.examples * examples.patch_len).saturating_mul(scratch_columns)
        <= PATCHES_AT_ONCE_ON_GPU;
    let is_plain = |array: &View| array.dtype() == pass.computed() && !array.is_empty();
    if !is_wide || !fits || !pass.factors().iter().chain([&output.view()]).all(is_plain) {
        return Ok(false);
    }
    match pass {
        ConvPass::Forward { image, weights } => examples.forward(image, weights, output),
        ConvPass::BackwardData { result, weights } => {
            examples.backward_data(result, weights, output)
        }
        ConvPass::BackwardWeights { image, result } => {
            examples.backward_weights(image, result, output)
        }
    }
    .map(|()| true)
}

struct Examples<'a> {
    cx: &'a Context,
    conv: &'a Conv,
    window: Window,
    patch_len: usize,
    windows: usize,
}

impl Examples<'_> {
    /// Whether the patches are the image itself.
    fn is_pointwise(&self) -> bool {
        self.window.iter().all(Slide::is_identity)
    }

    fn patches_shape(&self) -> [usize; 3] {
        [self.conv.examples, self.patch_len, self.windows]
    }

    fn results_shape(&self) -> [usize; 3] {
        [self.conv.examples, self.conv.filters, self.windows]
    }

    fn scratch_for_patches(&self, like: View) -> Result<Tensor> {
        let ([down, across], conv) = (self.window, self.conv);
        let shape =
            [conv.examples, conv.channels, down.kernel, across.kernel, down.output, across.output];
        self.cx.scratch(like.dtype(), &shape, Order::RowMajor)
    }

    /// Gives `read` the array in another shape, which may take a copy.
    fn read_as(
        &self,
        array: View,
        shape: &[usize],
        read: &dyn Fn(View) -> Result<()>,
    ) -> Result<()> {
        match array.reshaped(shape) {
            Some(layout) => read(array.relaid(&layout)),
            None => self.read_as(
                self.cx.duplicate(array, array.dtype(), Order::RowMajor)?.view(),
                shape,
                read,
            ),
        }
    }

    /// As [`Self::read_as`], for an array that `write` fills.
    fn write_as(
        &self,
        array: Output,
        shape: &[usize],
        write: &dyn Fn(Output) -> Result<()>,
    ) -> Result<()> {
        if let Some(layout) = array.reshaped(shape) {
            return write(array.relaid(&layout));
        }
        let dense = self.cx.scratch(array.dtype(), array.shape(), Order::RowMajor)?;
        write(dense.output().relaid(&Layout::dense(shape, Order::RowMajor)?))?;
        self.cx.copy(dense.view(), array)
    }

    fn with_weights(&self, weights: View, read: &dyn Fn(View) -> Result<()>) -> Result<()> {
        let weights = Subview::new(weights).permuted(self.conv.filter_major_axes())?;
        self.read_as(weights.view(), &[1, self.conv.filters, self.patch_len], read)
    }

    fn with_patches(&self, image: View, read: &dyn Fn(View) -> Result<()>) -> Result<()> {
        if self.is_pointwise() {
            return self.read_as(image, &self.patches_shape(), read);
        }
        let patches = self.scratch_for_patches(image)?;
        self.cx.im2col(image, self.window, 0.0, patches.output())?;
        self.read_as(patches.view(), &self.patches_shape(), read)
    }

    fn forward(&self, image: View, weights: View, result: Output) -> Result<()> {
        self.with_weights(weights, &|weights| {
            self.with_patches(image, &|patches| {
                self.write_as(result, &self.results_shape(), &|result| {
                    self.cx.matmul(weights, patches, result, 1.0, 0.0)
                })
            })
        })
    }

    fn backward_data(&self, result: View, weights: View, image: Output) -> Result<()> {
        let multiply = |patches: Output| {
            self.with_weights(weights, &|weights| {
                self.read_as(result, &self.results_shape(), &|result| {
                    self.cx.matmul(transposed(weights)?.view(), result, patches, 1.0, 0.0)
                })
            })
        };
        if self.is_pointwise() {
            return self.write_as(image, &self.patches_shape(), &multiply);
        }
        let patches = self.scratch_for_patches(result)?;
        self.write_as(patches.output(), &self.patches_shape(), &multiply)?;
        self.cx.col2im(patches.view(), self.window, image)
    }

    fn backward_weights(&self, image: View, result: View, weights: Output) -> Result<()> {
        let shape = [self.conv.examples, self.conv.filters, self.patch_len];
        let of_each = self.cx.scratch(image.dtype(), &shape, Order::RowMajor)?;
        self.with_patches(image, &|patches| {
            self.read_as(result, &self.results_shape(), &|result| {
                self.cx.matmul(result, transposed(patches)?.view(), of_each.output(), 1.0, 0.0)
            })
        })?;
        let weights = Subview::new(weights).permuted(self.conv.filter_major_axes())?;
        self.write_as(weights.output(), &shape[1..], &|sums| {
            self.cx.reduce(
                Reduction::SUM,
                &[of_each.view()],
                &[true, false, false],
                &Params::default(),
                sums,
            )
        })
    }
}

fn transposed(matrices: View) -> Result<Subview> {
    Subview::new(matrices).permuted([0, 2, 1])
}
