use nd4rs_core::{Dims, Layout, Order, Result, View, ensure, invalid};
use nd4rs_cpu::copy::copy;
use nd4rs_op::{Behaviour, Call, Spec, Specs, elements_of, resolve_axis};

/// The axis is the integer argument or, if the flag is set, the last input. Scalars join as vectors of one element,
/// and empty arrays of another rank are passed over.
pub struct Concat;

fn as_vector_if_scalar<'a>(view: &View<'a>) -> &'a [usize] {
    if view.rank() == 0 { &[1] } else { view.layout().shape() }
}

impl Concat {
    fn parts<'a>(call: &Call<'a>) -> Result<(Vec<View<'a>>, usize)> {
        let (arrays, axis) = match call.inputs.split_last() {
            Some((&axis, arrays)) if call.flag_or(0, false) => (arrays, elements_of(axis)?.first().copied()),
            _ => (call.inputs, call.ints.first().copied()),
        };
        let model = arrays.iter().find(|array| !array.is_empty()).or(arrays.first());
        let rank = as_vector_if_scalar(model.ok_or_else(|| invalid!("there is nothing to join"))?).len();
        let parts = arrays.iter().copied().filter(|array| !array.is_empty() || array.rank() == rank).collect();
        Ok((parts, resolve_axis(axis.ok_or_else(|| invalid!("the axis is missing"))?, rank)?))
    }
}

impl Behaviour for Concat {
    fn shapes(&self, call: &Call) -> Result<Specs> {
        let (parts, axis) = Self::parts(call)?;
        let mut shape = Dims::from_slice(as_vector_if_scalar(&parts[0]));
        shape[axis] = 0;
        for part in &parts {
            let sides = as_vector_if_scalar(part);
            let fits = sides.len() == shape.len() && (0..shape.len()).all(|i| i == axis || sides[i] == shape[i]);
            ensure!(fits, "{part:?} and {:?} differ on an axis other than {axis}", parts[0]);
            ensure!(part.dtype() == parts[0].dtype(), "{part:?} and {:?} differ in type", parts[0]);
            shape[axis] = shape[axis].saturating_add(sides[axis]);
        }
        Spec { shape, ..Spec::like(parts[0]) }.alone()
    }

    fn run_on_cpu(&self, call: &Call) -> Result<()> {
        let ((parts, axis), output) = (Self::parts(call)?, call.outputs[0]);
        let mut start = 0;
        for part in parts {
            let size = as_vector_if_scalar(&part)[axis];
            copy(part, output.part(start as isize * output.strides()[axis], &output.shortened(axis, size)?));
            start += size;
        }
        Ok(())
    }
}

/// Lays the inputs end to end in one vector, each read in the order ('c' or 'f') that the integer argument names.
pub struct Flatten;

fn order_of(call: &Call) -> Result<Order> {
    match u8::try_from(call.ints[0]) {
        Ok(b'c') => Ok(Order::RowMajor),
        Ok(b'f') => Ok(Order::ColumnMajor),
        _ => Err(invalid!("the order must be 'c' or 'f'")),
    }
}

impl Behaviour for Flatten {
    fn shapes(&self, call: &Call) -> Result<Specs> {
        let ([first], _) = (call.first_inputs()?, order_of(call)?);
        ensure!(call.inputs.iter().all(|input| input.dtype() == first.dtype()), "the inputs differ in type");
        Spec::new(first.dtype(), &[call.inputs.iter().fold(0, |len, input| input.len().saturating_add(len))]).alone()
    }

    fn run_on_cpu(&self, call: &Call) -> Result<()> {
        let (order, output) = (order_of(call)?, call.outputs[0]);
        let (step, mut start) = (output.strides()[0], 0);
        for &input in call.inputs {
            let strides: Vec<isize> = Layout::dense(input.shape(), order)?.strides().iter().map(|s| s * step).collect();
            copy(input, output.part(start * step, &Layout::new(input.shape(), &strides)?));
            start += input.len() as isize;
        }
        Ok(())
    }
}
