//! The table of operators. Each is a function of arrays, composed of the kernels that ops use.

pub(crate) mod activations;
mod attention;
mod convolution;
mod einsum;
mod elementwise;
pub(crate) mod epilogue;
pub(crate) mod fused;
mod generators;
mod indexing;
mod losses;
pub(crate) mod norms;
mod padding;
mod pooling;
mod products;
mod quantisation;
mod recurrent;
mod reductions;
mod resize;
mod sampling;
mod selection;
mod shapes;
mod windows;

use nd4rs_core::Result;
use nd4rs_op::array::Array;
use nd4rs_spec::Formula;

use crate::call::Call;
use crate::run::Frame;

/// The opsets whose meanings the operators have.
pub const OPSETS: std::ops::RangeInclusive<i64> = 1..=29;

type One = for<'a> fn(&Call<'a>) -> Result<Array<'a>>;
type Many = for<'a> fn(&Call<'a>) -> Result<Vec<Array<'a>>>;
type Control = for<'a> fn(&Call<'a>, &mut Frame<'a>) -> Result<Vec<Array<'a>>>;

pub(crate) enum Run {
    Map(&'static Formula),
    One(One),
    /// It may leave out later results that the node does not ask for.
    Many(Many),
    Control(Control),
}

pub struct Operator {
    pub name: &'static str,
    pub most_inputs: usize,
    /// Earlier opsets gave the name another meaning.
    pub least_opset: i64,
    /// All that it knows, with spaces between. Another could change its meaning, so it is refused.
    attributes: &'static str,
    pub(crate) run: Run,
}

impl Operator {
    const fn new(name: &'static str, run: Run) -> Self {
        Self { name, most_inputs: 1, least_opset: 1, attributes: "", run }
    }

    pub(crate) const fn unary(name: &'static str, formula: &'static Formula) -> Self {
        Self::new(name, Run::Map(formula))
    }

    const fn binary(name: &'static str, formula: &'static Formula) -> Self {
        Self::unary(name, formula).inputs(2)
    }

    pub(crate) const fn one(name: &'static str, run: One) -> Self {
        Self::new(name, Run::One(run))
    }

    pub(crate) const fn many(name: &'static str, run: Many) -> Self {
        Self::new(name, Run::Many(run))
    }

    pub(crate) const fn control(name: &'static str, run: Control) -> Self {
        Self::new(name, Run::Control(run))
    }

    const fn inputs(self, most_inputs: usize) -> Self {
        Self { most_inputs, ..self }
    }

    pub(crate) const fn variadic(self) -> Self {
        self.inputs(usize::MAX)
    }

    pub(crate) const fn since(self, least_opset: i64) -> Self {
        Self { least_opset, ..self }
    }

    pub(crate) const fn attributes(self, attributes: &'static str) -> Self {
        Self { attributes, ..self }
    }

    pub fn knows(&self, attribute: &str) -> bool {
        self.attributes.split(' ').any(|known| known == attribute)
    }
}

/// Those that a file may name.
pub fn all() -> impl Iterator<Item = &'static Operator> {
    [
        activations::OPERATORS,
        attention::OPERATORS,
        crate::control::OPERATORS,
        convolution::OPERATORS,
        einsum::OPERATORS,
        elementwise::OPERATORS,
        generators::OPERATORS,
        indexing::OPERATORS,
        losses::OPERATORS,
        norms::OPERATORS,
        padding::OPERATORS,
        pooling::OPERATORS,
        products::OPERATORS,
        quantisation::OPERATORS,
        recurrent::OPERATORS,
        reductions::OPERATORS,
        resize::OPERATORS,
        sampling::OPERATORS,
        selection::OPERATORS,
        shapes::OPERATORS,
    ]
    .into_iter()
    .flatten()
}

pub fn named(name: &str) -> Option<&'static Operator> {
    all().find(|operator| operator.name == name)
}
