use nd4rs_core::{Access, Layout, Order, Output, Result, Strided, View, ensure};
use nd4rs_dispatch::Context;
use nd4rs_op::{Call, Plan, Spec};
use nd4rs_spec::Params;
use nd4rs_spec::formulas::arithmetic::{MULTIPLY, SUBTRACT};

/// The cross products of vectors along the last axis.
pub fn cross(call: Call) -> Result<Plan> {
    let [a, b] = call.first_inputs()?;
    ensure!(
        a.shape() == b.shape() && a.shape().last() == Some(&3),
        "both need one shape, whose last side is 3"
    );
    let spec = Spec { dtype: a.dtype().result_with(b.dtype()), ..Spec::like(a) };
    Plan::one(spec, move |cx, c| multiply(cx, a, b, c))
}

fn multiply(cx: &Context, a: View, b: View, c: Output) -> Result<()> {
    let leading = |vectors: &Layout| vectors.select(0..vectors.rank() - 1);
    let (a_part, b_part, c_part) = (leading(&a)?, leading(&b)?, leading(&c)?);
    let term = || cx.scratch(a.dtype().computed_with(b.dtype()), c_part.shape(), Order::RowMajor);
    let (plus, minus) = (term()?, term()?);
    let params = Params::default();
    for axis in 0..3 {
        for (term, i, j) in [(&plus, axis + 1, axis + 2), (&minus, axis + 2, axis + 1)] {
            let factors = [component(a, &a_part, i), component(b, &b_part, j)];
            cx.map(&MULTIPLY, &factors, &[term.output()], &params)?;
        }
        cx.map(&SUBTRACT, &[plus.view(), minus.view()], &[component(c, &c_part, axis)], &params)?;
    }
    Ok(())
}

/// The index goes round.
fn component<'a, A: Access>(
    vectors: Strided<'a, A>,
    leading: &'a Layout,
    index: isize,
) -> Strided<'a, A> {
    vectors.part(index % 3 * vectors.strides()[leading.rank()], leading)
}
