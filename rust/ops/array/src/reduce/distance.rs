//! Reductions of two arrays. The third flag asks for every sub-array of the first with every one of
//! the second.

use nd4rs_core::{DType, Dims, Layout, Output, Result, Tensor, View, ensure};
use nd4rs_dispatch::norms::{is_all_finite, peaks, shrunk};
use nd4rs_dispatch::{Context, elements_of};
use nd4rs_op::plan::write_reshaped;
use nd4rs_op::{Behaviour, Call, Plan, Reshaped, Spec, mark_axes};
use nd4rs_spec::formulas::arithmetic::{DIVIDE, MAXIMUM, MINIMUM};
use nd4rs_spec::formulas::distance::ONE_MINUS_RATIO;
use nd4rs_spec::formulas::totals::ITSELF;
use nd4rs_spec::{Formula, Params, Reduction, leading_params};

use super::pairs::{Pairing, Pairs};
use super::result::{axes_if_plain, result_spec};
use super::sum_of;

/// Only equals_with_eps has a param, and nd4j-api leaves it out when it is this.
const DEFAULT_EPSILON: f64 = 1e-5;

/// Each treats its two arrays alike.
pub enum Distance {
    Folded(Reduction),
    Dot,
    /// With the formula that takes the dot product and the two norms.
    Angular(&'static Formula),
    Jaccard,
}

impl Behaviour for Distance {
    fn plan<'a>(&'a self, call: Call<'a>) -> Result<Plan<'a>> {
        if wants_all_pairs(&call) { self.plan_all_pairs(call) } else { self.plan_aligned(call) }
    }

    fn run_if_plain(&self, call: &Call) -> Option<Result<()>> {
        let (&[x, y], &[output]) = (call.inputs, call.outputs) else { return None };
        if wants_all_pairs(call) || !x.shape().iter().eq(y.shape()) {
            return None;
        }
        let reduced = axes_if_plain(call)?;
        let pairs = Pairs { x, y, pairing: Pairing::Aligned { reduced: &reduced } };
        Some(self.measure(call, pairs, output))
    }
}

impl Distance {
    fn plan_aligned<'a>(&'a self, call: Call<'a>) -> Result<Plan<'a>> {
        let [x, y] = call.first_inputs()?;
        let reduced = mark_axes(call.ints, x.rank())?;
        let y_shape = aligned_shape(x, y, &reduced)?;
        Plan::one(result_spec(&call, &reduced, x.dtype())?, move |cx, output| {
            let y = Reshaped::new(cx, y, &y_shape)?;
            let pairing = Pairing::Aligned { reduced: &reduced };
            self.measure(&call, Pairs { x, y: y.view(), pairing }, output)
        })
    }

    fn plan_all_pairs<'a>(&'a self, call: Call<'a>) -> Result<Plan<'a>> {
        let [x, y] = call.first_inputs()?;
        let x_rows = SubArrays::along(x, call.ints)?;
        let y_rows = SubArrays::along(y, call.ints)?;
        ensure!(
            x_rows.len == y_rows.len,
            "sub-arrays of {} and of {} elements cannot be compared",
            x_rows.len,
            y_rows.len
        );
        let spec = Spec::new(call.dtype_or(x.dtype())?, &[x_rows.count, y_rows.count]);
        Plan::one(spec, move |cx, output| {
            let (x, y) = (x_rows.matrix(cx)?, y_rows.matrix(cx)?);
            self.measure(&call, Pairs { x: x.view(), y: y.view(), pairing: Pairing::All }, output)
        })
    }

    fn measure(&self, call: &Call, pairs: Pairs, output: Output) -> Result<()> {
        match *self {
            Self::Folded(reduction) => {
                let params = leading_params(&[call.float_or(2, DEFAULT_EPSILON)]);
                pairs.reduce(call.cx, reduction, &params, output)
            }
            Self::Dot => pairs.dot(call.cx, output),
            Self::Angular(formula) => angular(call.cx, formula, pairs, output),
            Self::Jaccard => jaccard(call.cx, pairs, output),
        }
    }
}

fn wants_all_pairs(call: &Call) -> bool {
    call.flag_or(2, false)
}

/// The shape in which `y` pairs with all of `x`, or with each of its reduced sub-arrays.
fn aligned_shape(x: View, y: View, reduced: &[bool]) -> Result<Dims> {
    if y.len() == x.len() {
        return Ok(x.shape().into());
    }
    let shape: Dims =
        x.shape().iter().zip(reduced).map(|(&size, &gone)| if gone { size } else { 1 }).collect();
    ensure!(
        y.len() == shape.iter().product::<usize>(),
        "{y:?} pairs neither with {x:?} nor with its reduced sub-arrays"
    );
    Ok(shape)
}

/// The sub-arrays that span some axes of an array.
struct SubArrays<'a> {
    array: View<'a>,
    /// The array's, with those axes last.
    layout: Layout,
    count: usize,
    len: usize,
}

impl<'a> SubArrays<'a> {
    fn along(array: View<'a>, axes: &[i64]) -> Result<Self> {
        let spanned = &mark_axes(axes, array.rank())?;
        let axes = |is_spanned| (0..array.rank()).filter(move |&axis| spanned[axis] == is_spanned);
        let size = |is_spanned| axes(is_spanned).map(|axis| array.shape()[axis]).product();
        let layout = array.select(axes(false).chain(axes(true)))?;
        Ok(Self { array, layout, count: size(false), len: size(true) })
    }

    /// With a row for each.
    fn matrix(&self, cx: &Context) -> Result<Reshaped<'_>> {
        Reshaped::new(cx, self.array.relaid(&self.layout), &[self.count, self.len])
    }
}

fn angular(cx: &Context, formula: &Formula, pairs: Pairs, output: Output) -> Result<()> {
    let from_norms = |pairs: Pairs, [x_norms, y_norms]: [Tensor; 2]| {
        let dots = pairs.scratch(cx)?;
        pairs.dot(cx, dots.output())?;
        finish(cx, formula, &[dots.view(), x_norms.view(), y_norms.view()], output)
    };
    let norms = pairs.norms(cx)?;
    if are_dots_in_range(pairs, &norms)? {
        return from_norms(pairs, norms);
    }
    let x = over_peaks(cx, pairs.x, pairs.reduced())?;
    let y = over_peaks(cx, pairs.y, pairs.reduced())?;
    let rescaled = Pairs { x: x.view(), y: y.view(), ..pairs };
    from_norms(rescaled, rescaled.norms(cx)?)
}

/// Whether the dot products of sub-arrays with these norms can neither overflow nor vanish.
fn are_dots_in_range(pairs: Pairs, [x_norms, y_norms]: &[Tensor; 2]) -> Result<bool> {
    let is_single = [pairs.x, pairs.y].iter().any(|array| array.dtype().real() == DType::F32);
    let limit: f64 = if is_single { 1e13 } else { 1e140 };
    let is_extreme = |&norm: &f64| norm > limit || (norm > 0.0 && norm < limit.recip());
    let x_norms: Vec<f64> = elements_of(x_norms.view())?;
    let y_norms: Vec<f64> = elements_of(y_norms.view())?;
    Ok(!x_norms.iter().chain(&y_norms).any(is_extreme))
}

/// Divides each sub-array by its largest magnitude, which changes no angle.
fn over_peaks(cx: &Context, x: View, reduced: &[bool]) -> Result<Tensor> {
    let shares = cx.scratch(x.dtype().real(), x.shape(), x.order())?;
    let peaks = peaks(cx, x, reduced)?;
    cx.map(&DIVIDE, &[x, peaks.view()], &[shares.output()], &Params::default())?;
    Ok(shares)
}

fn jaccard(cx: &Context, pairs: Pairs, output: Output) -> Result<()> {
    let [mut intersection, mut union] = intersection_and_union(cx, pairs)?;
    if !is_all_finite(cx, union.view())? {
        let (x, y) = (shrunk(cx, pairs.x)?, shrunk(cx, pairs.y)?);
        let rescaled = Pairs { x: x.view(), y: y.view(), ..pairs };
        [intersection, union] = intersection_and_union(cx, rescaled)?;
    }
    finish(cx, &ONE_MINUS_RATIO, &[intersection.view(), union.view()], output)
}

/// The sums of the smaller and of the larger elements.
fn intersection_and_union(cx: &Context, pairs: Pairs) -> Result<[Tensor; 2]> {
    let sums = |formula| -> Result<Tensor> {
        let sums = pairs.scratch(cx)?;
        pairs.reduce(cx, sum_of(formula, &ITSELF), &Params::default(), sums.output())?;
        Ok(sums)
    };
    Ok([sums(&MINIMUM)?, sums(&MAXIMUM)?])
}

/// The output has the length of the first part, to which the others broadcast.
fn finish(cx: &Context, formula: &Formula, parts: &[View], output: Output) -> Result<()> {
    write_reshaped(cx, output, parts[0].shape(), |output| {
        cx.map(formula, parts, &[output], &Params::default())
    })
}
