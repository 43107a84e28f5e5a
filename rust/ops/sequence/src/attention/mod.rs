//! Scaled dot-product attention. ND4J's operands have time last; the code here has features last,
//! so that the softmax runs along rows. An op's last input may be a mask.

mod heads;
mod scoring;

use nd4rs_core::{Dims, Result, ensure};
use nd4rs_op::array::{Array, gradient_spec, real_shaped};
use nd4rs_op::plan::Planned;
use nd4rs_op::{Call, Op, Plan, Spec};

use self::scoring::{Qkv, Scoring};
use crate::format::expect;

pub static OPS: &[Op] = &[
    Op::custom("dot_product_attention", &Planned(attend)).inputs(3).outputs(Op::VARIABLE).ints(2),
    Op::custom("dot_product_attention_bp", &Planned(gradients)).inputs(4).outputs(3).ints(1),
    Op::custom("multi_head_dot_product_attention", &Planned(heads::attend))
        .inputs(7)
        .outputs(Op::VARIABLE)
        .ints(2),
    Op::custom("multi_head_dot_product_attention_bp", &Planned(heads::gradients))
        .inputs(8)
        .outputs(7)
        .ints(1),
];

fn transposed<'a>([queries, keys, values]: &Qkv<'a>) -> Result<Qkv<'a>> {
    Ok([queries.transposed()?, keys.transposed()?, values.transposed()?])
}

/// The result, and the weights if the call asks for them, both in the type of the values.
fn output_specs(call: Call, shapes: [&[usize]; 2]) -> Vec<Spec> {
    let values = call.inputs[2];
    let count = if call.ints[1] == 0 { 1 } else { 2 };
    let spec = |shape| Spec::new(real_shaped(values, shape).dtype, shape);
    shapes.into_iter().take(count).map(spec).collect()
}

/// From inputs that are [example, feature, time], or have an axis of heads after the examples.
struct Operands<'a> {
    qkv: Qkv<'a>,
    features: usize,
    output_shape: Dims,
    weights_shape: Dims,
}

impl<'a> Operands<'a> {
    fn new(call: Call<'a>) -> Result<Self> {
        let [queries, keys, values] = call.first_inputs()?;
        let rank = queries.rank();
        ensure!(
            matches!(rank, 3 | 4) && keys.rank() == rank && values.rank() == rank,
            "queries, keys and values must all have rank 3, or all rank 4"
        );
        let (outer, sides) = queries.shape().split_at(rank - 2);
        let (features, query_count) = (sides[0], sides[1]);
        let key_count = keys.shape()[rank - 1];
        let value_width = values.shape()[rank - 2];
        let shape =
            |rows, columns| -> Dims { outer.iter().copied().chain([rows, columns]).collect() };
        let qkv = [
            Array::of(call.cx, queries),
            expect(call.cx, keys, &shape(features, key_count))?,
            expect(call.cx, values, &shape(value_width, key_count))?,
        ];
        Ok(Self {
            qkv: transposed(&qkv)?,
            features,
            output_shape: shape(value_width, query_count),
            weights_shape: shape(key_count, query_count),
        })
    }
}

fn attend(call: Call) -> Result<Plan> {
    let Operands { qkv, features, output_shape, weights_shape } = Operands::new(call)?;
    let scoring = Scoring::new(call, call.inputs.get(3), features)?;
    Plan::computing(output_specs(call, [&output_shape, &weights_shape]), move |_| {
        let qkv = scoring.masked_qkv(qkv)?;
        let weights = scoring.weights(&qkv)?;
        let [_, _, values] = &qkv;
        Ok([weights.dot(values)?.transposed()?, weights.transposed()?])
    })
}

fn gradients(call: Call) -> Result<Plan> {
    let Operands { qkv, features, output_shape, .. } = Operands::new(call)?;
    let scoring = Scoring::new(call, call.inputs.get(4), features)?;
    let d_output = expect(call.cx, call.inputs[3], &output_shape)?.transposed()?;
    Plan::computing(call.first_inputs::<3>()?.map(gradient_spec), move |_| {
        let qkv = scoring.masked_qkv(qkv)?;
        let weights = scoring.weights(&qkv)?;
        transposed(&scoring.gradients(&qkv, &weights, &d_output)?)
    })
}
