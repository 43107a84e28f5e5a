//! The cells of recurrent layers, a step at a time. The caller queues the products between them.

use nd4rs_core::device::DeviceAddress;
use nd4rs_core::{DType, Order, Output, Read, Result, View, Write};
use nd4rs_spec::formulas::activation::*;
use nd4rs_spec::formulas::arithmetic::AFFINE;
use nd4rs_spec::formulas::gate::{AFFINE_GRADIENT, LEAKY, SCALED_TANH_GRADIENT};
use nd4rs_spec::recurrence::{self, Cell, Gradients, Masking, Recurrence, Trace};
use nd4rs_spec::{Formula, Params, leading_params};

use super::launcher::{Launcher, suffix};
use crate::driver::Kernel;

/// The functions and gradients in the kernel's `ACTIVATIONS`. It needs no gradient of the first two.
pub static ACTIVATIONS: [[&Formula; 2]; 11] = [
    [&SIGMOID, &SIGMOID_GRADIENT],
    [&TANH, &TANH_GRADIENT],
    [&LEAKY, &RELU_GRADIENT],
    [&LEAKY, &LEAKY_RELU_GRADIENT],
    [&AFFINE, &AFFINE_GRADIENT],
    [&THRESHOLDED_RELU, &RELU_GRADIENT],
    [&SCALED_TANH, &SCALED_TANH_GRADIENT],
    [&HARD_SIGMOID, &HARD_SIGMOID_GRADIENT],
    [&ELU, &ELU_GRADIENT],
    [&SOFTSIGN, &SOFTSIGN_GRADIENT],
    [&SOFTPLUS, &SOFTPLUS_GRADIENT],
];

#[repr(C)]
#[derive(Clone, Copy, Default)]
struct Activation {
    function: usize,
    gradient: usize,
    params: Params,
}

impl From<recurrence::Activation> for Activation {
    fn from(recurrence::Activation { function, gradient, params }: recurrence::Activation) -> Self {
        Self { function: function.id(), gradient: gradient.id(), params }
    }
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
struct Spaced {
    first: DeviceAddress,
    step: isize,
}

#[repr(C)]
#[derive(Default)]
struct CellArguments {
    count: usize,
    units: usize,
    gates: DeviceAddress,
    products: DeviceAddress,
    hidden: DeviceAddress,
    memory: DeviceAddress,
    d_hidden: DeviceAddress,
    d_memory: DeviceAddress,
    d_outputs: Spaced,
    d_outputs_example_step: isize,
    bias: Spaced,
    peepholes: [Spaced; 3],
    mask: Spaced,
    masking: i64,
    activations: [Activation; 3],
    clip: Params,
    places: [usize; 4],
}

/// Whether the kernels take this cell, with a trace that has these gates. They cannot decline later.
pub fn takes(cell: &Cell, gates: View) -> bool {
    let is_known = |it: &recurrence::Activation| ACTIVATIONS.contains(&[it.function, it.gradient]);
    let has_activations = match cell {
        Cell::Lstm(cell) => [cell.gate, cell.candidate, cell.output].iter().all(is_known),
        Cell::Gru => true,
    };
    has_activations && i32::try_from(gates.shape()[1..].iter().product::<usize>()).is_ok()
}

/// One step's launch, whose arrays are checked as they are added.
struct Step<'a> {
    launcher: &'a Launcher,
    number: usize,
    dtype: DType,
    /// Steps, examples, units, and the columns of all gates.
    sizes: [usize; 4],
}

impl<'a> Step<'a> {
    fn new(launcher: &'a Launcher, cell: &Cell, gates: View, number: usize) -> Self {
        let [steps, examples, columns] = gates.shape().try_into().expect("it is a sequence");
        let (dtype, units) = (gates.dtype(), columns / cell.gates());
        assert!(takes(cell, gates) && number < steps && units * cell.gates() == columns);
        assert!(matches!(dtype, DType::F32 | DType::F64));
        Self { launcher, number, dtype, sizes: [steps, examples, units, columns] }
    }

    /// The distance in bytes to this step's part of a sequence, which is 0 for any other array.
    fn checked_offset(&self, view: View, shape: &[usize], is_sequence: bool) -> i64 {
        assert!(view.dtype() == self.dtype && view.shape() == shape, "{view:?} does not fit");
        let steps = if is_sequence { self.number as isize * view.strides()[0] } else { 0 };
        steps as i64 * self.dtype.width() as i64
    }

    fn spaced(&self, view: View, shape: &[usize]) -> Result<Spaced> {
        let offset = self.checked_offset(view, shape, shape.len() > 1);
        let first = self.launcher.address(view)?.wrapping_add_signed(offset);
        Ok(Spaced { first, step: view.strides()[shape.len() - 1] })
    }

    fn dense_offset(&self, view: View, shape: &[usize]) -> i64 {
        assert!(view.is_dense(Order::RowMajor), "{view:?} is not dense");
        self.checked_offset(view, shape, shape.len() == 3)
    }

    fn read(&self, view: View, shape: &[usize]) -> Result<DeviceAddress> {
        let offset = self.dense_offset(view, shape);
        Ok(self.launcher.address(view)?.wrapping_add_signed(offset))
    }

    fn written(&self, output: Output, shape: &[usize]) -> Result<DeviceAddress> {
        let offset = self.dense_offset(output.view(), shape);
        Ok(self.launcher.output(output)?.first.wrapping_add_signed(offset))
    }

    /// What both passes are given.
    fn settings(&self, spec: &Recurrence) -> Result<CellArguments> {
        let [steps, examples, units, _] = self.sizes;
        let mut arguments = CellArguments { count: examples * units, units, ..Default::default() };
        let Cell::Lstm(cell) = spec.cell else {
            assert!(spec.peepholes.is_none() && spec.mask.is_none());
            return Ok(arguments);
        };
        assert!((0..4).all(|place| cell.places.contains(&place)));
        arguments.activations = [cell.gate, cell.candidate, cell.output].map(Activation::from);
        (arguments.clip, arguments.places) = (leading_params(&[cell.clip]), cell.places);
        for (slot, weights) in arguments.peepholes.iter_mut().zip(spec.peepholes.iter().flatten()) {
            *slot = self.spaced(*weights, &[units])?;
        }
        if let Some((masking, mask)) = spec.mask {
            arguments.mask = self.spaced(mask, &[steps, examples])?;
            arguments.masking = if masking == Masking::Skips { 1 } else { 2 };
        }
        Ok(arguments)
    }

    /// # Safety
    /// The arguments have all that this kernel uses, from this step's methods.
    unsafe fn launch(&self, name: &'static str, arguments: &CellArguments) -> Result<Option<()>> {
        let kernel = Kernel { module: "recurrence", name: [name, suffix(self.dtype)] };
        // SAFETY: each array is on the GPU, and has been checked against the sizes.
        unsafe { self.launcher.over_indices(kernel, arguments.count, arguments) }
    }
}

/// `products` are those of the state before the step, as a dense [example, gate × unit].
pub fn forward(
    launcher: &Launcher,
    spec: &Recurrence,
    trace: Trace<Write>,
    number: usize,
    products: View,
) -> Result<Option<()>> {
    let step = Step::new(launcher, &spec.cell, trace.gates.view(), number);
    let [steps, examples, units, columns] = step.sizes;
    let (settings, states) = (step.settings(spec)?, [steps + 1, examples, units]);
    let arguments = CellArguments {
        bias: spec.bias.map_or(Ok(Spaced::default()), |bias| step.spaced(bias, &[columns]))?,
        products: step.read(products, &[examples, columns])?,
        gates: step.written(trace.gates, &[steps, examples, columns])?,
        hidden: step.written(trace.hidden, &states)?,
        memory: step.written(trace.memory, &states)?,
        ..settings
    };
    let name = if matches!(spec.cell, Cell::Gru) { "gru_forward" } else { "lstm_forward" };
    // SAFETY: a forward kernel uses no gradient.
    unsafe { step.launch(name, &arguments) }
}

/// The gradient at the hidden state includes what reaches it through the next step's product.
pub fn backward(
    launcher: &Launcher,
    spec: &Recurrence,
    trace: Trace<Read>,
    number: usize,
    gradients: Gradients,
) -> Result<Option<()>> {
    let step = Step::new(launcher, &spec.cell, trace.gates.view(), number);
    let [steps, examples, units, columns] = step.sizes;
    let is_gru = matches!(spec.cell, Cell::Gru);
    assert!(is_gru || gradients.products.coincides(&trace.gates));
    let (settings, states) = (step.settings(spec)?, [steps + 1, examples, units]);
    let arguments = CellArguments {
        d_outputs: step.spaced(gradients.outputs, &[steps, examples, units])?,
        d_outputs_example_step: gradients.outputs.strides()[1],
        hidden: step.read(trace.hidden, &states)?,
        memory: step.read(trace.memory, &states)?,
        gates: step.written(trace.gates, &[steps, examples, columns])?,
        products: step.written(gradients.products, &[steps, examples, columns])?,
        d_hidden: step.written(gradients.hidden, &[examples, units])?,
        d_memory: step.written(gradients.memory, &[examples, units])?,
        ..settings
    };
    // SAFETY: a backward kernel uses no bias, and writes neither state.
    unsafe { step.launch(if is_gru { "gru_backward" } else { "lstm_backward" }, &arguments) }
}
