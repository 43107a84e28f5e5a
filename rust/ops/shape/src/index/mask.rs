//! Ops that pick by a mask or a condition. Places count in row-major order.

use nd4rs_core::{Bool, DType, Dims, Layout, Order, Result, View, broadcast_shapes, ensure, invalid};
use nd4rs_cpu::elementwise::{Params, apply_as, shared_type};
use nd4rs_cpu::formulas::selection::{COMPARES, SELECT};
use nd4rs_cpu::picks::gather;
use nd4rs_op::{Call, Reshaped, Spec, elements_of};

use super::places::along;
use crate::arguments::ensure_shape;
use crate::plan::{Plan, write_values};
use crate::window::Window;

/// ND4J's tolerance for equality in a condition.
const EPSILON: f64 = 1e-5;

/// The mask is BOOL, and all three broadcast to the output.
pub fn select_into(mask: View, chosen: View, otherwise: View, output: View) {
    apply_as(shared_type(&[chosen, otherwise]), &SELECT, &[mask, chosen, otherwise], &[output], &Params::default());
}

/// A mask of any type as BOOL.
struct Mask {
    marks: Vec<Bool>,
}

impl Mask {
    fn of(view: View) -> Result<Self> {
        Ok(Self { marks: elements_of(view)? })
    }

    fn count(&self) -> usize {
        self.marks.iter().filter(|&&mark| mark != Bool::default()).count()
    }

    fn places(&self) -> Vec<i64> {
        // Writing every place and advancing only past the marked ones has no branch to mispredict.
        let (mut places, mut len) = (vec![0; self.count() + 1], 0);
        for (&mark, place) in self.marks.iter().zip(0..) {
            places[len] = place;
            len += usize::from(mark != Bool::default());
        }
        places.truncate(len);
        places
    }

    /// Writes the marked places' indices along each axis of `shape`.
    fn write_indices(&self, shape: &[usize], outputs: &[View]) -> Result<()> {
        let mut rest = self.places();
        for (&side, &output) in shape.iter().zip(outputs).skip(1).rev() {
            let side = side as i64;
            let mut indices: Vec<i64> =
                rest.iter_mut().map(|place| std::mem::replace(place, *place / side) % side).collect();
            write_values(&mut indices, output)?;
        }
        outputs.first().map_or(Ok(()), |&output| write_values(&mut rest, output))
    }
}

/// The mask has the shape of the others, or one element, or one for each of their slices along the first axis.
fn selection<'a>(mask: View<'a>, chosen: View<'a>, otherwise: View<'a>, spec: Spec) -> Result<Plan<'a>> {
    let mut shape = Dims::from_elem(1, spec.shape.len());
    if mask.shape() == spec.shape.as_slice() {
        shape = spec.shape.clone();
    } else if mask.len() != 1 {
        ensure!(spec.shape.first() == Some(&mask.len()), "the mask {mask:?} fits neither the elements nor the slices");
        shape[0] = mask.len();
    }
    Plan::one(spec, move |output| {
        if mask.dtype() == DType::Bool {
            select_into(Reshaped::new(mask, &shape)?.view(), chosen, otherwise, output);
        } else {
            let layout = Layout::dense(&shape, Order::RowMajor)?;
            select_into(View::of_slice(&mut Mask::of(mask)?.marks, &layout), chosen, otherwise, output);
        }
        Ok(())
    })
}

/// The second input where the first is true, and the third elsewhere.
pub fn select(call: Call) -> Result<Plan> {
    let [mask, x, y] = call.first_inputs()?;
    ensure_shape(y, x.shape())?;
    selection(mask, x, y, Spec::like(x))
}

/// Of one input, a row of coordinates for each true element. Of three, as [`select`].
pub fn where_as_tensorflow(call: Call) -> Result<Plan> {
    let &[given] = call.inputs else { return select(call) };
    let mask = Mask::of(given)?;
    Plan::one(Spec::new(DType::I64, &[mask.count(), given.rank()]), move |output| {
        let columns: Vec<Window> =
            (0..given.rank()).map(|axis| Window::new(output).at(1, axis)).collect::<Result<_>>()?;
        mask.write_indices(given.shape(), &columns.iter().map(Window::view).collect::<Vec<_>>())
    })
}

/// Of one input, the true elements' indices along each axis. Of three, as [`select`], but the last two broadcast together.
pub fn where_as_numpy(call: Call) -> Result<Plan> {
    if let [given] = *call.inputs {
        let mask = Mask::of(given)?;
        let count = mask.count();
        let specs = (0..given.rank().max(1)).map(|_| Spec::new(DType::I64, &[count]));
        return Plan::many(specs, move |outputs| mask.write_indices(given.shape(), outputs));
    }
    let [mask, x, y] = call.first_inputs()?;
    let values = broadcast_shapes(x.shape(), y.shape())?;
    let shape = if x.len() == 1 && y.len() == 1 { broadcast_shapes(&values, mask.shape())? } else { values };
    // The choice between a number and an array has the array's type.
    let dtype = if x.len() == 1 && y.len() != 1 { y.dtype() } else { x.dtype() };
    let spec = Spec { shape, dtype: dtype.result_with(x.dtype()).result_with(y.dtype()), order: x.order() };
    selection(mask, x, y, spec)
}

/// The params of [`COMPARES`] for a `Conditions.ConditionMode`, and whether it compares with infinity.
fn comparison(mode: i64) -> Result<(Params, bool)> {
    let (of_magnitude, [below, near, above, unordered]) = match mode {
        0 | 10 => (0, [0, 1, 0, 0]),
        1 => (0, [1, 0, 1, 0]),
        2 => (0, [1, 0, 0, 0]),
        3 => (0, [0, 0, 1, 0]),
        4 => (0, [1, 1, 0, 0]),
        5 => (0, [0, 1, 1, 0]),
        6 | 14 => (1, [1, 0, 0, 0]),
        7 => (1, [0, 0, 1, 0]),
        8 => (1, [0, 1, 0, 0]),
        9 => (0, [0, 0, 0, 1]),
        11 => (0, [1, 0, 1, 1]),
        12 => (1, [0, 1, 1, 0]),
        13 => (1, [1, 1, 0, 0]),
        15 => (1, [0, 1, 0, 1]),
        _ => return Err(invalid!("{mode} is not the mode of a simple condition")),
    };
    let mut params = [of_magnitude, 0, below, near, above, unordered].map(f64::from);
    params[1] = if mode < 2 { EPSILON } else { 0.0 };
    Ok((params, matches!(mode, 8 | 9 | 14 | 15)))
}

/// The elements that meet a condition, and their number. The last integer argument is its mode, and what they are
/// compared with is the other input, or else the float.
pub fn choose(call: Call) -> Result<Plan> {
    let (x, other) = match (call.inputs, call.arguments.floats) {
        (&[first, second, ..], _) if first.len() == 1 && second.len() != 1 => (second, first),
        (&[first, second, ..], _) => (first, second),
        (&[first], [value, ..]) => (first, View::scalar(value)),
        _ => return Err(invalid!("an array and what to compare it with are needed")),
    };
    let (params, with_infinity) = comparison(*call.ints.last().ok_or_else(|| invalid!("the condition is missing"))?)?;
    ensure!(other.len() == 1 || other.len() == x.len(), "{other:?} does not pair with {x:?}");
    let other = if with_infinity { View::scalar(&f64::INFINITY) } else { other };
    // A FLOAT 0.1 must equal the 0.1 that the caller wrote.
    let shared = if x.dtype().is_float() { x.dtype().real() } else { shared_type(&[x, other]) };
    let other = Reshaped::new(other, if other.len() == 1 { &[] } else { x.layout().shape() })?;
    let (mut mask, layout) =
        (Mask { marks: vec![Bool::default(); x.len()] }, Layout::dense(x.shape(), Order::RowMajor)?);
    apply_as(shared, &COMPARES, &[x, other.view()], &[View::of_slice(&mut mask.marks, &layout)], &params);
    let count = mask.count();
    let chosen = Plan::one(Spec::new(x.dtype(), &[count]), move |output| {
        let flat = Reshaped::new(x, &[x.len()])?;
        gather(flat.view(), &along(flat.view(), 0, mask.places())?, output, 0)
    });
    chosen?.and(Plan::listing(Spec::new(DType::I64, &[]), vec![count as i64])?)
}
