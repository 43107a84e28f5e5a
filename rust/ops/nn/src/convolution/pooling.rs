//! After the window's integer arguments come one for the kind of pooling, and one that is 1 for channels last.
//!
//! Each kind is separable, so a volume is pooled plane by plane, and then through the planes.

use nd4rs_core::{DType, Layout, Order, Result, Tensor, View, ensure};
use nd4rs_cpu::convolution::{Slide, Window};
use nd4rs_cpu::copy::copy;
use nd4rs_cpu::elementwise::{Params, apply};
use nd4rs_cpu::formulas::arithmetic::{AXPY, MAXIMUM};
use nd4rs_cpu::pooling::{Pooling, places_of_largest, pool, pool_gradient};
use nd4rs_op::arguments::ensure_shape;
use nd4rs_op::plan::{Plan, write_reshaped};
use nd4rs_op::window::Window as Part;
use nd4rs_op::{Call, Reshaped, Spec, leading_params};

use super::window::{Padding, Stepping, setting, slides_over, unmoved};
use crate::channels::{Channels, Images};

#[derive(Clone, Copy)]
pub enum Kind {
    Max,
    /// Its argument is 1 if the padding counts in the divisor.
    Average,
    /// Its argument is the power.
    Norm,
}

struct Pool {
    pooling: Pooling,
    format: Channels,
    images: Images,
    slides: Vec<Slide>,
}

/// The shapes that a volume takes on its way, and the windows of its two passes.
struct Passes {
    planes: [usize; 4],
    pooled_planes: [usize; 4],
    stacks: Layout,
    pooled_stacks: [usize; 4],
    windows: [Window; 2],
}

impl Pool {
    fn of(kind: Kind, dimensions: usize, call: Call) -> Result<Self> {
        let extra = call.int_or(4 * dimensions + 1, 0);
        let format = Channels::last_if(call.int_or(4 * dimensions + 2, 0) != 0);
        let images = format.images(call.inputs[0].shape(), dimensions)?;
        let slides =
            slides_over(&Stepping::each(call.ints, dimensions, &[Padding::Same, Padding::Causal])?, &images.sides)?;
        let pooling = match kind {
            Kind::Max => Pooling::Max,
            Kind::Average => Pooling::Average { counts_padding: extra == 1 },
            Kind::Norm => Pooling::Norm { power: setting("power", extra, 1)? as f64 },
        };
        Ok(Self { pooling, format, images, slides })
    }

    fn pooled(&self, dtype: DType) -> Spec {
        let sides = self.slides.iter().map(|slide| slide.output);
        Spec::new(dtype, &self.format.shape(self.images.examples, self.images.channels, sides))
    }

    fn window(&self) -> Window {
        *self.slides.last_chunk().expect("pooling has two or three dimensions")
    }

    fn passes(&self) -> Result<Option<Passes>> {
        let [through, down, across] = self.slides[..] else { return Ok(None) };
        let (volumes, windows) = (self.images.examples * self.images.channels, down.output * across.output);
        Ok(Some(Passes {
            planes: [volumes, through.input, down.input, across.input],
            pooled_planes: [volumes, through.input, down.output, across.output],
            stacks: Layout::dense(&[volumes, 1, through.input, windows], Order::RowMajor)?,
            pooled_stacks: [volumes, 1, through.output, windows],
            windows: [[down, across], [through, unmoved(windows)]],
        }))
    }

    fn pool_planes(&self, passes: &Passes, planes: View) -> Result<Tensor> {
        let pooled = Tensor::new(planes.dtype().real(), &passes.pooled_planes, Order::RowMajor)?;
        pool(self.pooling, planes, passes.windows[0], pooled.view())?;
        Ok(pooled)
    }

    fn forward(&self, image: View, output: View) -> Result<()> {
        if output.is_empty() {
            return Ok(());
        }
        let (image, output) = (self.format.put_first(image)?, self.format.put_first(output)?);
        if matches!(self.pooling, Pooling::Max) && matches!(image.view().dtype(), DType::I64 | DType::U64) {
            return largest_integers(image.view(), &self.slides, output.view());
        }
        let Some(passes) = self.passes()? else {
            return pool(self.pooling, image.view(), self.window(), output.view());
        };
        let between = self.pool_planes(&passes, Reshaped::new(image.view(), &passes.planes)?.view())?;
        write_reshaped(output.view(), &passes.pooled_stacks, |output| {
            pool(self.pooling, between.view().relaid(&passes.stacks), passes.windows[1], output)
        })
    }

    fn backward(&self, image: View, gradient: View, output: View) -> Result<()> {
        if output.is_empty() {
            return Ok(());
        }
        let parts = [self.format.put_first(image)?, self.format.put_first(gradient)?, self.format.put_first(output)?];
        let [image, gradient, output] = parts.each_ref().map(|part| part.view());
        let Some(passes) = self.passes()? else {
            return pool_gradient(self.pooling, image, gradient, self.window(), output);
        };
        let (planes, gradient) =
            (Reshaped::new(image, &passes.planes)?, Reshaped::new(gradient, &passes.pooled_stacks)?);
        let between = self.pool_planes(&passes, planes.view())?;
        // The gradient at the pooled planes takes their place.
        let stacks = between.view().relaid(&passes.stacks);
        pool_gradient(self.pooling, stacks, gradient.view(), passes.windows[1], stacks)?;
        write_reshaped(output, &passes.planes, |output| {
            pool_gradient(self.pooling, planes.view(), between.view(), passes.windows[0], output)
        })
    }

    /// Writes where each window's largest value is among the elements of its example, in row-major order.
    fn locate(&self, image: View, output: View) -> Result<()> {
        if output.is_empty() {
            return Ok(());
        }
        let (channels, plane_len) = (self.images.channels, self.images.sides.iter().product());
        let (channel_step, place_step) = if self.format == Channels::First { (plane_len, 1) } else { (1, channels) };
        let (image, output) = (self.format.put_first(image)?, self.format.put_first(output)?);
        let places = Tensor::new(DType::I64, output.shape(), Order::RowMajor)?;
        places_of_largest(image.view(), self.window(), places.view())?;
        let mut starts: Vec<i64> = (0..channels).map(|channel| (channel * channel_step) as i64).collect();
        let per_channel = Layout::dense(&[channels, 1, 1], Order::RowMajor)?;
        let inputs = [places.view(), View::of_slice(&mut starts, &per_channel)];
        apply(&AXPY, &inputs, &[output.view()], &leading_params(&[place_step as f64]));
        Ok(())
    }
}

/// Max pooling of [example, channel, sides…], an axis and a tap at a time. The kernel works in floats, which do not hold
/// every LONG.
fn largest_integers(image: View, slides: &[Slide], output: View) -> Result<()> {
    let Some((slide, others)) = slides.split_last() else {
        copy(image, output);
        return Ok(());
    };
    let (axis, mut shape) = (2 + others.len(), image.shape().to_vec());
    shape[axis] = slide.output;
    let pooled = Tensor::new(image.dtype(), &shape, Order::RowMajor)?;
    copy(View::scalar(if image.dtype() == DType::I64 { &i64::MIN } else { &0 }), pooled.view());
    for (tap, windows) in slide.windows_inside().into_iter().enumerate() {
        let first = slide.place(windows.start, tap) as usize;
        let taps = Part::new(image).stepped(axis, first, windows.len(), slide.stride as isize)?;
        let largest = Part::new(pooled.view()).range(axis, windows.start, windows.len())?;
        apply(&MAXIMUM, &[largest.view(), taps.view()], &[largest.view()], &Params::default());
    }
    largest_integers(pooled.view(), others, output)
}

pub fn forward(kind: Kind, dimensions: usize, call: Call) -> Result<Plan> {
    let (pool, image) = (Pool::of(kind, dimensions, call)?, call.inputs[0]);
    Plan::one(pool.pooled(image.dtype()), move |output| pool.forward(image, output))
}

/// Inputs: the image, and the gradient at the pooled image.
pub fn gradient(kind: Kind, dimensions: usize, call: Call) -> Result<Plan> {
    let (pool, [image, gradient]) = (Pool::of(kind, dimensions, call)?, call.first_inputs()?);
    let pooled = pool.pooled(image.dtype()).shape;
    ensure_shape(gradient, &pooled)?;
    Plan::one(Spec::new(image.dtype(), image.shape()), move |output| pool.backward(image, gradient, output))
}

/// The second output has the type in the data-type argument.
pub fn max_and_places(call: Call) -> Result<Plan> {
    let (pool, image, index_type) = (Pool::of(Kind::Max, 2, call)?, call.inputs[0], call.dtype_or(DType::I64)?);
    ensure!(matches!(index_type, DType::I32 | DType::I64), "the indices must be INT or LONG");
    Plan::many([image.dtype(), index_type].map(|dtype| pool.pooled(dtype)), move |outputs| {
        pool.forward(image, outputs[0])?;
        pool.locate(image, outputs[1])
    })
}
