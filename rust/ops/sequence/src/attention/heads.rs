//! Attention in several heads, each with its own projections of the queries, keys and values.

use nd4rs_core::{Result, View};
use nd4rs_op::Call;
use nd4rs_op::array::{Array, gradient_spec};
use nd4rs_op::plan::Plan;

use super::{Scoring, Triple, output_specs};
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
    fn new(x: View<'a>, weights: View<'a>, [examples, steps]: [usize; 2], [heads, width]: [usize; 2]) -> Result<Self> {
        let [_, features, _] = sizes(x)?;
        let x = expect(x, &[examples, features, steps])?.transposed()?;
        Ok(Self { x, weights: expect(weights, &[heads, width, features])? })
    }

    fn result(&self) -> Result<Array<'a>> {
        split_heads(&self.x.dot(&self.weights.rows()?.transposed()?)?, self.weights.shape())
    }

    /// The gradients of the input and of the weights.
    fn gradients(&self, at_result: &Array<'a>) -> Result<(Array<'a>, Array<'a>)> {
        let at_result = join_heads(at_result)?;
        Ok((at_result.dot(&self.weights.rows()?)?.transposed()?, at_result.weight_gradient(&self.x)?))
    }
}

/// From [example, time, head·width] to [example, head, time, width], given the shape of a projection's weights.
fn split_heads<'a>(all: &Array<'a>, weights: &[usize]) -> Result<Array<'a>> {
    all.window(|all| all.split(2, weights[0], weights[1])?.permuted(HEADS_AND_TIME))
}

fn join_heads<'a>(all: &Array<'a>) -> Result<Array<'a>> {
    let shape = all.shape();
    all.permuted(&HEADS_AND_TIME)?.reshaped(&[shape[0], shape[2], shape[1] * shape[3]])
}

struct Heads<'a> {
    projections: [Projection<'a>; 3],
    output_weights: Array<'a>,
    scoring: Scoring<'a>,
    output_shape: [usize; 3],
    weights_shape: [usize; 4],
}

impl<'a> Heads<'a> {
    fn new(call: Call<'a>, mask_place: usize) -> Result<Self> {
        let [queries, keys, values, for_queries, for_keys, for_values, for_output] = call.first_inputs()?;
        let ([examples, _, query_count], [_, _, key_count]) = (sizes(queries)?, sizes(keys)?);
        let ([heads, width, _], [_, value_width, _], [_, units]) =
            (sizes(for_queries)?, sizes(for_values)?, sizes(for_output)?);
        Ok(Self {
            projections: [
                Projection::new(queries, for_queries, [examples, query_count], [heads, width])?,
                Projection::new(keys, for_keys, [examples, key_count], [heads, width])?,
                Projection::new(values, for_values, [examples, key_count], [heads, value_width])?,
            ],
            output_weights: expect(for_output, &[heads * value_width, units])?,
            scoring: Scoring::new(call, mask_place, width)?,
            output_shape: [examples, units, query_count],
            weights_shape: [examples, heads, key_count, query_count],
        })
    }

    /// Masks the keys and values before they are projected, so that they reach no gradient of the weights either.
    fn masked(mut self) -> Result<Self> {
        for projection in &mut self.projections[1..] {
            projection.x = self.scoring.masked(&projection.x)?;
        }
        Ok(self)
    }

    /// The projected operands, the weights, and the heads' results side by side.
    fn run(&self) -> Result<(Triple<'a>, Array<'a>, Array<'a>)> {
        let [queries, keys, values] = &self.projections;
        let triple = [queries.result()?, keys.result()?, values.result()?];
        let weights = self.scoring.weights(&triple)?;
        let results = join_heads(&weights.dot(&triple[2])?)?;
        Ok((triple, weights, results))
    }
}

pub fn attend(call: Call) -> Result<Plan> {
    let heads = Heads::new(call, 7)?;
    Plan::computing(output_specs(call, [&heads.output_shape, &heads.weights_shape]), move || {
        let heads = heads.masked()?;
        let (_, weights, results) = heads.run()?;
        Ok([results.dot(&heads.output_weights)?.transposed()?, weights.transposed()?])
    })
}

pub fn gradients(call: Call) -> Result<Plan> {
    let heads = Heads::new(call, 8)?;
    let at_output = expect(call.inputs[7], &heads.output_shape)?.transposed()?;
    Plan::computing(call.first_inputs::<7>()?.map(gradient_spec), move || {
        let heads = heads.masked()?;
        let (triple, weights, results) = heads.run()?;
        let at_results = at_output.dot(&heads.output_weights.transposed()?)?;
        let at_results = split_heads(&at_results, heads.projections[2].weights.shape())?;
        let at_triple = heads.scoring.gradients(&triple, &weights, &at_results)?;
        let (at_inputs, at_weights): (Vec<_>, Vec<_>) = heads
            .projections
            .iter()
            .zip(&at_triple)
            .map(|(projection, at)| projection.gradients(at))
            .collect::<Result<_>>()?;
        Ok(at_inputs.into_iter().chain(at_weights).chain([results.weight_gradient(&at_output)?]))
    })
}
