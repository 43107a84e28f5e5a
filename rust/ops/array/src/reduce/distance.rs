//! Reductions of two arrays. The third flag asks for every sub-array of the first with every one of the second.

use nd4rs_core::{DType, Dims, Layout, Order, Result, Tensor, View, ensure};
use nd4rs_cpu::elementwise::{Formula, Params, apply};
use nd4rs_cpu::formulas::arithmetic::{DIVIDE, MAXIMUM, MINIMUM, MULTIPLY, SQUARE};
use nd4rs_cpu::formulas::distance::ONE_MINUS_RATIO;
use nd4rs_cpu::matmul::matmul;
use nd4rs_cpu::norms::{is_all_finite, peaks, shrunk};
use nd4rs_cpu::reduce::{Reduction, reduce};
use nd4rs_op::{AxisMarks, Behaviour, Call, Reshaped, Spec, Specs, elements_of, leading_params, mark_axes};

use super::fold::result_spec;
use super::{ITSELF, ROOT, reduced_shape, sum_of};

/// Each treats its two arrays alike.
pub enum Distance {
    Folded(Reduction),
    Dot,
    /// With the formula that takes the dot product and the two norms.
    Angular(&'static Formula),
    Jaccard,
}

/// Two arrays, lined up.
enum Pairing<'a> {
    /// `y` broadcasts to `x`.
    Aligned { x: View<'a>, y: View<'a>, reduced: AxisMarks },
    /// Matrices, with a row for each sub-array.
    AllPairs { x: View<'a>, y: View<'a> },
}

const ROWS: [bool; 2] = [false, true];

fn wants_all_pairs(call: &Call) -> bool {
    call.flag_or(2, false)
}

/// The number of sub-arrays along the call's axes, and the length of each.
fn matrix_shape(call: &Call, x: View) -> Result<[usize; 2]> {
    let mut shape = [1, 1];
    for (&size, reduced) in x.shape().iter().zip(mark_axes(call.ints, x.rank())?) {
        shape[usize::from(reduced)] *= size;
    }
    Ok(shape)
}

fn sub_arrays_last(call: &Call, x: View) -> Result<Layout> {
    let (mut axes, reduced): (Dims, _) = ((0..x.rank()).collect(), mark_axes(call.ints, x.rank())?);
    axes.sort_by_key(|&axis| reduced[axis]);
    x.select(axes)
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

impl Pairing<'_> {
    fn fold(&self, reduction: Reduction, params: &Params, output: View) -> Result<()> {
        let (x, y) = match *self {
            Self::Aligned { x, y, ref reduced } => return reduce(reduction, &[x, y], reduced, params, output),
            Self::AllPairs { x, y } => (x, y),
        };
        // One pass over the taller matrix for each row of the other.
        let (tall, short, axis) = if x.shape()[0] > y.shape()[0] { (x, y, 1) } else { (y, x, 0) };
        let (row, results) = (short.select([1])?, output.select([1 - axis])?);
        (0..short.shape()[0] as isize).try_for_each(|i| {
            let inputs = [tall, short.part(i * short.strides()[0], &row)];
            reduce(reduction, &inputs, &ROWS, params, output.part(i * output.strides()[axis], &results))
        })
    }

    fn dot(&self, output: View) -> Result<()> {
        match *self {
            Self::AllPairs { x, y } if x.dtype().is_float() => {
                matmul(x, y.relaid(&y.select([1, 0])?), output, 1.0, 0.0)
            }
            _ => self.fold(sum_of(&MULTIPLY, &ITSELF), &Params::default(), output),
        }
    }

    /// Room for a value of each pair, in a shape to which [`Self::norms`] broadcast.
    fn partial_results(&self) -> Result<Tensor> {
        match *self {
            Self::Aligned { x, ref reduced, .. } => {
                Tensor::new(DType::F64, &reduced_shape(x, reduced, true), x.order())
            }
            Self::AllPairs { x, y } => Tensor::new(x.dtype().real(), &[x.shape()[0], y.shape()[0]], Order::RowMajor),
        }
    }

    fn norms(&self) -> Result<[Tensor; 2]> {
        let norms = |x: View, reduced: &[bool], keeps_axes| {
            let norms = Tensor::new(DType::F64, &reduced_shape(x, reduced, keeps_axes), Order::RowMajor)?;
            reduce(sum_of(&SQUARE, &ROOT), &[x], reduced, &Params::default(), norms.view()).map(|()| norms)
        };
        Ok(match *self {
            Self::Aligned { x, y, ref reduced } => [norms(x, reduced, true)?, norms(y, reduced, true)?],
            Self::AllPairs { x, y } => [norms(x, &ROWS, true)?, norms(y, &ROWS, false)?],
        })
    }

    /// The sums of the smaller and of the larger elements.
    fn overlaps(&self) -> Result<[Tensor; 2]> {
        let (shared, joint) = (self.partial_results()?, self.partial_results()?);
        self.fold(sum_of(&MINIMUM, &ITSELF), &Params::default(), shared.view())?;
        self.fold(sum_of(&MAXIMUM, &ITSELF), &Params::default(), joint.view())?;
        Ok([shared, joint])
    }

    fn angles(&self, formula: &Formula, [x, y]: [Tensor; 2], output: View) -> Result<()> {
        let dots = self.partial_results()?;
        self.dot(dots.view())?;
        finish(formula, &[dots.view(), x.view(), y.view()], output)
    }

    /// Whether the dot products of sub-arrays with these norms can neither overflow nor vanish.
    fn has_plain_dots(&self, norms: &[Tensor; 2]) -> Result<bool> {
        let (Self::Aligned { x, y, .. } | Self::AllPairs { x, y }) = *self;
        let is_single = x.dtype().real() == DType::F32 || y.dtype().real() == DType::F32;
        let limit: f64 = if is_single { 1e13 } else { 1e140 };
        let is_extreme = |&norm: &f64| norm > limit || (norm > 0.0 && norm < limit.recip());
        let [x, y] = [elements_of::<f64>(norms[0].view())?, elements_of(norms[1].view())?];
        Ok(!x.iter().chain(&y).any(is_extreme))
    }

    /// Both arrays, with each sub-array divided by its largest magnitude, which changes no angle.
    fn over_peaks(&self) -> Result<[Tensor; 2]> {
        let (x, y, reduced) = match *self {
            Self::Aligned { x, y, ref reduced } => (x, y, reduced.as_slice()),
            Self::AllPairs { x, y } => (x, y, ROWS.as_slice()),
        };
        let over_peaks = |x: View| -> Result<Tensor> {
            let shares = Tensor::new(x.dtype().real(), x.shape(), x.order())?;
            apply(&DIVIDE, &[x, peaks(x, reduced)?.view()], &[shares.view()], &Params::default());
            Ok(shares)
        };
        Ok([over_peaks(x)?, over_peaks(y)?])
    }

    fn with_arrays<'b>(&self, x: View<'b>, y: View<'b>) -> Pairing<'b> {
        match self {
            Self::Aligned { reduced, .. } => Pairing::Aligned { x, y, reduced: reduced.clone() },
            Self::AllPairs { .. } => Pairing::AllPairs { x, y },
        }
    }
}

fn finish(formula: &Formula, parts: &[View], output: View) -> Result<()> {
    let output = Reshaped::new(output, parts[0].shape())?;
    apply(formula, parts, &[output.view()], &Params::default());
    output.write_back();
    Ok(())
}

impl Distance {
    fn measure(&self, pairing: &Pairing, call: &Call) -> Result<()> {
        // Only equals_with_eps has a param, and nd4j-api leaves it out when it is the default.
        let (params, output) = (leading_params(&[call.float_or(2, 1e-5)]), call.outputs[0]);
        match *self {
            Self::Folded(reduction) => pairing.fold(reduction, &params, output),
            Self::Dot => pairing.dot(output),
            Self::Angular(formula) => {
                let norms = pairing.norms()?;
                if pairing.has_plain_dots(&norms)? {
                    return pairing.angles(formula, norms, output);
                }
                let [x, y] = pairing.over_peaks()?;
                let rescaled = pairing.with_arrays(x.view(), y.view());
                rescaled.angles(formula, rescaled.norms()?, output)
            }
            Self::Jaccard => {
                let mut sums = pairing.overlaps()?;
                if !is_all_finite(sums[1].view())? {
                    let (Pairing::Aligned { x, y, .. } | Pairing::AllPairs { x, y }) = *pairing;
                    sums = pairing.with_arrays(shrunk(x)?.view(), shrunk(y)?.view()).overlaps()?;
                }
                finish(&ONE_MINUS_RATIO, &sums.each_ref().map(Tensor::view), output)
            }
        }
    }
}

impl Behaviour for Distance {
    fn shapes(&self, call: &Call) -> Result<Specs> {
        let [x, y] = call.first_inputs()?;
        if !wants_all_pairs(call) {
            second_shape(x, y, &mark_axes(call.ints, x.rank())?)?;
            return result_spec(call);
        }
        let ([rows, len], [columns, other_len]) = (matrix_shape(call, x)?, matrix_shape(call, y)?);
        ensure!(len == other_len, "sub-arrays of {len} and of {other_len} elements cannot be compared");
        Spec::new(call.dtype_or(x.dtype())?, &[rows, columns]).alone()
    }

    fn run_kernels(&self, call: &Call) -> Result<()> {
        let [x, y] = call.first_inputs()?;
        if !wants_all_pairs(call) {
            let reduced = mark_axes(call.ints, x.rank())?;
            let y = Reshaped::new(y, &second_shape(x, y, &reduced)?)?;
            return self.measure(&Pairing::Aligned { x, y: y.view(), reduced }, call);
        }
        let layouts = [sub_arrays_last(call, x)?, sub_arrays_last(call, y)?];
        let x = Reshaped::new(x.relaid(&layouts[0]), &matrix_shape(call, x)?)?;
        let y = Reshaped::new(y.relaid(&layouts[1]), &matrix_shape(call, y)?)?;
        self.measure(&Pairing::AllPairs { x: x.view(), y: y.view() }, call)
    }
}
