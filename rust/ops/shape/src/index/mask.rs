//! Ops that pick by a mask. Places count in row-major order.

use nd4rs_core::memory::scratch;
use nd4rs_core::{
    Bool, DType, Dims, Layout, Order, Output, Result, Subview, View, broadcast_shapes, ensure,
};
use nd4rs_dispatch::{Context, elements_of};
use nd4rs_op::arguments::ensure_shape;
use nd4rs_op::{Call, Plan, Reshaped, Spec};
use nd4rs_spec::formulas::selection::SELECT;
use nd4rs_spec::{Params, shared_type};

/// The mask is BOOL, and all three broadcast to the output.
pub fn select_into(
    cx: &Context,
    mask: View,
    chosen: View,
    otherwise: View,
    output: Output,
) -> Result<()> {
    let shared = shared_type(&[chosen, otherwise]);
    cx.map_as(shared, &SELECT, &[mask, chosen, otherwise], &[output], &Params::default())
}

/// A mask of any type as BOOL.
pub struct Mask {
    marks: Vec<Bool>,
    /// How many are true.
    count: usize,
}

impl Mask {
    pub fn new(marks: Vec<Bool>) -> Self {
        let count = marks.iter().filter(|&&mark| mark != Bool::default()).count();
        Self { marks, count }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn places(&self) -> Result<Vec<i64>> {
        // Writing every place and advancing only past the marked ones has no branch to mispredict.
        let mut places = scratch::zeros(self.count + 1)?;
        let mut len = 0;
        for (&mark, place) in self.marks.iter().zip(0..) {
            places[len] = place;
            len += usize::from(mark != Bool::default());
        }
        places.truncate(len);
        Ok(places)
    }

    /// Writes the marked places' indices along each axis of `shape`.
    fn write_indices(&self, cx: &Context, shape: &[usize], outputs: &[Output]) -> Result<()> {
        let mut rest = self.places()?;
        let mut indices = scratch::with_capacity(if shape.len() > 1 { rest.len() } else { 0 })?;
        for (&side, &output) in shape.iter().zip(outputs).skip(1).rev() {
            let side = side as i64;
            indices.clear();
            indices.extend(
                rest.iter_mut().map(|place| std::mem::replace(place, *place / side) % side),
            );
            cx.write_values(&indices, output)?;
        }
        outputs.first().map_or(Ok(()), |&output| cx.write_values(&rest, output))
    }
}

/// The mask has the shape of the others, or one element, or one for each of their slices along the
/// first axis.
fn selection<'a>(
    mask: View<'a>,
    chosen: View<'a>,
    otherwise: View<'a>,
    spec: Spec,
) -> Result<Plan<'a>> {
    let mut shape = Dims::from_elem(1, spec.shape.len());
    if mask.shape() == spec.shape.as_slice() {
        shape = spec.shape.clone();
    } else if mask.len() != 1 {
        ensure!(
            spec.shape.first() == Some(&mask.len()),
            "the mask {mask:?} fits neither the elements nor the slices"
        );
        shape[0] = mask.len();
    }
    Plan::one(spec, move |cx, output| {
        if mask.dtype() == DType::Bool {
            let mask = Reshaped::new(cx, mask, &shape)?;
            return select_into(cx, mask.view(), chosen, otherwise, output);
        }
        let layout = Layout::dense(&shape, Order::RowMajor)?;
        let marks: Vec<Bool> = elements_of(mask)?;
        select_into(cx, View::of_slice(&marks, &layout), chosen, otherwise, output)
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
    let mask = Mask::new(elements_of(given)?);
    Plan::one(Spec::new(DType::I64, &[mask.count(), given.rank()]), move |cx, output| {
        let columns: Vec<_> = (0..given.rank())
            .map(|axis| Subview::new(output).at(1, axis))
            .collect::<Result<_>>()?;
        let columns: Vec<Output> = columns.iter().map(Subview::output).collect();
        mask.write_indices(cx, given.shape(), &columns)
    })
}

/// Of one input, the true elements' indices along each axis. Of three, as [`select`], but the last
/// two broadcast together.
pub fn where_as_numpy(call: Call) -> Result<Plan> {
    if let [given] = *call.inputs {
        let mask = Mask::new(elements_of(given)?);
        let count = mask.count();
        let specs = (0..given.rank().max(1)).map(|_| Spec::new(DType::I64, &[count]));
        return Plan::many(specs, move |cx, outputs| {
            mask.write_indices(cx, given.shape(), outputs)
        });
    }
    let [mask, x, y] = call.first_inputs()?;
    let values = broadcast_shapes(x.shape(), y.shape())?;
    let shape = if x.len() == 1 && y.len() == 1 {
        broadcast_shapes(&values, mask.shape())?
    } else {
        values
    };
    // The choice between a number and an array has the array's type.
    let dtype = if x.len() == 1 && y.len() != 1 { y.dtype() } else { x.dtype() };
    let dtype = dtype.result_with(x.dtype()).result_with(y.dtype());
    selection(mask, x, y, Spec { shape, dtype, order: x.order() })
}
