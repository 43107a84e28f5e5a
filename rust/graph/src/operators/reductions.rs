//! Reductions, running totals and rankings along axes.

use nd4rs_core::{DType, Dims, Result, View, ensure};
use nd4rs_op::array::Array;
use nd4rs_op::resolve_axis;
use nd4rs_spec::formulas::arithmetic::{ABS, AFFINE, SQUARE};
use nd4rs_spec::formulas::norm::{EXP_BELOW_PEAK, LOG_ABOVE_PEAK};
use nd4rs_spec::formulas::totals::{LOGARITHM, MEAN, ROOT};
use nd4rs_spec::{Direction, Fold, IndexReduction, Reduction, Scan};

use super::Operator;
use super::indexing::gather_elements;
use crate::arrays::{Arrays, apply, apply_as, distinct_axes, filled, marks, size, with_side};
use crate::call::Call;

pub const AVERAGE: Reduction = Reduction { finish: Some(&MEAN), ..Reduction::SUM };
pub const LARGEST: Reduction = Reduction { fold: Fold::Max, ..Reduction::SUM };
pub const SMALLEST: Reduction = Reduction { fold: Fold::Min, ..Reduction::SUM };
pub const NORM_1: Reduction = Reduction { map: Some(&ABS), ..Reduction::SUM };
pub const NORM_2: Reduction = Reduction { finish: Some(&ROOT), ..SQUARES };
const SQUARES: Reduction = Reduction { map: Some(&SQUARE), ..Reduction::SUM };
const PRODUCT: Reduction = Reduction { fold: Fold::Product, ..Reduction::SUM };
const LOG_OF_SUM: Reduction = Reduction { finish: Some(&LOGARITHM), ..Reduction::SUM };

const fn reducing(name: &'static str, run: super::One) -> Operator {
    Operator::one(name, run).inputs(2).attributes("axes keepdims noop_with_empty_axes")
}

pub static OPERATORS: &[Operator] = &[
    Operator::one("ArgMax", |call| place_of(call, IndexReduction::Largest))
        .attributes("axis keepdims select_last_index"),
    Operator::one("ArgMin", |call| place_of(call, IndexReduction::Smallest))
        .attributes("axis keepdims select_last_index"),
    Operator::one("CumProd", |call| scan(call, true)).inputs(2).attributes("exclusive reverse"),
    Operator::one("CumSum", |call| scan(call, false)).inputs(2).attributes("exclusive reverse"),
    reducing("ReduceL1", |call| reduce(call, NORM_1)),
    reducing("ReduceL2", |call| reduce(call, NORM_2)),
    reducing("ReduceLogSum", |call| reduce(call, LOG_OF_SUM)),
    reducing("ReduceLogSumExp", |call| along_axes(call, log_sum_exp)),
    reducing("ReduceMax", |call| along_axes(call, |x, marks| extreme(x, marks, LARGEST))),
    reducing("ReduceMean", |call| reduce(call, AVERAGE)),
    reducing("ReduceMin", |call| along_axes(call, |x, marks| extreme(x, marks, SMALLEST))),
    reducing("ReduceProd", |call| reduce(call, PRODUCT)),
    reducing("ReduceSum", |call| reduce(call, Reduction::SUM)),
    reducing("ReduceSumSquare", |call| reduce(call, SQUARES)),
    Operator::many("TopK", top).inputs(2).attributes("axis k largest sorted"),
];

fn without_marked<'a>(call: &Call, result: Array<'a>, marks: &[bool]) -> Result<Array<'a>> {
    if call.int_or("keepdims", 1)? != 0 {
        return Ok(result);
    }
    result.permuted(&(0..marks.len()).filter(|&axis| !marks[axis]).collect::<Dims>())
}

fn along_axes<'a>(
    call: &Call<'a>,
    reduce: impl FnOnce(&Array<'a>, &[bool]) -> Result<Array<'a>>,
) -> Result<Array<'a>> {
    let x = call.at(0)?;
    let axes = distinct_axes(&call.list("axes", 1)?.unwrap_or_default(), x.rank())?;
    let takes_all = axes.is_empty() && !call.flag("noop_with_empty_axes")?;
    let marks = marks(x.rank(), |axis| takes_all || axes.contains(&axis));
    without_marked(call, reduce(x, &marks)?, &marks)
}

fn reduce<'a>(call: &Call<'a>, reduction: Reduction) -> Result<Array<'a>> {
    along_axes(call, |x, marks| x.reduced(reduction, marks, x.dtype()))
}

fn extreme<'a>(x: &Array<'a>, marks: &[bool], reduction: Reduction) -> Result<Array<'a>> {
    let result = x.reduced(reduction, marks, x.dtype())?;
    if x.count() > 0 || x.dtype().is_float() {
        return Ok(result);
    }
    // The kernel gives the end of the range of the wider type that it works in.
    let bits = 8 * x.dtype().width() as u32;
    let [least, greatest] = match x.dtype() {
        DType::Bool => [0, 1],
        DType::U8 | DType::U16 | DType::U32 | DType::U64 => [0, -1],
        _ => [i64::MIN >> (64 - bits), i64::MAX >> (64 - bits)],
    };
    let end = if matches!(reduction.fold, Fold::Max) { least } else { greatest };
    x.cx().copy(View::scalar(&end), result.output()).map(|()| result)
}

fn log_sum_exp<'a>(x: &Array<'a>, marks: &[bool]) -> Result<Array<'a>> {
    let axes: Dims = (0..x.rank()).filter(|&axis| marks[axis]).collect();
    let peaks = Array::reduce(Fold::Max, None, &[x], &axes)?;
    if x.count() == 0 {
        return filled(x.cx(), x.dtype(), peaks.shape(), f64::NEG_INFINITY);
    }
    let sums = Array::reduce(Fold::Sum, Some(&EXP_BELOW_PEAK), &[x, &peaks], &axes)?;
    apply_as(x.dtype(), &LOG_ABOVE_PEAK, &[&sums, &peaks], &[])
}

fn place_of<'a>(call: &Call<'a>, sought: IndexReduction) -> Result<Array<'a>> {
    let (x, axis, takes_last) = (call.at(0)?, call.axis_or(0)?, call.flag("select_last_index")?);
    ensure!(x.shape()[axis] > 0, "axis {axis} is empty");
    let marks = marks(x.rank(), |other| other == axis);
    let searched = x.subview(|all| if takes_last { all.flipped(axis) } else { Ok(all) })?;
    let mut places = Array::new(call.cx, DType::I64, &with_side(x, axis, 1))?;
    if x.count() > 0 {
        call.cx.index_of(sought, searched.view(), &marks, places.output())?;
    }
    if takes_last {
        places = apply(&AFFINE, &[&places], &[-1.0, (x.shape()[axis] - 1) as f64])?;
    }
    without_marked(call, places, &marks)
}

fn scan<'a>(call: &Call<'a>, multiplies: bool) -> Result<Array<'a>> {
    let x = call.at(0)?;
    let axis = resolve_axis(call.at(1)?.item()?, x.rank())?;
    let (is_exclusive, is_reversed) = (call.flag("exclusive")?, call.flag("reverse")?);
    let (scan, marks) =
        (Scan { multiplies, is_exclusive, is_reversed }, marks(x.rank(), |it| it == axis));
    let result = Array::new(call.cx, x.dtype(), x.shape())?;
    if x.count() > 0 {
        call.cx.scan(scan, x.view(), &marks, result.output())?;
    }
    Ok(result)
}

fn top<'a>(call: &Call<'a>) -> Result<Vec<Array<'a>>> {
    let (x, axis) = (call.at(0)?, call.axis_or(-1)?);
    let count = size(call.item(1)?.map_or_else(|| call.needed_int("k"), Ok)?)?;
    ensure!(count <= x.shape()[axis], "axis {axis} has no {count} elements");
    let is_descending = call.int_or("largest", 1)? != 0;
    let direction = if is_descending { Direction::Descending } else { Direction::Ascending };
    let places = Array::new(call.cx, DType::I64, &with_side(x, axis, count))?;
    if places.count() > 0 {
        let marks = marks(x.rank(), |other| other == axis);
        call.cx.leading_places(x.view(), &marks, direction, true, places.output())?;
    }
    Ok(vec![gather_elements(x, &places, axis)?, places])
}
