//! What the losses of predictions, weights and labels share: weighing their terms, and reducing
//! them.

use nd4rs_core::{Dims, Result, View, broadcasts_to, ensure, invalid};
use nd4rs_dispatch::Context;
use nd4rs_op::arguments::ensure_shape;
use nd4rs_op::array::{Array, real_shaped};
use nd4rs_op::{Call, Plan, Spec};
use nd4rs_spec::formulas::arithmetic::SUBTRACT;
use nd4rs_spec::formulas::comparison::IS_NONZERO;
use nd4rs_spec::formulas::loss::{CROSS_ENTROPY_TERM, SHARE};
use nd4rs_spec::{Fold, Formula};

/// A product that is zero wherever its second factor is, so that a weight of zero removes NaN and
/// infinity too.
static WEIGHTED: &Formula = &CROSS_ENTROPY_TERM;

fn weighted<'a>(values: &Array<'a>, weights: &Array<'a>) -> Result<Array<'a>> {
    Array::map(WEIGHTED, &[values, weights], &[])
}

/// A loss before it is weighed.
pub trait Terms {
    /// The shape of the terms: that of the predictions, with size one on the axes that a term sums
    /// over.
    fn shape(&self, predictions: &[usize]) -> Dims {
        predictions.into()
    }

    /// The shape in which the terms are returned.
    fn output_shape(&self, predictions: &[usize]) -> Dims {
        self.shape(predictions)
    }

    fn values<'a>(&self, predictions: &Array<'a>, labels: &Array<'a>) -> Result<Array<'a>>;

    /// Each term's derivatives by its predictions and by its labels.
    fn derivatives<'a>(
        &self,
        predictions: &Array<'a>,
        labels: &Array<'a>,
    ) -> Result<[Array<'a>; 2]>;
}

/// In the order of ND4J's `LossReduce`.
#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Each,
    Sum,
    MeanByWeight,
    MeanByNonzeroWeights,
}

impl Mode {
    fn numbered(number: i64) -> Result<Self> {
        match number {
            0 => Ok(Self::Each),
            1 => Ok(Self::Sum),
            2 => Ok(Self::MeanByWeight),
            3 => Ok(Self::MeanByNonzeroWeights),
            _ => Err(invalid!("the reduction mode is {number}, but must be 0 to 3")),
        }
    }
}

struct Loss<'a> {
    predictions: Array<'a>,
    /// Of the terms' rank.
    weights: Array<'a>,
    labels: Array<'a>,
    mode: Mode,
}

impl<'a> Loss<'a> {
    fn new(call: Call<'a>, terms: &dyn Terms) -> Result<Self> {
        let [predictions, weights, labels] = call.first_inputs()?;
        ensure_shape(labels, predictions.shape())?;
        let mode = Mode::numbered(call.ints[0])?;
        let weights = aligned(call.cx, weights, &terms.shape(predictions.shape()))?;
        let [predictions, labels] = [predictions, labels].map(|input| Array::of(call.cx, input));
        Ok(Self { predictions, weights, labels, mode })
    }

    /// `x`, divided by what the mode divides the sum of the weighed `terms` by.
    fn averaged(&self, x: Array<'a>, terms: &Array) -> Result<Array<'a>> {
        let counted = match self.mode {
            Mode::Each | Mode::Sum => return Ok(x),
            Mode::MeanByWeight => None,
            Mode::MeanByNonzeroWeights => Some(&IS_NONZERO),
        };
        let weights = self.weights.converted(terms.dtype())?.broadcast(terms.shape())?;
        let divisor = Array::reduce(Fold::Sum, counted, &[&weights], &all_axes(terms))?;
        Array::map(&SHARE, &[&x, &divisor], &[])
    }

    fn reduced(&self, terms: &Array<'a>) -> Result<Array<'a>> {
        let factors = [terms, &self.weights];
        let sum = Array::reduce(Fold::Sum, Some(WEIGHTED), &factors, &all_axes(terms))?;
        self.averaged(sum, terms)
    }

    fn weight_gradient(&self, terms: &Array<'a>) -> Result<Array<'a>> {
        let derivatives = match self.mode {
            // A lone weight cancels out, and rounding should not say otherwise.
            Mode::MeanByWeight if self.weights.view().len() == 1 => {
                return Array::zeros(terms.cx(), terms.dtype(), &[]);
            }
            Mode::MeanByWeight => Array::map(&SUBTRACT, &[terms, &self.reduced(terms)?], &[])?,
            _ => terms.clone(),
        };
        self.averaged(derivatives.summed_to(self.weights.shape())?, terms)
    }
}

pub fn all_axes(array: &Array) -> Dims {
    (0..array.shape().len()).collect()
}

/// Weights are a single value, or broadcast to the terms in the same rank. They may leave out last
/// axes of size one.
fn aligned<'a>(cx: &'a Context, weights: View<'a>, terms: &[usize]) -> Result<Array<'a>> {
    let mut shape = Dims::from_slice(weights.shape());
    if weights.len() == 1 {
        shape = Dims::from_elem(1, terms.len());
    } else if let ([examples, 1], [1, len]) = (terms, weights.shape())
        && examples == len
    {
        shape.reverse();
    }
    while terms.get(shape.len()) == Some(&1) {
        shape.push(1);
    }
    ensure!(
        shape.len() == terms.len() && broadcasts_to(&shape, terms),
        "the weights {weights:?} must be one value, or have the rank of the losses {terms:?} and \
         broadcast to them"
    );
    Array::of(cx, weights).reshaped(&shape)
}

pub fn value<'a>(call: Call<'a>, terms: impl Terms + 'a) -> Result<Plan<'a>> {
    let loss = Loss::new(call, &terms)?;
    let model = call.inputs[0];
    let shape =
        if loss.mode == Mode::Each { terms.output_shape(model.shape()) } else { Dims::new() };
    Plan::computing([real_shaped(model, &shape)], move |_| {
        let terms = terms.values(&loss.predictions, &loss.labels)?;
        let result = match loss.mode {
            Mode::Each => weighted(&terms, &loss.weights)?,
            _ => loss.reduced(&terms)?,
        };
        Ok([result])
    })
}

/// The gradients of the predictions, the weights and the labels, all in the predictions' type.
pub fn gradients<'a>(call: Call<'a>, terms: impl Terms + 'a) -> Result<Plan<'a>> {
    let loss = Loss::new(call, &terms)?;
    Plan::computing(gradient_specs(&call.inputs[..3]), move |_| {
        let values = terms.values(&loss.predictions, &loss.labels)?;
        let factors = loss.averaged(loss.weights.clone(), &values)?;
        let [by_predictions, by_labels] = terms.derivatives(&loss.predictions, &loss.labels)?;
        Ok([
            weighted(&by_predictions, &factors)?,
            loss.weight_gradient(&values)?,
            weighted(&by_labels, &factors)?,
        ])
    })
}

/// An output of each input's shape, in the type of the first.
pub fn gradient_specs(inputs: &[View]) -> Vec<Spec> {
    inputs
        .iter()
        .map(|input| Spec { order: input.order(), ..real_shaped(inputs[0], input.shape()) })
        .collect()
}
