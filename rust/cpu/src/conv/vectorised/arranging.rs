//! Finds a [`Problem`] in a pass's arrays, and copies those that have another type or form.

use nd4rs_core::{Element, Output, Result, Subview, View};
use nd4rs_host::Host;
use nd4rs_spec::{Conv, ConvPass, Slide};

use super::finish::Finish;
use super::jobs;
use super::problem::{Images, Problem, Sizes, Sought, Weights};
use crate::conv::operand::Format;

pub struct Arranging<'a> {
    pub host: &'a Host,
    pub conv: &'a Conv,
    /// Whether each plane must be one run.
    pub has_packed_planes: bool,
}

impl Arranging<'_> {
    pub fn with_problem<T: Element>(
        &self,
        pass: ConvPass,
        output: Output,
        finish: Finish<T>,
        solve: &dyn Fn(&Problem<T>) -> Result<()>,
    ) -> Result<()> {
        let (conv, sizes) = (self.conv, Sizes::of(self.conv));
        let image_shape = self.batch_shape(conv.channels, |slide| slide.input);
        let result_shape = self.batch_shape(conv.filters, |slide| slide.output);
        let weights_shape = [sizes.groups, sizes.filters, sizes.channels * sizes.taps()];
        let format =
            |shape, packed_rows| Format { device: self.host, dtype: T::DTYPE, shape, packed_rows };
        let images = format(&image_shape[..], self.has_packed_planes);
        let results = format(&result_shape[..], self.has_packed_planes);
        let host = jobs::host_for(self.host, sizes.work());
        let solve = |sought, image: View, weights: Weights<T>, result: View| {
            let [image, result] = [image, result].map(Images::of);
            solve(&Problem { host, sizes, sought, image, weights, result, finish })
        };
        match pass {
            ConvPass::Forward { image, weights } => {
                let image = conv.format.put_first(image)?;
                let image = images.input(image.view())?;
                self.with_weights(weights, weights_shape, &|weights| {
                    results.write(conv.format.put_first(output)?.output(), &|result| {
                        solve(Sought::Result, image.get(), weights, result.view())
                    })
                })
            }
            ConvPass::BackwardData { result, weights } => {
                let result = conv.format.put_first(result)?;
                let result = results.input(result.view())?;
                self.with_weights(weights, weights_shape, &|weights| {
                    images.write(conv.format.put_first(output)?.output(), &|image| {
                        solve(Sought::Image, image.view(), weights, result.get())
                    })
                })
            }
            ConvPass::BackwardWeights { image, result } => {
                let (image, result) =
                    (conv.format.put_first(image)?, conv.format.put_first(result)?);
                let (image, result) = (images.input(image.view())?, results.input(result.view())?);
                let arranged = Subview::new(output).permuted(conv.filter_major_axes())?;
                format(&weights_shape, true).write(arranged.output(), &|weights| {
                    let weights = Weights::of_axes(weights.view(), [0, 2, 1]);
                    solve(Sought::Weights, image.get(), weights, result.get())
                })
            }
        }
    }

    fn batch_shape(&self, channels: usize, side: fn(&Slide) -> usize) -> [usize; 4] {
        let sizes = Sizes::of(self.conv);
        let pixels = sizes.product(side);
        let row = if self.has_packed_planes { pixels } else { side(&sizes.slides[2]) };
        [sizes.examples, channels, pixels / row, row]
    }

    /// Any copy keeps the weights' innermost axis, so that it moves whole runs.
    fn with_weights<T: Element>(
        &self,
        weights: View,
        [groups, filters, depth]: [usize; 3],
        read: &dyn Fn(Weights<T>) -> Result<()>,
    ) -> Result<()> {
        let mut axes = self.conv.filter_major_axes();
        let has_filters_last = groups == 1 && weights.strides()[axes[0]] == 1;
        let (shape, places) = if has_filters_last {
            axes.rotate_left(1);
            ([groups, depth, filters], [0, 1, 2])
        } else {
            ([groups, filters, depth], [0, 2, 1])
        };
        let arranged = Subview::new(weights).permuted(axes)?;
        let format =
            Format { device: self.host, dtype: T::DTYPE, shape: &shape, packed_rows: false };
        read(Weights::of_axes(format.input(arranged.view())?.get(), places))
    }
}
