use nd4rs_core::{DType, Result, View, ensure, invalid};
use nd4rs_cpu::elementwise::Params;
use nd4rs_cpu::formulas::arithmetic::{MAXIMUM, MINIMUM, SQUARED_DIFFERENCE};
use nd4rs_cpu::formulas::comparison::IS_ZERO;
use nd4rs_cpu::formulas::norm::{EXP_BELOW_PEAK, LOG_ABOVE_PEAK};
use nd4rs_cpu::norms::p_norm;
use nd4rs_cpu::reduce::{Fold, Reduction};
use nd4rs_op::plan::{Plan, write_reshaped, write_values};
use nd4rs_op::{Call, Reshaped, Spec};

use super::lanes::{LARGEST_MAGNITUDE, Lanes, NORM1, NORM2};
use crate::steps::{computed, count_of, float_type, plain, sum_of, total, write};

fn fold(lanes: Lanes, reduction: Reduction) -> Result<Plan> {
    let dtype = if reduction.finish.is_some() { float_type(lanes.x) } else { lanes.x.dtype() };
    Plan::one(lanes.result(dtype), move |output| lanes.fold_into(reduction, None, &Params::default(), output))
}

/// One float for each lane, which `work` writes with the reduced axes kept.
pub fn per_lane<'a>(lanes: Lanes<'a>, work: impl FnOnce(&Lanes, View) -> Result<()> + 'a) -> Result<Plan<'a>> {
    Plan::one(lanes.result(float_type(lanes.x)), move |output| {
        write_reshaped(output, &lanes.kept_shape(), |output| work(&lanes, output))
    })
}

pub fn folded(call: Call, reduction: Reduction) -> Result<Plan> {
    fold(Lanes::of(call, 1)?, reduction)
}

pub fn variance(call: Call, is_rooted: bool) -> Result<Plan> {
    per_lane(Lanes::of(call, 1)?, move |lanes, output| lanes.spread_into(is_rooted, output).map(drop))
}

pub fn log_sum_exp(call: Call) -> Result<Plan> {
    per_lane(Lanes::of(call, 1)?, |lanes, output| {
        let peaks = lanes.fold(plain(Fold::Max), None)?;
        let sums = lanes.fold(sum_of(&EXP_BELOW_PEAK), Some(peaks.view()))?;
        write(&LOG_ABOVE_PEAK, &[sums.view(), peaks.view()], &[], output)
    })
}

/// The first floating-point argument picks the norm: Frobenius, Euclidean, 1, 2, ∞, or the p that follows it.
pub fn norm(call: Call) -> Result<Plan> {
    let lanes = Lanes::without_switches(call, 1)?;
    match call.floats[0] {
        0.0 => {
            ensure!(lanes.along.iter().filter(|&&marked| marked).count() == 2, "the Frobenius norm spans two axes");
            fold(lanes, NORM2)
        }
        1.0 | 3.0 => fold(lanes, NORM2),
        2.0 => fold(lanes, NORM1),
        4.0 => fold(lanes, LARGEST_MAGNITUDE),
        5.0 => {
            let [_, p] = call.first_floats()?;
            per_lane(lanes, move |lanes, output| p_norm(lanes.x, &lanes.along, p, output))
        }
        mode => Err(invalid!("there is no norm of mode {mode}; the modes are 0 to 5")),
    }
}

pub fn zero_fraction(call: Call) -> Result<Plan> {
    let [x] = call.first_inputs()?;
    Plan::one(Spec::new(DType::F64, &[]), move |output| {
        write_values(&mut [count_of(&IS_ZERO, &[x])? as f64 / x.len() as f64], output)
    })
}

/// From a point to the nearest point between a box's lowest and highest corners.
pub fn distance_to_box(call: Call) -> Result<Plan> {
    let [point, lowest, highest] = call.first_inputs()?;
    ensure!(lowest.len() == point.len() && highest.len() == point.len(), "the corners must be as long as the point");
    Plan::one(Spec::new(float_type(point), &[]), move |output| {
        let nearest = computed(&MAXIMUM, &[point, Reshaped::new(lowest, point.shape())?.view()], &[])?;
        write(&MINIMUM, &[nearest.view(), Reshaped::new(highest, point.shape())?.view()], &[], nearest.view())?;
        let distance = Reduction { map: Some(&SQUARED_DIFFERENCE), ..NORM2 };
        write_values(&mut [total::<f64>(distance, &[point, nearest.view()], &[])?], output)
    })
}
