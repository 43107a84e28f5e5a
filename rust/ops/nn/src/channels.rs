//! Batches whose channels come first or last, and vectors of one value for each channel.

use nd4rs_core::{Dims, Result, View, ensure};
use nd4rs_cpu::elementwise::{Formula, Params, apply};
use nd4rs_cpu::formulas::arithmetic::ADD;
use nd4rs_cpu::formulas::totals::MEAN;
use nd4rs_cpu::reduce::{Fold, Reduction, reduce};
use nd4rs_op::plan::write_reshaped;
use nd4rs_op::window::Window as Part;
use nd4rs_op::{AxisMarks, Reshaped};

/// Where the channels are: after the examples, or after the sides.
#[derive(Clone, Copy, PartialEq)]
pub enum Channels {
    First,
    Last,
}

/// The sizes of a batch of images, in any format.
pub struct Images {
    pub examples: usize,
    pub channels: usize,
    pub sides: Dims,
}

impl Channels {
    pub fn last_if(is_last: bool) -> Self {
        if is_last { Self::Last } else { Self::First }
    }

    pub fn axis(self, rank: usize) -> usize {
        if self == Self::First { 1 } else { rank - 1 }
    }

    pub fn images(self, shape: &[usize], dimensions: usize) -> Result<Images> {
        ensure!(
            shape.len() == dimensions + 2,
            "the images have shape {shape:?}, but must have rank {}",
            dimensions + 2
        );
        let mut sides = Dims::from_slice(&shape[1..]);
        let channels = sides.remove(self.axis(shape.len()) - 1);
        Ok(Images { examples: shape[0], channels, sides })
    }

    pub fn shape(self, examples: usize, channels: usize, sides: impl IntoIterator<Item = usize>) -> Dims {
        let mut shape: Dims = [examples].into_iter().chain(sides).collect();
        shape.insert(self.axis(shape.len() + 1), channels);
        shape
    }

    /// As [example, channel, sides…].
    pub fn put_first(self, images: View) -> Result<Part> {
        let axis = self.axis(images.rank());
        Part::new(images).permuted([0, axis].into_iter().chain((1..images.rank()).filter(|&other| other != axis)))
    }

    pub fn of(self, batch: View) -> PerChannel {
        PerChannel::along(batch.shape(), &[self.axis(batch.rank())])
    }
}

/// Relates a batch to arrays that have one value for each of its channels.
#[derive(Clone)]
pub struct PerChannel {
    /// The shape in which such an array broadcasts to the batch.
    pub shape: Dims,
    others: AxisMarks,
}

impl PerChannel {
    /// Each index of `axes` is a channel.
    pub fn along(batch: &[usize], axes: &[usize]) -> Self {
        let others: AxisMarks = (0..batch.len()).map(|axis| !axes.contains(&axis)).collect();
        Self { shape: batch.iter().zip(&others).map(|(&size, &other)| if other { 1 } else { size }).collect(), others }
    }

    pub fn count(&self) -> usize {
        self.shape.iter().product()
    }

    pub fn check(&self, name: &str, values: View) -> Result<()> {
        let is_long = |size: &&usize| **size != 1;
        let fits = values.shape().iter().filter(is_long).eq(self.shape.iter().filter(is_long));
        ensure!(fits, "the {name} must have one value for each of {} channels, but is {values:?}", self.count());
        Ok(())
    }

    pub fn spread<'a>(&self, values: View<'a>) -> Result<Reshaped<'a>> {
        Reshaped::new(values, &self.shape)
    }

    pub fn combine(&self, formula: &Formula, batch: View, values: View, output: View) -> Result<()> {
        apply(formula, &[batch, self.spread(values)?.view()], &[output], &Params::default());
        Ok(())
    }

    pub fn add(&self, bias: Option<View>, batch: View) -> Result<()> {
        bias.map_or(Ok(()), |bias| self.combine(&ADD, batch, bias, batch))
    }

    pub fn sum(&self, map: Option<&'static Formula>, inputs: &[View], output: View) -> Result<()> {
        self.fold(Reduction { map, fold: Fold::Sum, finish: None }, inputs, output)
    }

    pub fn mean(&self, map: Option<&'static Formula>, inputs: &[View], output: View) -> Result<()> {
        self.fold(Reduction { map, fold: Fold::Sum, finish: Some(&MEAN) }, inputs, output)
    }

    fn fold(&self, reduction: Reduction, inputs: &[View], output: View) -> Result<()> {
        write_reshaped(output, &self.shape, |totals| {
            reduce(reduction, inputs, &self.others, &Params::default(), totals)
        })
    }
}

pub fn ensure_float(name: &str, array: View) -> Result<()> {
    ensure!(array.dtype().is_float(), "the {name} must have a floating-point type");
    Ok(())
}
