//! The legacy variance and standard deviation.

use nd4rs_core::{DType, Layout, Output, Result, View};
use nd4rs_op::{Behaviour, Call, Plan, mark_axes};
use nd4rs_spec::formulas::arithmetic::SQUARED_DIFFERENCE;
use nd4rs_spec::formulas::totals::{MEAN, of_variance};
use nd4rs_spec::{Params, Reduction};

use super::result::{axes_if_plain, reduced_shape, result_spec};
use super::sum_of;

/// Two passes, so that a large mean cancels before anything is squared.
pub struct Variance {
    pub is_rooted: bool,
}

impl Variance {
    fn run(&self, call: &Call, reduced: &[bool], output: Output) -> Result<()> {
        let (cx, x) = (call.cx, call.inputs[0]);
        let params = Params::default();
        let is_corrected = call.flag_or(1, true);
        let finish = of_variance(is_corrected, self.is_rooted);
        let by_lane = cx.scratch(DType::F64, &reduced_shape(x, reduced, true), x.order())?;
        if cx.squared_deviations(x, reduced, by_lane.output())? {
            let layout = Layout::dense(output.shape(), x.order())?;
            let sums = by_lane.view().relaid(&layout);
            let count = (x.len() / output.len()) as f64;
            return cx.map(finish, &[sums, View::scalar(&count)], &[output], &params);
        }
        let mean = Reduction { finish: Some(&MEAN), ..Reduction::SUM };
        cx.reduce(mean, &[x], reduced, &params, by_lane.output())?;
        let variance = sum_of(&SQUARED_DIFFERENCE, finish);
        cx.reduce(variance, &[x, by_lane.view()], reduced, &params, output)
    }
}

impl Behaviour for Variance {
    fn plan<'a>(&'a self, call: Call<'a>) -> Result<Plan<'a>> {
        let [x] = call.first_inputs()?;
        let reduced = mark_axes(call.ints, x.rank())?;
        let spec = result_spec(&call, &reduced, x.dtype())?;
        Plan::one(spec, move |_, output| self.run(&call, &reduced, output))
    }

    fn run_if_plain(&self, call: &Call) -> Option<Result<()>> {
        let reduced = axes_if_plain(call)?;
        Some(self.run(call, &reduced, call.outputs[0]))
    }
}
