use nd4rs_core::{DType, Layout, Order, Result, Tensor, View};
use nd4rs_cpu::elementwise::{Formula, Params, apply};
use nd4rs_cpu::formulas::arithmetic::SQUARED_DIFFERENCE;
use nd4rs_cpu::formulas::totals::{MEAN, of_variance};
use nd4rs_cpu::lanes::squared_deviations;
use nd4rs_cpu::norms::p_norm;
use nd4rs_cpu::reduce::{Fold, Reduction, reduce};
use nd4rs_op::plan::write_reshaped;
use nd4rs_op::{Behaviour, Call, Spec, Specs, mark_axes};

use super::{reduced_shape, sum_of};

/// A legacy reduction that is one pass over an array.
pub struct Folding {
    reduction: Reduction,
    params: fn(&Call) -> Result<Params>,
}

impl Folding {
    pub const fn plain(fold: Fold) -> Self {
        Self { reduction: Reduction { map: None, fold, finish: None }, params: |_| Ok(Params::default()) }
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

#[inline]
pub fn result_spec(call: &Call) -> Result<Specs> {
    let [x] = call.first_inputs()?;
    let shape = reduced_shape(x, &mark_axes(call.ints, x.rank())?, call.flag_or(0, false));
    Spec { shape, dtype: call.dtype_or(x.dtype())?, order: Order::RowMajor }.alone()
}

impl Behaviour for Folding {
    fn shapes(&self, call: &Call) -> Result<Specs> {
        (self.params)(call)?;
        result_spec(call)
    }

    fn run_kernels(&self, call: &Call) -> Result<()> {
        let (x, params) = (call.inputs[0], (self.params)(call)?);
        reduce(self.reduction, &[x], &mark_axes(call.ints, x.rank())?, &params, call.outputs[0])
    }

    fn fits_plainly(&self, call: &Call) -> bool {
        let ([x], [output], [], []) = (call.inputs, call.outputs, call.flags, call.dtypes) else { return false };
        let has_shape = match (call.ints, x.shape(), output.shape()) {
            ([], _, []) => true,
            ([0], [_, kept], [len]) | ([1], [kept, _], [len]) => kept == len,
            _ => false,
        };
        has_shape && (self.params)(call).is_ok()
    }
}

/// The p-norm, with p as the first floating-point argument.
pub struct PNorm;

impl Behaviour for PNorm {
    fn shapes(&self, call: &Call) -> Result<Specs> {
        call.first_floats::<1>()?;
        result_spec(call)
    }

    fn run_kernels(&self, call: &Call) -> Result<()> {
        let (x, p) = (call.inputs[0], call.floats[0]);
        let reduced = mark_axes(call.ints, x.rank())?;
        write_reshaped(call.outputs[0], &reduced_shape(x, &reduced, true), |output| p_norm(x, &reduced, p, output))
    }
}

/// Two passes, so that a large mean cancels before anything is squared.
pub struct Variance {
    pub is_rooted: bool,
}

impl Behaviour for Variance {
    fn shapes(&self, call: &Call) -> Result<Specs> {
        result_spec(call)
    }

    fn run_kernels(&self, call: &Call) -> Result<()> {
        let (x, params) = (call.inputs[0], Params::default());
        let reduced = mark_axes(call.ints, x.rank())?;
        let by_lane = Tensor::new(DType::F64, &reduced_shape(x, &reduced, true), x.order())?;
        let finish = of_variance(call.flag_or(1, true), self.is_rooted);
        let (totals, output) = (by_lane.view(), call.outputs[0]);
        if squared_deviations(x, &reduced, totals)? {
            let (layout, count) = (Layout::dense(output.shape(), x.order())?, (x.len() / output.len()) as f64);
            apply(finish, &[totals.relaid(&layout), View::scalar(&count)], &[output], &params);
            return Ok(());
        }
        reduce(Folding::plain(Fold::Sum).then(&MEAN).reduction, &[x], &reduced, &params, totals)?;
        reduce(sum_of(&SQUARED_DIFFERENCE, finish), &[x, totals], &reduced, &params, call.outputs[0])
    }
}
