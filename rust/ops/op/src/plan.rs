//! Lets an op be one function, which checks a call and returns the work to do.

use nd4rs_core::{Element, Layout, Order, Result, View};
use nd4rs_cpu::copy::copy;

use crate::{Behaviour, Call, Reshaped, Spec, Specs, Traits};

type Work<'a> = Box<dyn FnOnce(&[View]) -> Result<()> + 'a>;

/// The outputs that a call needs, and what fills them. Making a plan does all the checking, and writes nothing.
pub struct Plan<'a> {
    specs: Specs,
    work: Work<'a>,
}

impl<'a> Plan<'a> {
    pub fn many(specs: impl IntoIterator<Item = Spec>, work: impl FnOnce(&[View]) -> Result<()> + 'a) -> Result<Self> {
        Ok(Self { specs: specs.into_iter().collect(), work: Box::new(work) })
    }

    pub fn one(spec: Spec, work: impl FnOnce(View) -> Result<()> + 'a) -> Result<Self> {
        Self::many([spec], |outputs| work(outputs[0]))
    }

    /// The output is `source`, broadcast.
    pub fn copying(spec: Spec, source: View<'a>) -> Result<Self> {
        Self::one(spec, move |output| {
            copy(source, output);
            Ok(())
        })
    }

    /// The output has these values, in row-major order.
    pub fn listing<T: Element>(spec: Spec, mut values: Vec<T>) -> Result<Self> {
        Self::one(spec, move |output| write_values(&mut values, output))
    }

    /// Adds the outputs of `other` after this plan's own.
    pub fn and(mut self, other: Self) -> Result<Self> {
        let own = self.specs.len();
        self.specs.extend(other.specs);
        let (first, second) = (self.work, other.work);
        Self::many(self.specs, move |outputs| first(&outputs[..own]).and_then(|()| second(&outputs[own..])))
    }
}

pub struct Planned(pub fn(Call) -> Result<Plan>);

/// As [`Planned`], for an op whose output may be the very elements of an input.
pub struct PlannedInPlace(pub fn(Call) -> Result<Plan>);

impl Behaviour for Planned {
    fn shapes(&self, call: &Call) -> Result<Specs> {
        Ok(self.0(*call)?.specs)
    }

    fn run_kernels(&self, call: &Call) -> Result<()> {
        (self.0(*call)?.work)(call.outputs)
    }
}

impl Behaviour for PlannedInPlace {
    fn shapes(&self, call: &Call) -> Result<Specs> {
        Planned(self.0).shapes(call)
    }

    fn run_kernels(&self, call: &Call) -> Result<()> {
        Planned(self.0).run_kernels(call)
    }

    fn traits(&self, _: &Call) -> Traits {
        Traits::IN_PLACE
    }
}

/// An output with the type and order of `model`.
pub fn shaped(model: View, shape: &[usize]) -> Spec {
    Spec { order: model.order(), ..Spec::new(model.dtype(), shape) }
}

/// Writes `values` in row-major order.
pub fn write_values<T: Element>(values: &mut [T], output: View) -> Result<()> {
    copy(View::of_slice(values, &Layout::dense(output.shape(), Order::RowMajor)?), output);
    Ok(())
}

pub fn zero(output: View) {
    copy(View::scalar(&0_u8), output);
}

/// Copies between two shapes of one length, pairing the elements in row-major order.
pub fn copy_reshaped(source: View, target: View) -> Result<()> {
    match target.reshaped(source.shape()) {
        Some(layout) => copy(source, target.relaid(&layout)),
        None => copy(Reshaped::new(source, target.shape())?.view(), target),
    }
    Ok(())
}

/// Lets `write` fill `output` under another shape of the same length.
pub fn write_reshaped(output: View, shape: &[usize], write: impl FnOnce(View) -> Result<()>) -> Result<()> {
    let reshaped = Reshaped::new(output, shape)?;
    write(reshaped.view())?;
    reshaped.write_back();
    Ok(())
}
