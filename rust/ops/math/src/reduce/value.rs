//! The custom reductions themselves.

use nd4rs_core::{DType, Output, Result, ensure, invalid};
use nd4rs_dispatch::Context;
use nd4rs_dispatch::norms::p_norm;
use nd4rs_op::plan::write_reshaped;
use nd4rs_op::{Call, Plan, Reshaped, Spec};
use nd4rs_spec::formulas::arithmetic::{MAXIMUM, MINIMUM, SQUARED_DIFFERENCE};
use nd4rs_spec::formulas::comparison::IS_ZERO;
use nd4rs_spec::formulas::norm::{EXP_BELOW_PEAK, LOG_ABOVE_PEAK};
use nd4rs_spec::{Fold, Reduction};

use super::lanes::{LARGEST_MAGNITUDE, Lanes, NORM1, NORM2};
use crate::steps::{count_of, float_type, map_into, mapped, plain, reduce_all, sum_of};

fn fold(lanes: Lanes, reduction: Reduction) -> Result<Plan> {
    let dtype = if reduction.finish.is_some() { float_type(lanes.x) } else { lanes.x.dtype() };
    Plan::one(lanes.result(dtype), move |cx, output| lanes.fold_into(cx, reduction, None, output))
}

/// One float for each lane, which `work` writes with the reduced axes kept.
fn per_lane<'a>(
    lanes: Lanes<'a>,
    work: impl FnOnce(&Context, &Lanes, Output) -> Result<()> + 'a,
) -> Result<Plan<'a>> {
    Plan::one(lanes.result(float_type(lanes.x)), move |cx, output| {
        write_reshaped(cx, output, &lanes.kept_shape(), |output| work(cx, &lanes, output))
    })
}

pub fn folded(call: Call, reduction: Reduction) -> Result<Plan> {
    fold(Lanes::of(call, 1)?, reduction)
}

pub fn variance(call: Call, is_rooted: bool) -> Result<Plan> {
    per_lane(Lanes::of(call, 1)?, move |cx, lanes, output| {
        lanes.variance_into(cx, is_rooted, output).map(drop)
    })
}

pub fn log_sum_exp(call: Call) -> Result<Plan> {
    per_lane(Lanes::of(call, 1)?, |cx, lanes, output| {
        let peaks = lanes.fold(cx, plain(Fold::Max), None)?;
        let sums = lanes.fold(cx, sum_of(&EXP_BELOW_PEAK), Some(peaks.view()))?;
        map_into(cx, &LOG_ABOVE_PEAK, &[sums.view(), peaks.view()], &[], output)
    })
}

/// The first floating-point argument picks the norm: Frobenius, Euclidean, 1, 2, ∞, or the p that
/// follows it.
pub fn norm(call: Call) -> Result<Plan> {
    let lanes = Lanes::without_switches(call, 1)?;
    match call.floats[0] {
        0.0 => {
            let axes = lanes.along.iter().filter(|&&marked| marked).count();
            ensure!(axes == 2, "the Frobenius norm spans two axes");
            fold(lanes, NORM2)
        }
        1.0 | 3.0 => fold(lanes, NORM2),
        2.0 => fold(lanes, NORM1),
        4.0 => fold(lanes, LARGEST_MAGNITUDE),
        5.0 => {
            let [_, p] = call.first_floats()?;
            per_lane(lanes, move |cx, lanes, output| p_norm(cx, lanes.x, &lanes.along, p, output))
        }
        mode => Err(invalid!("there is no norm of mode {mode}; the modes are 0 to 5")),
    }
}

pub fn zero_fraction(call: Call) -> Result<Plan> {
    let [x] = call.first_inputs()?;
    Plan::one(Spec::new(DType::F64, &[]), move |cx, output| {
        let zeros = count_of(cx, &IS_ZERO, &[x])?;
        cx.write_values(&[zeros as f64 / x.len() as f64], output)
    })
}

/// From a point to the nearest point between a box's lowest and highest corners.
pub fn distance_to_box(call: Call) -> Result<Plan> {
    let [point, lowest, highest] = call.first_inputs()?;
    ensure!(
        lowest.len() == point.len() && highest.len() == point.len(),
        "the corners must be as long as the point"
    );
    Plan::one(Spec::new(float_type(point), &[]), move |cx, output| {
        let lowest = Reshaped::new(cx, lowest, point.shape())?;
        let highest = Reshaped::new(cx, highest, point.shape())?;
        let nearest = mapped(cx, &MAXIMUM, &[point, lowest.view()], &[])?;
        map_into(cx, &MINIMUM, &[nearest.view(), highest.view()], &[], nearest.output())?;
        let euclidean = Reduction { map: Some(&SQUARED_DIFFERENCE), ..NORM2 };
        let distance: f64 = reduce_all(cx, euclidean, &[point, nearest.view()], &[])?;
        cx.write_values(&[distance], output)
    })
}
