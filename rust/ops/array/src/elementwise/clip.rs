//! `clipbyvalue`, whose bounds are two floats, or two more inputs that broadcast to the first.

use nd4rs_core::{DType, Result, View, broadcasts_to, ensure};
use nd4rs_op::arguments::scalar_of;
use nd4rs_op::{Behaviour, Call, Elementwise, Plan, Spec, Traits};
use nd4rs_spec::formulas::arithmetic::{CLIP, MAXIMUM, MINIMUM};
use nd4rs_spec::{Params, leading_params};

static BETWEEN_FLOATS: Elementwise = Elementwise::broadcast(&CLIP).params(|call| {
    let [lowest, highest] = call.first_floats()?;
    ensure_ordered(lowest, highest)?;
    Ok(leading_params(&[lowest, highest]))
});

fn ensure_ordered(lowest: f64, highest: f64) -> Result<()> {
    ensure!(lowest <= highest, "the lower bound {lowest} is above the upper bound {highest}");
    Ok(())
}

/// A floating-point bound takes the type of `x`, so that integers keep all their digits.
fn working_type(x: View, bound: View) -> DType {
    if bound.dtype().is_float() {
        x.dtype().computed_as()
    } else {
        x.dtype().computed_with(bound.dtype())
    }
}

pub struct ClipByValue;

impl Behaviour for ClipByValue {
    fn plan<'a>(&'a self, call: Call<'a>) -> Result<Plan<'a>> {
        let &[x, lowest, highest] = call.inputs else { return BETWEEN_FLOATS.plan(call) };
        for bound in [lowest, highest] {
            ensure!(
                broadcasts_to(bound.shape(), x.shape()),
                "the bound {bound:?} does not broadcast to {x:?}"
            );
        }
        if lowest.len() == 1 && highest.len() == 1 {
            ensure_ordered(scalar_of(lowest)?, scalar_of(highest)?)?;
        }
        Plan::one(Spec::like(x), move |cx, output| {
            let bound_by = |formula, values, bound| {
                let dtype = working_type(x, bound);
                cx.map_as(dtype, formula, &[values, bound], &[output], &Params::default())
            };
            bound_by(&MAXIMUM, x, lowest)?;
            bound_by(&MINIMUM, output.view(), highest)
        })
    }

    fn run_if_plain(&self, call: &Call) -> Option<Result<()>> {
        if call.inputs.len() == 1 { BETWEEN_FLOATS.run_if_plain(call) } else { None }
    }

    /// The upper bound is read after the output is first written.
    fn traits(&self, call: &Call) -> Traits {
        Traits { works_in_place: call.inputs.len() == 1, reads_outputs: false }
    }
}
