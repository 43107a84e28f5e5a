//! Legacy reductions of the values of one array.

use nd4rs_core::Result;
use nd4rs_dispatch::norms;
use nd4rs_op::plan::write_reshaped;
use nd4rs_op::{Behaviour, Call, Plan, mark_axes};
use nd4rs_spec::{Fold, Formula, Params, Reduction};

use super::result::{axes_if_plain, reduced_shape, result_spec};

/// A legacy reduction that is one pass over an array.
pub struct Folding {
    reduction: Reduction,
    params: fn(&Call) -> Result<Params>,
}

impl Folding {
    pub const fn plain(fold: Fold) -> Self {
        Self {
            reduction: Reduction { map: None, fold, finish: None },
            params: |_| Ok(Params::default()),
        }
    }

    pub const fn of(map: &'static Formula, fold: Fold) -> Self {
        let mut folding = Self::plain(fold);
        folding.reduction.map = Some(map);
        folding
    }

    pub const fn then(mut self, finish: &'static Formula) -> Self {
        self.reduction.finish = Some(finish);
        self
    }

    pub const fn params(self, params: fn(&Call) -> Result<Params>) -> Self {
        Self { params, ..self }
    }
}

impl Behaviour for Folding {
    fn plan<'a>(&'a self, call: Call<'a>) -> Result<Plan<'a>> {
        let params = (self.params)(&call)?;
        let [x] = call.first_inputs()?;
        let reduced = mark_axes(call.ints, x.rank())?;
        Plan::one(result_spec(&call, &reduced, x.dtype())?, move |cx, output| {
            cx.reduce(self.reduction, &[x], &reduced, &params, output)
        })
    }

    fn run_if_plain(&self, call: &Call) -> Option<Result<()>> {
        let ([_], &[output]) = (call.inputs, call.outputs) else { return None };
        let reduced = axes_if_plain(call)?;
        let params = (self.params)(call).ok()?;
        Some(call.cx.reduce(self.reduction, call.inputs, &reduced, &params, output))
    }
}

/// The p-norm, with p as the first floating-point argument.
pub fn p_norm(call: Call) -> Result<Plan> {
    let [p] = call.first_floats()?;
    let [x] = call.first_inputs()?;
    let reduced = mark_axes(call.ints, x.rank())?;
    Plan::one(result_spec(&call, &reduced, x.dtype())?, move |cx, output| {
        write_reshaped(cx, output, &reduced_shape(x, &reduced, true), |output| {
            norms::p_norm(cx, x, &reduced, p, output)
        })
    })
}
