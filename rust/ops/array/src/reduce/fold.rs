use nd4rs_core::{DType, Dims, Order, Result, Tensor, View, ensure};
use nd4rs_cpu::elementwise::{Formula, Params};
use nd4rs_cpu::formulas::arithmetic::SQUARED_DIFFERENCE;
use nd4rs_cpu::reduce::{Fold, Reduction, reduce};
use nd4rs_op::{Behaviour, Call, Reshaped, Spec, Specs, mark_axes};

use super::{MEAN, reduced_shape};

/// A legacy reduction that is one pass over one or two arrays.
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

    pub const fn then(mut self, finish: fn(f64, f64) -> f64) -> Self {
        self.reduction.finish = Some(finish);
        self
    }

    pub const fn params(self, params: fn(&Call) -> Result<Params>) -> Self {
        Self { params, ..self }
    }

    fn takes_two_arrays(&self) -> bool {
        self.reduction.map.is_some_and(|formula| formula.inputs() == 2)
    }
}

#[inline]
fn result_spec(call: &Call) -> Result<Specs> {
    let [x] = call.first_inputs()?;
    let shape = reduced_shape(x, &mark_axes(call.ints, x.rank())?, call.flag_or(0, false));
    Spec { shape, dtype: call.dtype_or(x.dtype())?, order: Order::RowMajor }.alone()
}

/// The second array pairs with all of the first, or with each of its reduced sub-arrays.
fn second_shape(x: View, y: View, reduced: &[bool]) -> Result<Dims> {
    if y.len() == x.len() {
        return Ok(x.shape().into());
    }
    let shape: Dims = x.shape().iter().zip(reduced).map(|(&size, &gone)| if gone { size } else { 1 }).collect();
    ensure!(y.len() == shape.iter().product(), "{y:?} pairs neither with {x:?} nor with its reduced sub-arrays");
    Ok(shape)
}

impl Behaviour for Folding {
    fn shapes(&self, call: &Call) -> Result<Specs> {
        (self.params)(call)?;
        if self.takes_two_arrays() {
            let [x, y] = call.first_inputs()?;
            second_shape(x, y, &mark_axes(call.ints, x.rank())?)?;
        }
        result_spec(call)
    }

    fn run_on_cpu(&self, call: &Call) -> Result<()> {
        let (x, params) = (call.inputs[0], (self.params)(call)?);
        let reduced = mark_axes(call.ints, x.rank())?;
        if !self.takes_two_arrays() {
            return reduce(self.reduction, &[x], &reduced, &params, call.outputs[0]);
        }
        let y = Reshaped::new(call.inputs[1], &second_shape(x, call.inputs[1], &reduced)?)?;
        reduce(self.reduction, &[x, y.view()], &reduced, &params, call.outputs[0])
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

    fn run_on_cpu(&self, call: &Call) -> Result<()> {
        let (x, params) = (call.inputs[0], Params::default());
        let reduced = mark_axes(call.ints, x.rank())?;
        let mean = Tensor::new(DType::F64, &reduced_shape(x, &reduced, true), x.order())?;
        reduce(Folding::plain(Fold::Sum).then(MEAN).reduction, &[x], &reduced, &params, mean.view())?;
        // A single value has variance 0 even when corrected, as on nd4j-native.
        let finish: fn(f64, f64) -> f64 = match (call.flag_or(1, true), self.is_rooted) {
            (false, false) => MEAN,
            (false, true) => |sum, count| (sum / count).sqrt(),
            (true, false) => |sum, count| sum / (count - 1.0).max(count.min(1.0)),
            (true, true) => |sum, count| (sum / (count - 1.0).max(count.min(1.0))).sqrt(),
        };
        let spread = Folding::of(&SQUARED_DIFFERENCE, Fold::Sum).then(finish).reduction;
        reduce(spread, &[x, mean.view()], &reduced, &params, call.outputs[0])
    }
}
