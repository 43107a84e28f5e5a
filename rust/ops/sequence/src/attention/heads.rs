//! Attention in several heads, each with its own projections of the queries, keys and values.

use nd4rs_core::{Result, View};
use nd4rs_op::array::{Array, gradient_spec};
use nd4rs_op::{Call, Plan};

use super::output_specs;
use super::scoring::{Qkv, Scoring};
use crate::format::{expect, sizes};

/// Exchanges the axes of time and of heads.
const HEADS_AND_TIME: [usize; 4] = [0, 2, 1, 3];

struct Projection<'a> {
    /// [example, time, feature].
    x: Array<'a>,
    /// [head, width, feature].
    weights: Array<'a>,
}

impl<'a> Projection<'a> {
    fn result(&self) -> Result<Array<'a>> {
        self.split_heads(&self.x.dot(&self.weights.rows()?.transposed()?)?)
    }

    /// The gradients of the input and of the weights.
    fn gradients(&self, d_result: &Array<'a>) -> Result<(Array<'a>, Array<'a>)> {
        let d_result = concat_heads(d_result)?;
        let d_x = d_result.dot(&self.weights.rows()?)?.transposed()?;
        Ok((d_x, d_result.weight_gradient(&self.x)?))
    }

    /// From [example, time, head·width] to [example, head, time, width].
    fn split_heads(&self, all: &Array<'a>) -> Result<Array<'a>> {
        let (heads, width) = (self.weights.shape()[0], self.weights.shape()[1]);
        all.subview(|all| all.split(2, heads, width)?.permuted(HEADS_AND_TIME))
    }
}

/// Undoes [`Projection::split_heads`].
fn concat_heads<'a>(all: &Array<'a>) -> Result<Array<'a>> {
    let [examples, heads, steps, width] = sizes(all.view())?;
    all.permuted(&HEADS_AND_TIME)?.reshaped(&[examples, steps, heads * width])
}

struct MultiHead<'a> {
    /// Of the queries, the keys and the values.
    projections: [Projection<'a>; 3],
    output_weights: Array<'a>,
    scoring: Scoring<'a>,
    output_shape: [usize; 3],
    weights_shape: [usize; 4],
}

/// The forward pass, up to the output's projection.
struct Attended<'a> {
    projected: Qkv<'a>,
    weights: Array<'a>,
    /// The heads' results, side by side.
    results: Array<'a>,
}

impl<'a> MultiHead<'a> {
    fn new(call: Call<'a>, mask: Option<&View<'a>>) -> Result<Self> {
        let [queries, keys, values, query_weights, key_weights, value_weights, output_weights] =
            call.first_inputs()?;
        let [examples, _, query_count] = sizes(queries)?;
        let [_, _, key_count] = sizes(keys)?;
        let [heads, key_width, _] = sizes(query_weights)?;
        let [_, value_width, _] = sizes(value_weights)?;
        let [_, units] = sizes(output_weights)?;
        let projection = |x, weights, steps, width| -> Result<Projection<'a>> {
            let [_, features, _] = sizes(x)?;
            Ok(Projection {
                x: expect(call.cx, x, &[examples, features, steps])?.transposed()?,
                weights: expect(call.cx, weights, &[heads, width, features])?,
            })
        };
        Ok(Self {
            projections: [
                projection(queries, query_weights, query_count, key_width)?,
                projection(keys, key_weights, key_count, key_width)?,
                projection(values, value_weights, key_count, value_width)?,
            ],
            output_weights: expect(call.cx, output_weights, &[heads * value_width, units])?,
            scoring: Scoring::new(call, mask, key_width)?,
            output_shape: [examples, units, query_count],
            weights_shape: [examples, heads, key_count, query_count],
        })
    }

    /// Masks the keys and values before they are projected, so that they reach no gradient of the
    /// weights either.
    fn masked(mut self) -> Result<Self> {
        for projection in &mut self.projections[1..] {
            projection.x = self.scoring.masked(&projection.x)?;
        }
        Ok(self)
    }

    fn run(&self) -> Result<Attended<'a>> {
        let [queries, keys, values] = &self.projections;
        let projected = [queries.result()?, keys.result()?, values.result()?];
        let weights = self.scoring.weights(&projected)?;
        let [_, _, values] = &projected;
        let results = concat_heads(&weights.dot(values)?)?;
        Ok(Attended { projected, weights, results })
    }
}

pub fn attend(call: Call) -> Result<Plan> {
    let layer = MultiHead::new(call, call.inputs.get(7))?;
    Plan::computing(output_specs(call, [&layer.output_shape, &layer.weights_shape]), move |_| {
        let layer = layer.masked()?;
        let Attended { weights, results, .. } = layer.run()?;
        Ok([results.dot(&layer.output_weights)?.transposed()?, weights.transposed()?])
    })
}

pub fn gradients(call: Call) -> Result<Plan> {
    let layer = MultiHead::new(call, call.inputs.get(8))?;
    let d_output = expect(call.cx, call.inputs[7], &layer.output_shape)?.transposed()?;
    Plan::computing(call.first_inputs::<7>()?.map(gradient_spec), move |_| {
        let layer = layer.masked()?;
        let Attended { projected, weights, results } = layer.run()?;
        let [_, _, values] = &layer.projections;
        let d_results = values.split_heads(&d_output.dot(&layer.output_weights.transposed()?)?)?;
        let d_projected = layer.scoring.gradients(&projected, &weights, &d_results)?;
        let (d_inputs, d_weights): (Vec<_>, Vec<_>) =
            std::iter::zip(&layer.projections, &d_projected)
                .map(|(projection, d_result)| projection.gradients(d_result))
                .collect::<Result<_>>()?;
        let d_output_weights = results.weight_gradient(&d_output)?;
        Ok(d_inputs.into_iter().chain(d_weights).chain([d_output_weights]))
    })
}
