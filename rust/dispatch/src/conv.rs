//! Convolutions, patches and pooling. But for a [`Conv`]'s, images are [example, channel, row,
//! column].

use nd4rs_core::{DType, Order, Output, Result, Tensor, View};
use nd4rs_cpu as cpu;
use nd4rs_cpu::composite::{Primitives, with_epilogue};
use nd4rs_cuda as cuda;
use nd4rs_spec::{Conv, ConvPass, Epilogue, Gemm, Map, Pooling, Window};

use crate::Context;
use crate::conv_by_examples::by_examples;

/// Enough to fill a large GPU, and few enough for a small one to hold.
pub(crate) const PATCHES_AT_ONCE_ON_GPU: usize = 128 << 20;

impl Context {
    pub fn conv(
        &self,
        conv: &Conv,
        pass: ConvPass,
        epilogue: &Epilogue,
        output: Output,
    ) -> Result<()> {
        if self.gpu_for(&[output]).is_some() {
            // DL4J gives a layer that has no bias one of zeros.
            let epilogue = &Epilogue {
                bias: epilogue.bias.filter(|bias| !bias.is_blank_zeros()),
                ..*epilogue
            };
            return with_epilogue(self, epilogue, pass.computed(), output, &|output| {
                self.conv_on_gpu(conv, pass, output)
            });
        }
        let inputs: Vec<View> = pass.factors().iter().chain(epilogue.operands()).copied().collect();
        cpu::conv::conv(self.on_cpu(&inputs, &[output])?, conv, pass, epilogue, output)
    }

    fn conv_on_gpu(&self, conv: &Conv, pass: ConvPass, output: Output) -> Result<()> {
        let is_done =
            self.offload(&[output], |gpu| cuda::dnn::conv(gpu, conv, pass, output))?.is_some()
                || by_examples(self, conv, pass, output)?;
        if is_done {
            Ok(())
        } else {
            cpu::conv::by_im2col(self, conv, pass, Epilogue::NONE, output)
        }
    }

    /// `patches` is [example, channel, tap row, tap column, window row, window column]. Taps in the
    /// padding get `fill`.
    pub fn im2col(&self, image: View, window: Window, fill: f64, patches: Output) -> Result<()> {
        if patches.is_empty() {
            return Ok(());
        }
        self.run(
            &[image],
            &[patches],
            |gpu| cuda::windows::im2col(gpu, image, window, fill, patches),
            |host| cpu::conv::im2col::im2col(host, image, window, fill, patches),
        )
    }

    /// Each element of `image` becomes the sum of the taps that fall on it.
    pub fn col2im(&self, patches: View, window: Window, image: Output) -> Result<()> {
        if image.is_empty() {
            return Ok(());
        }
        self.run(
            &[patches],
            &[image],
            |gpu| cuda::windows::col2im(gpu, patches, window, image),
            |host| cpu::conv::im2col::col2im(host, patches, window, image),
        )
    }

    pub fn pool(
        &self,
        pooling: Pooling,
        image: View,
        window: Window,
        output: Output,
    ) -> Result<()> {
        if output.is_empty() {
            return Ok(());
        }
        self.run(
            &[image],
            &[output],
            |gpu| cuda::windows::pool(gpu, pooling, image, window, output),
            |host| cpu::pooling::pool(host, pooling, image, window, output),
        )
    }

    /// From the gradient at the output of [`Self::pool`] to the gradient at its input.
    pub fn pool_gradient(
        &self,
        pooling: Pooling,
        image: View,
        gradient: View,
        window: Window,
        output: Output,
    ) -> Result<()> {
        self.run(
            &[image, gradient],
            &[output],
            |gpu| cuda::windows::pool_gradient(gpu, pooling, image, gradient, window, output),
            |host| cpu::pooling::pool_gradient(host, pooling, image, gradient, window, output),
        )
    }

    /// Writes the row-major place in its plane of each window's first largest value.
    pub fn places_of_largest(&self, image: View, window: Window, output: Output) -> Result<()> {
        cpu::pooling::places_of_largest(self.on_cpu(&[image], &[output])?, image, window, output)
    }
}

impl Primitives for Context {
    fn scratch(&self, dtype: DType, shape: &[usize], order: Order) -> Result<Tensor> {
        Context::scratch(self, dtype, shape, order)
    }

    fn copy(&self, source: View, target: Output) -> Result<()> {
        Context::copy(self, source, target)
    }

    fn map(&self, map: Map, inputs: &[View], output: Output) -> Result<()> {
        self.run_map(map, inputs, &[output])
    }

    fn gemm(&self, gemm: &Gemm, c: Output) -> Result<()> {
        Context::gemm(self, gemm, c)
    }

    fn im2col(&self, image: View, window: Window, patches: Output) -> Result<()> {
        Context::im2col(self, image, window, 0.0, patches)
    }

    fn col2im(&self, patches: View, window: Window, image: Output) -> Result<()> {
        Context::col2im(self, patches, window, image)
    }

    fn epilogue(&self, epilogue: &Epilogue, product: View, output: Output) -> Result<bool> {
        let queue = |gpu: &_| cuda::map_runs::epilogue(gpu, epilogue, product, output);
        Ok(self.offload(&[output], queue)?.is_some())
    }

    fn patches_at_once(&self) -> usize {
        PATCHES_AT_ONCE_ON_GPU
    }
}
