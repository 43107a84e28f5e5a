//! Sorting, and the values at given ranks. NaN comes last in either direction.

use nd4rs_core::{Bool, DType, Dims, Order, Result, Tensor, View, ensure, invalid};
use nd4rs_cpu::copy::copy;
use nd4rs_cpu::picks::gather;
use nd4rs_cpu::sort::{self, Direction};
use nd4rs_op::{AxisMarks, Call, Reshaped, Spec, elements_of, mark_axes};

use crate::arguments::{count, ensure_shape, input_or, scalar_of};
use crate::index::places::{Negatives, along, places_in};
use crate::plan::{Plan, copy_reshaped, shaped, write_reshaped, write_values};
use crate::window::Window;

fn direction(is_descending: bool) -> Direction {
    if is_descending { Direction::Descending } else { Direction::Ascending }
}

/// Sorts the lanes along the axes in the integer arguments, downwards if the flag is set.
pub fn sort(call: Call) -> Result<Plan> {
    let [x] = call.first_inputs()?;
    let along = mark_axes(call.ints, x.rank())?;
    Plan::one(Spec::like(x), move |output| sort::sort(x, &along, direction(call.flag_or(0, false)), output))
}

/// The float is the percentage, and the integer arguments are the axes. `position` takes its fraction and a lane's length.
fn ranked<'a>(call: Call<'a>, dtype: DType, keeps_axes: bool, position: impl Fn(f64, f64) -> f64) -> Result<Plan<'a>> {
    let ([x], [percent]) = (call.first_inputs()?, call.first_floats()?);
    ensure!((0.0..=100.0).contains(&percent), "the percentage {percent} is not between 0 and 100");
    let along = mark_axes(call.ints, x.rank())?;
    let sides =
        |marked: bool| x.layout().shape().iter().zip(&along).filter(move |axis| *axis.1 == marked).map(|axis| *axis.0);
    let len = sides(true).product::<usize>() as f64;
    ensure!(len > 0.0, "an empty lane has no percentile");
    let position = position(percent / 100.0, len).clamp(0.0, len - 1.0);
    let kept: Dims = x.shape().iter().zip(&along).map(|(&side, &marked)| if marked { 1 } else { side }).collect();
    let spec = Spec::new(dtype, &if keeps_axes { kept.clone() } else { sides(false).collect() });
    if matches!(dtype, DType::I64 | DType::U64) && position.fract() == 0.0 {
        return Plan::one(spec, move |output| pick_ranked(x, &along, position as usize, output));
    }
    Plan::one(spec, move |output| write_reshaped(output, &kept, |output| sort::quantile(x, &along, position, output)))
}

/// Writes the element of each lane that has this rank. It keeps the digits that a quantile in DOUBLE would lose.
fn pick_ranked(x: View, along: &[bool], rank: usize, output: View) -> Result<()> {
    if output.is_empty() {
        return Ok(());
    }
    let with_mark = |marked: bool| (0..x.rank()).filter(move |&axis| along[axis] == marked);
    let lanes_last = Window::new(x).permuted(with_mark(false).chain(with_mark(true)))?;
    let lanes = Tensor::new(x.dtype(), &[output.len(), x.len() / output.len()], Order::RowMajor)?;
    copy_reshaped(lanes_last.view(), lanes.view())?;
    sort::sort(lanes.view(), &[false, true], Direction::Ascending, lanes.view())?;
    copy_reshaped(Window::new(lanes.view()).at(1, rank)?.view(), output)
}

/// `INDArray.percentile`, which is NumPy's with the Weibull method.
pub fn interpolated_percentile(call: Call) -> Result<Plan> {
    ranked(call, call.dtype_or(DType::F64)?, false, |fraction, len| fraction * (len + 1.0) - 1.0)
}

/// The second float picks the lower (0), higher (1) or nearest (2) element, and the third keeps the axes.
pub fn percentile(call: Call) -> Result<Plan> {
    let round: fn(f64) -> f64 = match call.float_or(1, 2.0) {
        0.0 => f64::floor,
        1.0 => f64::ceil,
        2.0 => |position| (position - 0.5).ceil(),
        other => return Err(invalid!("{other} is not a kind of interpolation")),
    };
    ranked(call, call.inputs[0].dtype(), call.float_or(2, 0.0) != 0.0, |fraction, len| round(fraction * (len - 1.0)))
}

/// Marks the last axis, and checks that it has at least `needed` places.
fn last_axis(x: View, needed: usize) -> Result<AxisMarks> {
    ensure!(x.shape().last().is_some_and(|&side| needed <= side), "the last axis has fewer than {needed} places");
    mark_axes(&[-1], x.rank())
}

/// The second input is a rank along the last axis, from the top if the integer argument is set.
pub fn nth(call: Call) -> Result<Plan> {
    let (x, rank) = (call.inputs[0], count(scalar_of(call.inputs[1])?)?);
    let along = last_axis(x, rank + 1)?;
    Plan::one(shaped(x, &x.shape()[..x.rank() - 1]), move |output| {
        let sorted = Tensor::new(x.dtype(), x.shape(), Order::RowMajor)?;
        sort::sort(x, &along, direction(call.int_or(0, 0) != 0), sorted.view())?;
        copy(Window::new(sorted.view()).at(x.rank() - 1, rank)?.view(), output);
        Ok(())
    })
}

/// The places of the `k` largest values in each row.
fn top_places(x: View, k: usize, by_value: bool) -> Result<Vec<i64>> {
    let places = Tensor::new(DType::I64, &[&x.shape()[..x.rank() - 1], &[k]].concat(), Order::RowMajor)?;
    sort::leading_places(x, &last_axis(x, k)?, Direction::Descending, by_value, places.view())?;
    elements_of(places.view())
}

/// The largest values along the last axis, and their places. Their number is a second input or the first integer
/// argument. They are sorted unless the flag is false. ND4J's `TopK` class sends that flag as an integer before the number.
pub fn top(call: Call) -> Result<Plan> {
    let (ints, by_value) = match (call.ints, call.flags) {
        ([sorted @ (0 | 1), (1..)], []) => (&call.ints[1..], *sorted == 1),
        _ => (call.ints, call.flag_or(0, true)),
    };
    let (x, k) = (call.inputs[0], count(input_or(call, 1, ints)?.first().copied().unwrap_or(1))?);
    last_axis(x, k)?;
    let (&side, batch) = x.layout().shape().split_last().expect("the last axis was checked");
    let shape = [batch, &[k]].concat();
    Plan::many([x.dtype(), DType::I64].map(|dtype| Spec::new(dtype, &shape)), move |outputs| {
        let mut places = top_places(x, k, by_value)?;
        write_values(&mut places, outputs[1])?;
        for (row, places) in places.chunks_mut(k.max(1)).enumerate() {
            places.iter_mut().for_each(|place| *place += (row * side) as i64);
        }
        let flat = Reshaped::new(x, &[x.len()])?;
        let picks = along(flat.view(), 0, places)?;
        write_reshaped(outputs[0], &[picks.starts.len()], |values| gather(flat.view(), &picks, values, 0))
    })
}

/// Whether each row's target column is among the largest, of which the integer argument gives the number.
pub fn is_in_top(call: Call) -> Result<Plan> {
    let ([x, targets], k) = (call.first_inputs()?, count(call.ints[0])?);
    let &[rows, columns] = x.shape() else { return Err(invalid!("the predictions must be a matrix")) };
    ensure_shape(targets, &[rows])?;
    let (targets, k) = (places_in(targets, columns, Negatives::Refused)?, k.min(columns));
    Plan::one(Spec::new(DType::Bool, &[rows]), move |output| {
        let places = top_places(x, k, false)?;
        let is_in = |(row, target): (usize, &i64)| Bool::from(places[row * k..][..k].contains(target));
        write_values(&mut targets.iter().enumerate().map(is_in).collect::<Vec<_>>(), output)
    })
}
