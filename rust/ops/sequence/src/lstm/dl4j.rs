//! DL4J's LSTM layer, for our helper. Sequences are [example, feature, time], and a mask is
//! [example, time]. The forward pass can leave a trace, so that the backward pass need not repeat it.
//!
//! The first two integer arguments number the gates' activation and the layer's, and the
//! floating-point arguments are their constants.

use nd4rs_core::{DType, Order, Output, Result, View, ensure, invalid};
use nd4rs_op::array::{Array, gradient_spec, real_shaped};
use nd4rs_op::{Call, Plan, Spec};
use nd4rs_spec::recurrence::{Cell, Lstm, Masking};

use super::activation::Activation;
use crate::format::{Format, expect, sequence_sizes, sizes};
use crate::fused::{Fused, Trace, dense, typed};

/// DL4J has the candidate first, and then the forget, output and input gates.
const PLACES: [usize; 4] = [3, 1, 0, 2];

/// Without a trace, steps are taken in spans with about this many gates, to bound the scratch.
const SPAN_GATES: usize = 1 << 20;
/// A span has at least so many rows, so that packing the weights for each costs little.
const LEAST_SPAN_ROWS: usize = 512;
const LEAST_SPAN_STEPS: usize = 4;

/// What both passes are given.
struct Layer<'a> {
    cell: Lstm,
    dtype: DType,
    x: Array<'a>,
    /// Steps, examples and units.
    sizes: [usize; 3],
    input_weights: Array<'a>,
    recurrent_weights: Array<'a>,
    mask: Option<Array<'a>>,
}

impl<'a> Layer<'a> {
    fn new(call: Call<'a>, operands: [View<'a>; 3], mask: Option<&View<'a>>) -> Result<Self> {
        let (cx, [x, input_weights, recurrent_weights]) = (call.cx, operands);
        let ([gate, activation], mut constants) = (call.first_ints()?, call.floats);
        let gate = Activation::numbered(gate, &mut constants)?.spec();
        let activation = Activation::numbered(activation, &mut constants)?.spec();
        let (candidate, output) = (activation, activation);

        ensure!(!x.is_empty() && !recurrent_weights.is_empty(), "the layer or its input is empty");
        let x = Format::TIME_LAST.read(cx, x)?;
        let [steps, examples, features] = sequence_sizes(&x);
        let [units, _] = sizes(recurrent_weights)?;
        let recurrent_weights = expect(cx, recurrent_weights, &[units, units.saturating_mul(4)])?;
        let input_weights = expect(cx, input_weights, &[features, 4 * units])?;
        let mask = mask.map(|&mask| expect(cx, mask, &[examples, steps])?.transposed());
        Ok(Self {
            cell: Lstm { gate, candidate, output, clip: f64::INFINITY, places: PLACES },
            dtype: Array::real_type(&[&input_weights]),
            x,
            sizes: [steps, examples, units],
            input_weights,
            recurrent_weights,
            mask: mask.transpose()?,
        })
    }

    /// For some of the steps.
    fn fused(&self, bias: Option<&Array<'a>>, start: usize, len: usize) -> Result<Fused<'a>> {
        let mask_of =
            |all: &Array<'a>| Ok((Masking::Scales, typed(&all.range(0, start, len)?, self.dtype)?));
        Ok(Fused {
            cell: Cell::Lstm(self.cell),
            dtype: self.dtype,
            input_weights: typed(&self.input_weights, self.dtype)?,
            recurrent_weights: typed(&self.recurrent_weights, self.dtype)?,
            bias: bias.map(|bias| dense(bias, self.dtype)).transpose()?,
            peepholes: None,
            mask: self.mask.as_ref().map(mask_of).transpose()?,
        })
    }

    /// The shapes of a trace's gates, hidden states and cell states.
    fn trace_shapes(&self) -> [[usize; 3]; 3] {
        let [steps, examples, units] = self.sizes;
        let states = [steps + 1, examples, units];
        [[steps, examples, 4 * units], states, states]
    }

    fn check_trace(&self, trace: &[View]) -> Result<()> {
        for (place, (part, shape)) in trace.iter().zip(self.trace_shapes()).enumerate() {
            let fits = part.dtype() == self.dtype && part.shape() == shape;
            ensure!(
                fits && part.is_dense(Order::RowMajor),
                "{part:?} of the trace must be a dense {}{shape:?}",
                self.dtype
            );
            let overlaps = trace[..place].iter().any(|other| other.overlaps(part));
            ensure!(!overlaps, "the parts of the trace overlap");
        }
        Ok(())
    }

    /// Writes the sequence of outputs, and returns the last states.
    fn run_in_spans(
        &self,
        bias: &Array<'a>,
        mut states: [Array<'a>; 2],
        sequence: &Array<'a>,
    ) -> Result<[Array<'a>; 2]> {
        let [steps, examples, units] = self.sizes;
        let rows = (SPAN_GATES / (4 * units)).max(LEAST_SPAN_ROWS);
        let spans = steps.div_ceil((rows / examples).max(LEAST_SPAN_STEPS));
        let span = steps.div_ceil(spans);
        for start in (0..steps).step_by(span) {
            let len = span.min(steps - start);
            let x = dense(&self.x.range(0, start, len)?, self.dtype)?;
            let trace = self.fused(Some(bias), start, len)?.run_from(&x, &states)?;
            sequence.range(0, start, len)?.assign(&trace.outputs()?)?;
            states = trace.states(len)?;
        }
        Ok(states)
    }
}

/// The inputs are x, its weights, the recurrent weights, the bias, the first hidden and cell
/// states, and perhaps a mask. The outputs are the sequence and the last two states, and then, if
/// the flag is set, the three parts of a trace.
pub fn forward(call: Call) -> Result<Plan> {
    let [x, input_weights, recurrent_weights, bias, hidden, cell] = call.first_inputs()?;
    let layer = Layer::new(call, [x, input_weights, recurrent_weights], call.inputs.get(6))?;
    let (cx, [steps, examples, units]) = (call.cx, layer.sizes);
    ensure!(bias.len() == 4 * units, "the bias must have {} elements", 4 * units);
    let state_shape = [examples, units];
    let first = [expect(cx, hidden, &state_shape)?, expect(cx, cell, &state_shape)?];

    let shapes: [&[usize]; 3] = [&Format::TIME_LAST.shape(layer.sizes), &state_shape, &state_shape];
    let mut specs = Vec::from(shapes.map(|shape| real_shaped(input_weights, shape)));
    if call.flag_or(0, false) {
        specs.extend(layer.trace_shapes().map(|shape| Spec::new(layer.dtype, &shape)));
    }
    Plan::many(specs, move |cx, outputs| {
        layer.check_trace(Output::views(&outputs[3..]))?;
        let output = |place: usize| Array::of_output(cx, outputs[place]);
        let sequence = Format::TIME_LAST.time_first(&output(0))?;
        let bias = Array::of(cx, bias).reshaped(&[4 * units])?;
        let [last_hidden, last_cell] = if outputs.len() > 3 {
            let trace = Trace { gates: output(3), hidden: output(4), memory: output(5) };
            let (x, fused) = (dense(&layer.x, layer.dtype)?, layer.fused(Some(&bias), 0, steps)?);
            trace.start_from(&first)?;
            fused.run(&x, &trace)?;
            sequence.assign(&trace.outputs()?)?;
            trace.states(steps)?
        } else {
            layer.run_in_spans(&bias, first, &sequence)?
        };
        output(1).assign(&last_hidden)?;
        output(2).assign(&last_cell)
    })
}

/// The inputs are a trace, which is used up, x, its weights, the recurrent weights, the gradient at
/// the sequence, and perhaps a mask. The third integer argument says through how many of the last
/// steps the gradient goes. The outputs are the gradients of x, the two weights and the bias.
pub fn gradients(call: Call) -> Result<Plan> {
    let [_, hidden, memory, x, input_weights, recurrent_weights, d_sequence] =
        call.first_inputs()?;
    let layer = Layer::new(call, [x, input_weights, recurrent_weights], call.inputs.get(7))?;
    let (cx, [steps, examples, units]) = (call.cx, layer.sizes);
    layer.check_trace(&call.inputs[..3])?;
    let gates = call.changed[0];
    let is_apart = !call.inputs[3..].iter().any(|input| input.overlaps(&gates));
    ensure!(is_apart, "the trace overlaps another input");
    let d_sequence = Format::TIME_LAST.expect(cx, d_sequence, layer.sizes)?;
    let [_, _, len] = call.first_ints()?;
    let len = usize::try_from(len).ok().filter(|&len| len <= steps);
    let len = len.ok_or_else(|| invalid!("the gradient can go through 0 to {steps} steps"))?;

    let specs = [x, input_weights, recurrent_weights].map(gradient_spec);
    let specs = specs.into_iter().chain([real_shaped(input_weights, &[4 * units])]);
    Plan::many(specs, move |cx, outputs| {
        let start = steps - len;
        let (hidden, memory) = (Array::of(cx, hidden), Array::of(cx, memory));
        let trace =
            Trace { gates: Array::of_output(cx, gates), hidden, memory }.range(start, len)?;
        let fused = layer.fused(None, start, len)?;
        let x = dense(&layer.x.range(0, start, len)?, layer.dtype)?;
        let zeros = Array::zeros(cx, layer.dtype, &[examples, units])?;
        let d_outputs = d_sequence.range(0, start, len)?;
        let backward = fused.run_backward(&trace, &d_outputs, &[zeros.clone(), zeros])?;

        let output = |place: usize| Array::of_output(cx, outputs[place]);
        let d_x = Format::TIME_LAST.time_first(&output(0))?;
        d_x.range(0, start, len)?.assign(&backward.d_x(&fused)?)?;
        cx.zero(d_x.range(0, 0, start)?.output())?;
        backward.write_d_parameters(&x, &[output(1), output(2), output(3)])
    })
}
