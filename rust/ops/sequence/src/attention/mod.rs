//! Scaled dot-product attention. ND4J's operands have time last; the code here has features last, so that the softmax
//! runs along rows.

mod heads;

use nd4rs_core::{DType, Dims, Result, View, ensure};
use nd4rs_cpu::formulas::arithmetic::MULTIPLY;
use nd4rs_cpu::formulas::gate::BEFORE_SOFTMAX;
use nd4rs_cpu::formulas::selection::SELECT;
use nd4rs_cpu::lanes::softmax;
use nd4rs_cpu::reduce::Fold;
use nd4rs_op::arguments::ensure_fits;
use nd4rs_op::array::{Array, gradient_spec, real_shaped};
use nd4rs_op::plan::{Plan, Planned};
use nd4rs_op::{Call, Op, Spec, mark_axes};

use crate::format::expect;

pub static OPS: &[Op] = &[
    Op::custom("dot_product_attention", [3, -1, 0, 2], &Planned(attend)),
    Op::custom("dot_product_attention_bp", [4, 3, 0, 1], &Planned(gradients)),
    Op::custom("multi_head_dot_product_attention", [7, -1, 0, 2], &Planned(heads::attend)),
    Op::custom("multi_head_dot_product_attention_bp", [8, 7, 0, 1], &Planned(heads::gradients)),
];

/// Queries, keys and values, or their gradients.
type Triple<'a> = [Array<'a>; 3];

/// How queries and keys become weights.
struct Scoring<'a> {
    scale: f64,
    /// One for each example and key. Zero removes the key and its value, whatever they hold.
    mask: Option<Array<'a>>,
}

impl<'a> Scoring<'a> {
    /// The mask is the input at `mask_place`, if there is one. `features` is the size of the vectors that are multiplied.
    fn new(call: Call<'a>, mask_place: usize, features: usize) -> Result<Self> {
        let (keys, mask) = (call.inputs[1], call.inputs.get(mask_place).copied());
        mask.map_or(Ok(()), |mask| ensure_fits(mask, &[keys.shape()[0], keys.shape()[keys.rank() - 1]]))?;
        let scale = if call.ints[0] == 0 { 1.0 } else { (features.max(1) as f64).sqrt().recip() };
        Ok(Self { scale, mask: mask.map(Array::from) })
    }

    /// The mask in the type of `array`, and in a shape that broadcasts to it if its keys lie along `key_axis`.
    fn mask_for(&self, array: &Array, key_axis: usize) -> Result<Option<Array<'a>>> {
        let side = |(axis, &size): (usize, &usize)| if axis == 0 || axis == key_axis { size } else { 1 };
        let shape: Dims = array.shape().iter().enumerate().map(side).collect();
        self.mask.as_ref().map(|mask| mask.converted(Array::real_type(&[array]))?.reshaped(&shape)).transpose()
    }

    /// Zero at the masked keys of [example, .., key, feature]. A weight of zero would not cancel NaN or infinity.
    fn masked(&self, array: &Array<'a>) -> Result<Array<'a>> {
        match self.mask_for(array, array.shape().len() - 2)? {
            Some(mask) => Array::map(&SELECT, &[&mask, array, &View::scalar(&0_u8).into()], &[]),
            None => Ok(array.clone()),
        }
    }

    fn masked_triple(&self, [queries, keys, values]: Triple<'a>) -> Result<Triple<'a>> {
        Ok([queries, self.masked(&keys)?, self.masked(&values)?])
    }

    /// As [.., query, key].
    fn weights(&self, [queries, keys, _]: &Triple<'a>) -> Result<Array<'a>> {
        let scores = queries.scaled_dot(&keys.transposed()?, self.scale)?;
        let last = scores.shape().len() - 1;
        if let Some(mask) = self.mask_for(&scores, last)? {
            // It is finite, so that a query whose keys are all masked still has weights.
            let lowest = if scores.dtype() == DType::F64 { View::scalar(&f64::MIN) } else { View::scalar(&f32::MIN) };
            scores.set(&SELECT, &[&mask, &scores, &lowest.into()], &[]);
        }
        let weights = Array::new(scores.dtype(), scores.shape())?;
        softmax(scores.view(), &mark_axes(&[-1], last + 1)?, weights.view())?;
        Ok(weights)
    }

    fn gradients(
        &self,
        [queries, keys, values]: &Triple<'a>,
        weights: &Array<'a>,
        at_output: &Array<'a>,
    ) -> Result<Triple<'a>> {
        let at_weights = at_output.dot(&values.transposed()?)?;
        let expected =
            Array::reduce(Fold::Sum, Some(&MULTIPLY), &[weights, &at_weights], &[weights.shape().len() - 1])?;
        let at_scores = Array::map(&BEFORE_SOFTMAX, &[weights, &at_weights, &expected], &[])?;
        self.masked_triple([
            at_scores.scaled_dot(keys, self.scale)?,
            at_scores.transposed()?.scaled_dot(queries, self.scale)?,
            weights.transposed()?.dot(at_output)?,
        ])
    }
}

fn transposed<'a>([first, second, third]: &Triple<'a>) -> Result<Triple<'a>> {
    Ok([first.transposed()?, second.transposed()?, third.transposed()?])
}

/// The result, and the weights if the call asks for them, both in the type of the values.
fn output_specs(call: Call, shapes: [&[usize]; 2]) -> Vec<Spec> {
    let spec = |shape| Spec::new(real_shaped(call.inputs[2], shape).dtype, shape);
    shapes.into_iter().take(if call.ints[1] == 0 { 1 } else { 2 }).map(spec).collect()
}

/// Operands as [example, feature, time], or with an axis of heads after the examples.
struct Operands<'a> {
    triple: Triple<'a>,
    features: usize,
    output_shape: Dims,
    weights_shape: Dims,
}

impl<'a> Operands<'a> {
    fn new([queries, keys, values]: [View<'a>; 3]) -> Result<Self> {
        let rank = queries.rank();
        ensure!(
            matches!(rank, 3 | 4) && keys.rank() == rank && values.rank() == rank,
            "queries, keys and values must all have rank 3, or all rank 4"
        );
        let (outer, sides) = queries.shape().split_at(rank - 2);
        let shape = |rows, columns| -> Dims { outer.iter().copied().chain([rows, columns]).collect() };
        let (key_count, width) = (keys.shape()[rank - 1], values.shape()[rank - 2]);
        let triple =
            [queries.into(), expect(keys, &shape(sides[0], key_count))?, expect(values, &shape(width, key_count))?];
        Ok(Self {
            triple: transposed(&triple)?,
            features: sides[0],
            output_shape: shape(width, sides[1]),
            weights_shape: shape(key_count, sides[1]),
        })
    }
}

fn attend(call: Call) -> Result<Plan> {
    let Operands { triple, features, output_shape, weights_shape } = Operands::new(call.first_inputs()?)?;
    let scoring = Scoring::new(call, 3, features)?;
    Plan::computing(output_specs(call, [&output_shape, &weights_shape]), move || {
        let triple = scoring.masked_triple(triple)?;
        let weights = scoring.weights(&triple)?;
        Ok([weights.dot(&triple[2])?.transposed()?, weights.transposed()?])
    })
}

fn gradients(call: Call) -> Result<Plan> {
    let Operands { triple, features, output_shape, .. } = Operands::new(call.first_inputs()?)?;
    let (scoring, at_output) = (Scoring::new(call, 4, features)?, expect(call.inputs[3], &output_shape)?.transposed()?);
    Plan::computing(call.first_inputs::<3>()?.map(gradient_spec), move || {
        let triple = scoring.masked_triple(triple)?;
        transposed(&scoring.gradients(&triple, &scoring.weights(&triple)?, &at_output)?)
    })
}
