//! Folds a batch norm into the weights and the bias of the convolution before it.

use nd4rs_core::{Constant, DType, Result};
use nd4rs_dispatch::Context;
use nd4rs_op::array::Array;
use nd4rs_spec::formulas::arithmetic::{ADD, AFFINE, DIVIDE, MULTIPLY, SUBTRACT};
use nd4rs_spec::formulas::math::SQRT;

use super::editor::{Editor, frozen};
use crate::Node;
use crate::arrays::{Arrays, apply, apply_as};
use crate::operators::epilogue::BIAS;
use crate::operators::norms::EPSILON;

pub fn fold_into_convolution(editor: &mut Editor, place: usize) -> Result<()> {
    let norm = editor.node(place);
    let is_plain = norm.is("BatchNormalization")
        && norm.outputs.len() == 1
        && matches!((norm.flag("training_mode"), norm.int_or("spatial", 1)), (Ok(false), Ok(1)));
    if is_plain
        && let Some(producer) = norm.input(0).and_then(|id| editor.sole_producer(id))
        && editor.node(producer).is("Conv")
        && let Some(Ok([weights, bias])) = folded(editor, editor.node(producer), norm)
    {
        let (weights, bias) = (editor.add_constant(weights)?, editor.add_constant(bias)?);
        editor.merge(producer, place, |conv| {
            conv.inputs = vec![conv.input(0), Some(weights), Some(bias)]
        });
    }
    Ok(())
}

/// The new weights and bias, if all that they need is constant. Halves would be rounded too often.
fn folded(editor: &Editor, conv: &Node, norm: &Node) -> Option<Result<[Constant; 2]>> {
    let cx = &Context::default();
    let constant = |node: &Node, place| Some(Array::of(cx, editor.constant(node.input(place)?)?));
    let weights =
        constant(conv, 1).filter(|it| it.dtype() == it.dtype().real() && it.rank() > 0)?;
    let bias = if conv.input(BIAS).is_some() { Some(constant(conv, BIAS)?) } else { None };
    let terms = [constant(norm, 1)?, constant(norm, 2)?, constant(norm, 3)?, constant(norm, 4)?];
    let fold = || {
        let mut by_filter = vec![1; weights.rank()];
        by_filter[0] = weights.shape()[0];
        let [gain, shift, mean, variance] =
            terms.map(|term| term.shaped(&by_filter[..1])?.cast(DType::F64));
        let (gain, shift, mean, variance) = (gain?, shift?, mean?, variance?);
        let padded = apply(&AFFINE, &[&variance], &[1.0, norm.float_or("epsilon", EPSILON)?])?;
        let scale = apply(&DIVIDE, &[&gain, &apply(&SQRT, &[&padded], &[])?], &[])?;
        let bias =
            bias.as_ref().map_or_else(|| weights.number(0.0), |it| it.shaped(&by_filter[..1]))?;
        let centred = apply_as(DType::F64, &SUBTRACT, &[&bias, &mean], &[])?;
        let bias = apply_as(weights.dtype(), &ADD, &[&centred.times(&scale)?, &shift], &[])?;
        let weights = apply(&MULTIPLY, &[&weights, &scale.shaped(&by_filter)?], &[])?;
        Ok([frozen(weights.view())?, frozen(bias.view())?])
    };
    Some(fold())
}
