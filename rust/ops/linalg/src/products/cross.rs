use nd4rs_core::{Layout, Order, Result, Tensor, View, ensure};
use nd4rs_cpu::elementwise::{Params, apply};
use nd4rs_cpu::formulas::arithmetic::{MULTIPLY, SUBTRACT};
use nd4rs_op::{Behaviour, Call, Spec, Specs};

/// The cross products of vectors along the last axis.
pub struct Cross;

impl Behaviour for Cross {
    fn shapes(&self, call: &Call) -> Result<Specs> {
        let [a, b] = call.first_inputs()?;
        ensure!(a.shape() == b.shape() && a.shape().last() == Some(&3), "both need one shape, whose last side is 3");
        Spec { dtype: a.dtype().result_with(b.dtype()), ..Spec::like(a) }.alone()
    }

    fn run_kernels(&self, call: &Call) -> Result<()> {
        let ([a, b], c) = (call.first_inputs()?, call.outputs[0]);
        let leading = |view: View| view.select(0..view.rank() - 1);
        let (a_part, b_part, c_part) = (leading(a)?, leading(b)?, leading(c)?);
        let term = || Tensor::new(a.dtype().computed_with(b.dtype()), c_part.shape(), Order::RowMajor);
        let (plus, minus, params) = (term()?, term()?, Params::default());
        for axis in 0..3 {
            for (term, i, j) in [(&plus, axis + 1, axis + 2), (&minus, axis + 2, axis + 1)] {
                apply(&MULTIPLY, &[component(a, &a_part, i), component(b, &b_part, j)], &[term.view()], &params);
            }
            apply(&SUBTRACT, &[plus.view(), minus.view()], &[component(c, &c_part, axis)], &params);
        }
        Ok(())
    }
}

/// The index goes round.
fn component<'a>(vectors: View<'a>, leading: &'a Layout, index: isize) -> View<'a> {
    vectors.part(index % 3 * vectors.strides()[leading.rank()], leading)
}
