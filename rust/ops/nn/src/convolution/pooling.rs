//! After the window's integer arguments come one for the kind of pooling, and one that is 1 for
//! channels last.
//!
//! Each kind is separable, so a volume is pooled plane by plane, and then through the planes.

use nd4rs_core::memory::scratch;
use nd4rs_core::{DType, Layout, Order, Output, Result, Tensor, View, ensure};
use nd4rs_dispatch::Context;
use nd4rs_op::arguments::ensure_shape;
use nd4rs_op::plan::write_reshaped;
use nd4rs_op::{Call, Plan, Reshaped, Spec};
use nd4rs_spec::formulas::arithmetic::AXPY;
use nd4rs_spec::formulas::layer::{HALVES, MEAN_OF_HALVES};
use nd4rs_spec::{Channels, Params, Pooling, Slide, Window, leading_params};

use super::window::{AxisSettings, Padding, setting, slides_over};
use crate::channels::Images;

/// The limit of [`MEAN_OF_HALVES`].
const MOST_EXACT_TAPS: usize = 1 << 30;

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
struct VolumePasses {
    planes: [usize; 4],
    plane_window: Window,
    pooled_planes: [usize; 4],
    /// The pooled planes again, with each one as a row.
    stacks: Layout,
    stack_window: Window,
    pooled_stacks: [usize; 4],
}

impl Pool {
    fn of(kind: Kind, dimensions: usize, call: Call) -> Result<Self> {
        let argument = call.int_or(4 * dimensions + 1, 0);
        let format = Channels::last_if(call.int_or(4 * dimensions + 2, 0) != 0);
        let images = Images::new(format, call.inputs[0].shape(), dimensions)?;
        let modes = [Padding::Same, Padding::Causal];
        let axes = AxisSettings::for_each_axis(call.ints, dimensions, &modes)?;
        let slides = slides_over(&axes, &images.sides)?;
        let pooling = match kind {
            Kind::Max => Pooling::Max,
            Kind::Average => Pooling::Average { counts_padding: argument == 1 },
            Kind::Norm => Pooling::Norm { power: setting("power", argument, 1)? as f64 },
        };
        Ok(Self { pooling, format, images, slides })
    }

    fn output_spec(&self, dtype: DType) -> Spec {
        let sides = self.slides.iter().map(|slide| slide.output);
        Spec::new(dtype, &self.format.shape(self.images.examples, self.images.channels, sides))
    }

    fn window(&self) -> Window {
        *self.slides.last_chunk().expect("pooling has two or three dimensions")
    }

    fn volume_passes(&self) -> Result<Option<VolumePasses>> {
        let [through, down, across] = self.slides[..] else { return Ok(None) };
        let volumes = self.images.examples * self.images.channels;
        let windows = down.output * across.output;
        Ok(Some(VolumePasses {
            planes: [volumes, through.input, down.input, across.input],
            plane_window: [down, across],
            pooled_planes: [volumes, through.input, down.output, across.output],
            stacks: Layout::dense(&[volumes, 1, through.input, windows], Order::RowMajor)?,
            stack_window: [through, Slide::identity(windows)],
            pooled_stacks: [volumes, 1, through.output, windows],
        }))
    }

    fn pool_planes(
        cx: &Context,
        pooling: Pooling,
        computed: DType,
        passes: &VolumePasses,
        planes: View,
    ) -> Result<Tensor> {
        let pooled = cx.scratch(computed, &passes.pooled_planes, Order::RowMajor)?;
        cx.pool(pooling, planes, passes.plane_window, pooled.output())?;
        Ok(pooled)
    }

    fn forward(&self, cx: &Context, image: View, output: Output) -> Result<()> {
        if output.is_empty() {
            return Ok(());
        }
        let (image, output) = (self.format.put_first(image)?, self.format.put_first(output)?);
        let (image, output) = (image.view(), output.output());
        match self.pooling {
            Pooling::Average { counts_padding } if self.needs_exact_sums(image, output) => {
                self.average_integers(cx, counts_padding, image, output)
            }
            pooling => self.pool(cx, pooling, image, output),
        }
    }

    /// Whether an average in DOUBLE could give the wrong integer. That rounds the widest integers,
    /// and the averages of a volume's planes.
    fn needs_exact_sums(&self, image: View, output: Output) -> bool {
        let is_integer = |dtype: DType| !dtype.is_float() && dtype != DType::Bool;
        let is_rounded = image.dtype().width() == 8 || self.slides.len() == 3;
        is_integer(image.dtype())
            && is_integer(output.dtype())
            && is_rounded
            && self.all_taps() <= MOST_EXACT_TAPS
    }

    fn all_taps(&self) -> usize {
        self.slides.iter().fold(1, |taps, slide| taps.saturating_mul(slide.kernel))
    }

    /// Sums the high and the low halves apart, so that neither overflows.
    fn average_integers(
        &self,
        cx: &Context,
        counts_padding: bool,
        image: View,
        output: Output,
    ) -> Result<()> {
        let wide = if image.dtype() == DType::U64 { DType::U64 } else { DType::I64 };
        let scratch = |shape: &[usize]| cx.scratch(wide, shape, Order::RowMajor);
        let sums = |terms: &Tensor| -> Result<Tensor> {
            let sums = scratch(output.shape())?;
            self.pool(cx, Pooling::Sum, terms.view(), sums.output())?;
            Ok(sums)
        };
        let (high, low) = (scratch(image.shape())?, scratch(image.shape())?);
        cx.map_as(wide, &HALVES, &[image], &[high.output(), low.output()], &Params::default())?;
        let (high_sums, low_sums) = (sums(&high)?, sums(&low)?);
        let counts = if counts_padding {
            let all_taps = scratch(&[])?;
            cx.copy(View::scalar(&(self.all_taps() as i64)), all_taps.output())?;
            all_taps
        } else {
            let ones = low;
            cx.copy(View::scalar(&1_i64), ones.output())?;
            sums(&ones)?
        };
        let inputs = [high_sums.view(), low_sums.view(), counts.view()];
        cx.map(&MEAN_OF_HALVES, &inputs, &[output], &Params::default())
    }

    /// The operands have their channels first.
    fn pool(&self, cx: &Context, pooling: Pooling, image: View, output: Output) -> Result<()> {
        let Some(passes) = self.volume_passes()? else {
            return cx.pool(pooling, image, self.window(), output);
        };
        let pooled_planes = {
            let planes = Reshaped::new(cx, image, &passes.planes)?;
            Self::pool_planes(cx, pooling, pooling.computed(&[image]), &passes, planes.view())?
        };
        let stacks = pooled_planes.view().relaid(&passes.stacks);
        write_reshaped(cx, output, &passes.pooled_stacks, |output| {
            cx.pool(pooling, stacks, passes.stack_window, output)
        })
    }

    fn backward(&self, cx: &Context, image: View, gradient: View, output: Output) -> Result<()> {
        if output.is_empty() {
            return Ok(());
        }
        let image = self.format.put_first(image)?;
        let gradient = self.format.put_first(gradient)?;
        let output = self.format.put_first(output)?;
        let (image, gradient, output) = (image.view(), gradient.view(), output.output());
        let Some(passes) = self.volume_passes()? else {
            return cx.pool_gradient(self.pooling, image, gradient, self.window(), output);
        };
        let planes = Reshaped::new(cx, image, &passes.planes)?;
        let gradient = Reshaped::new(cx, gradient, &passes.pooled_stacks)?;
        let computed = self.pooling.computed(&[image, gradient.view()]);
        let pooled_planes = Self::pool_planes(cx, self.pooling, computed, &passes, planes.view())?;
        // The gradient at the pooled planes takes their place.
        let stacks = pooled_planes.output().relaid(&passes.stacks);
        let window = passes.stack_window;
        cx.pool_gradient(self.pooling, stacks.view(), gradient.view(), window, stacks)?;
        let d_pooled = pooled_planes.view();
        write_reshaped(cx, output, &passes.planes, |output| {
            cx.pool_gradient(self.pooling, planes.view(), d_pooled, passes.plane_window, output)
        })
    }

    /// Writes where each window's largest value is among the elements of its example, in row-major
    /// order.
    fn argmax(&self, cx: &Context, image: View, output: Output) -> Result<()> {
        if output.is_empty() {
            return Ok(());
        }
        let channels = self.images.channels;
        let (channel_stride, place_stride) = match self.format {
            Channels::First => (self.images.sides.iter().product(), 1),
            Channels::Last => (1, channels),
        };
        let (image, output) = (self.format.put_first(image)?, self.format.put_first(output)?);
        let places = cx.scratch(DType::I64, output.shape(), Order::RowMajor)?;
        cx.places_of_largest(image.view(), self.window(), places.output())?;
        let starts: Vec<i64> =
            scratch::collect((0..channels).map(|channel| (channel * channel_stride) as i64))?;
        let per_channel = Layout::dense(&[channels, 1, 1], Order::RowMajor)?;
        let inputs = [places.view(), View::of_slice(&starts, &per_channel)];
        cx.map(&AXPY, &inputs, &[output.output()], &leading_params(&[place_stride as f64]))
    }
}

pub fn forward(kind: Kind, dimensions: usize, call: Call) -> Result<Plan> {
    let pool = Pool::of(kind, dimensions, call)?;
    let image = call.inputs[0];
    Plan::one(pool.output_spec(image.dtype()), move |cx, output| pool.forward(cx, image, output))
}

/// Inputs: the image, and the gradient at the pooled image.
pub fn gradient(kind: Kind, dimensions: usize, call: Call) -> Result<Plan> {
    let pool = Pool::of(kind, dimensions, call)?;
    let [image, gradient] = call.first_inputs()?;
    ensure_shape(gradient, &pool.output_spec(image.dtype()).shape)?;
    let spec = Spec::new(image.dtype(), image.shape());
    Plan::one(spec, move |cx, output| pool.backward(cx, image, gradient, output))
}

/// The second output has the type in the data-type argument.
pub fn max_with_argmax(call: Call) -> Result<Plan> {
    let pool = Pool::of(Kind::Max, 2, call)?;
    let image = call.inputs[0];
    let index_type = call.dtype_or(DType::I64)?;
    ensure!(matches!(index_type, DType::I32 | DType::I64), "the indices must be INT or LONG");
    let specs = [image.dtype(), index_type].map(|dtype| pool.output_spec(dtype));
    Plan::many(specs, move |cx, outputs| {
        pool.forward(cx, image, outputs[0])?;
        pool.argmax(cx, image, outputs[1])
    })
}
