//! Checking a call yields its plan, which the run then takes.

use nd4rs_core::{Access, DType, Dims, Element, Order, Output, Result, Strided, View};
use nd4rs_dispatch::Context;
use smallvec::SmallVec;

use crate::{Behaviour, Call, Reshaped, Traits};

/// The shape of one output, and the type and order that it gets if ND4J has to allocate it.
#[derive(Debug)]
pub struct Spec {
    pub shape: Dims,
    pub dtype: DType,
    pub order: Order,
}

pub type Specs = SmallVec<[Spec; 1]>;

impl Spec {
    #[inline]
    pub fn new(dtype: DType, shape: &[usize]) -> Self {
        Self { shape: Dims::from_slice(shape), dtype, order: Order::RowMajor }
    }

    #[inline]
    pub fn like<A: Access>(view: Strided<A>) -> Self {
        Self { order: view.order(), ..Self::new(view.dtype(), view.shape()) }
    }
}

type Work<'a> = Box<dyn FnOnce(&'a Context, &[Output]) -> Result<()> + 'a>;

/// The outputs that a call needs, and what fills them.
///
/// The work gets outputs of exactly these shapes, but of any type and strides. They overlap no
/// input except as [`Traits::works_in_place`] allows.
pub struct Plan<'a> {
    specs: Specs,
    work: Work<'a>,
}

impl<'a> Plan<'a> {
    pub fn many(
        specs: impl IntoIterator<Item = Spec>,
        work: impl FnOnce(&'a Context, &[Output]) -> Result<()> + 'a,
    ) -> Result<Self> {
        Ok(Self { specs: specs.into_iter().collect(), work: Box::new(work) })
    }

    #[inline]
    pub fn one(
        spec: Spec,
        work: impl FnOnce(&'a Context, Output) -> Result<()> + 'a,
    ) -> Result<Self> {
        let work: Work = Box::new(|cx, outputs| work(cx, outputs[0]));
        Ok(Self { specs: Specs::from_buf([spec]), work })
    }

    /// The output is `source`, broadcast.
    pub fn copying(spec: Spec, source: View<'a>) -> Result<Self> {
        Self::one(spec, move |cx, output| cx.copy(source, output))
    }

    /// The output has these values, in row-major order.
    pub fn listing<T: Element>(spec: Spec, values: Vec<T>) -> Result<Self> {
        Self::one(spec, move |cx, output| cx.write_values(&values, output))
    }

    /// Adds the outputs of `other` after this plan's own.
    pub fn and(mut self, other: Self) -> Result<Self> {
        let own = self.specs.len();
        self.specs.extend(other.specs);
        let (first, second) = (self.work, other.work);
        Self::many(self.specs, move |cx, outputs| {
            first(cx, &outputs[..own])?;
            second(cx, &outputs[own..])
        })
    }

    #[inline]
    pub fn specs(&self) -> &[Spec] {
        &self.specs
    }

    pub fn into_specs(self) -> Specs {
        self.specs
    }

    #[inline]
    pub fn run(self, cx: &'a Context, outputs: &[Output]) -> Result<()> {
        (self.work)(cx, outputs)
    }
}

/// An op that is one function.
pub struct Planned(pub fn(Call) -> Result<Plan>);

/// As [`Planned`], for an op whose output may be the very elements of an input.
pub struct PlannedInPlace(pub fn(Call) -> Result<Plan>);

impl Behaviour for Planned {
    fn plan<'a>(&'a self, call: Call<'a>) -> Result<Plan<'a>> {
        self.0(call)
    }
}

impl Behaviour for PlannedInPlace {
    fn plan<'a>(&'a self, call: Call<'a>) -> Result<Plan<'a>> {
        self.0(call)
    }

    fn traits(&self, _: &Call) -> Traits {
        Traits::IN_PLACE
    }
}

/// An output with the type and order of `model`.
pub fn shaped(model: View, shape: &[usize]) -> Spec {
    Spec { order: model.order(), ..Spec::new(model.dtype(), shape) }
}

/// Copies between two shapes of one length, pairing the elements in row-major order.
pub fn copy_reshaped(cx: &Context, source: View, target: Output) -> Result<()> {
    match target.reshaped(source.shape()) {
        Some(layout) => cx.copy(source, target.relaid(&layout)),
        None => cx.copy(Reshaped::new(cx, source, target.shape())?.view(), target),
    }
}

/// Lets `write` fill `output` under another shape of the same length.
pub fn write_reshaped(
    cx: &Context,
    output: Output,
    shape: &[usize],
    write: impl FnOnce(Output) -> Result<()>,
) -> Result<()> {
    let reshaped = Reshaped::new(cx, output, shape)?;
    write(reshaped.output())?;
    reshaped.write_back(cx)
}
