//! `lstmLayer` and its cell, whose flags say which inputs and outputs there are.

use nd4rs_core::{DType, Dims, Result, View, invalid};
use nd4rs_op::arguments::lengths;
use nd4rs_op::array::{Array, gradient_spec, real_shaped};
use nd4rs_op::{Call, Plan};

use super::backward::Gradients;
use super::cell::{Cell, Peepholes, State};
use super::settings::Settings;
use crate::arrays::stack;
use crate::format::{expect, sequence_sizes, single_step};
use crate::fused;
use crate::schedule::Schedule;

pub fn forward(call: Call) -> Result<Plan> {
    Layer::of_sequence(call)?.plan()
}

pub fn gradients(call: Call) -> Result<Plan> {
    Layer::of_sequence(call)?.plan_gradients()
}

pub fn cell(call: Call) -> Result<Plan> {
    Layer::of_one_step(call, Settings::of_cell(call)?)?.plan()
}

pub fn cell_gradients(call: Call) -> Result<Plan> {
    Layer::of_one_step(call, Settings::of_cell_gradients(call)?)?.plan_gradients()
}

/// The hidden state and the cell state of every direction, or their gradients.
type States<'a> = [Option<Array<'a>>; 2];

/// Weights and states have a first axis of directions here, even if there is only one.
struct Layer<'a> {
    settings: Settings,
    inputs: &'a [View<'a>],
    /// The call's inputs after the layer's own.
    output_gradients: &'a [View<'a>],
    x: Array<'a>,
    /// Steps, examples and units.
    sizes: [usize; 3],
    /// As the caller has it.
    state_shape: Dims,
    input_weights: Array<'a>,
    recurrent_weights: Array<'a>,
    bias: Option<Array<'a>>,
    lengths: Option<Vec<usize>>,
    initial: States<'a>,
    peepholes: Option<Array<'a>>,
}

impl<'a> Layer<'a> {
    fn of_sequence(call: Call<'a>) -> Result<Self> {
        let settings = Settings::of_layer(call)?;
        let x = settings.format.read(call.cx, call.inputs[0])?;
        Self::new(call, settings, x)
    }

    /// The input may be a single example, without that axis.
    fn of_one_step(call: Call<'a>, settings: Settings) -> Result<Self> {
        let input = call.inputs[0];
        let x = match *input.shape() {
            [features] => Array::of(call.cx, input).broadcast(&[1, 1, features])?,
            _ => single_step(call.cx, input)?,
        };
        Self::new(call, settings, x)
    }

    /// `x` is the first input, as a sequence.
    fn new(call: Call<'a>, settings: Settings, x: Array<'a>) -> Result<Self> {
        let count = 3 + settings.has_inputs.iter().filter(|&&is_given| is_given).count();
        let (inputs, output_gradients) = call
            .inputs
            .split_at_checked(count)
            .ok_or_else(|| invalid!("the flags call for {count} inputs"))?;
        let [input, input_weights, recurrent_weights] = call.first_inputs()?;
        let mut optional = inputs[3..].iter().copied();
        let [bias, counts, hidden, cell, peepholes] =
            settings.has_inputs.map(|is_given| if is_given { optional.next() } else { None });

        let [steps, examples, features] = sequence_sizes(&x);
        let units = input_weights.shape().last().unwrap_or(&0) / 4;
        let directions = settings.mode.directions().len();
        let given_shape = |each: &[usize]| -> Dims {
            (directions > 1).then_some(directions).iter().chain(each).copied().collect()
        };
        let weights = |given, each: &[usize]| {
            expect(call.cx, given, &given_shape(each))?.broadcast(&[&[directions], each].concat())
        };
        let state_shape =
            if input.rank() > 1 { given_shape(&[examples, units]) } else { given_shape(&[units]) };
        let state =
            |given| expect(call.cx, given, &state_shape)?.broadcast(&[directions, examples, units]);
        Ok(Self {
            inputs,
            output_gradients,
            x,
            sizes: [steps, examples, units],
            input_weights: weights(input_weights, &[features, 4 * units])?,
            recurrent_weights: weights(recurrent_weights, &[units, 4 * units])?,
            bias: bias.map(|bias| weights(bias, &[4 * units])).transpose()?,
            lengths: counts.map(|counts| lengths(counts, examples, steps)).transpose()?,
            initial: [hidden.map(state).transpose()?, cell.map(state).transpose()?],
            peepholes: peepholes.map(|peepholes| weights(peepholes, &[3 * units])).transpose()?,
            state_shape,
            settings,
        })
    }

    fn dtype(&self) -> DType {
        Array::real_type(&[&self.x, &self.input_weights])
    }

    fn is_fused(&self) -> bool {
        fused::suits(self.sizes)
    }

    /// Zeros that take no room.
    fn zeros(&self, shape: &[usize]) -> Result<Array<'a>> {
        Array::zeros(self.x.cx(), self.dtype(), &[])?.broadcast(shape)
    }

    /// One direction's share of the states, which are zero if absent or if the example takes no
    /// step.
    fn state(
        &self,
        [hidden, cell]: &States<'a>,
        direction: usize,
        schedule: &Schedule<'a>,
    ) -> Result<State<'a>> {
        let share = |all: &Option<Array<'a>>| match all {
            Some(all) => schedule.masked_if_empty(&all.at(direction)?),
            None => Array::zeros(self.x.cx(), self.dtype(), &self.sizes[1..]),
        };
        Ok(State { hidden: share(hidden)?, cell: share(cell)? })
    }

    fn cell(&self, direction: usize) -> Result<Cell<'a>> {
        let peepholes = self.peepholes.as_ref().map(|all| Peepholes::split(&all.at(direction)?));
        Ok(Cell {
            input_weights: self.input_weights.at(direction)?,
            recurrent_weights: self.recurrent_weights.at(direction)?,
            bias: self.bias.as_ref().map(|all| all.at(direction)).transpose()?,
            peepholes: peepholes.transpose()?,
            projection: None,
            config: self.settings.config,
        })
    }

    /// The results of `run`, given each direction's number, cell and schedule.
    fn map_directions<R>(
        &self,
        run: impl Fn(usize, Cell<'a>, Schedule<'a>) -> Result<R>,
    ) -> Result<Vec<R>> {
        let run_one = |(number, &direction)| {
            let sequence = self.zeros(&self.sizes)?;
            let schedule = Schedule::new(&sequence, direction, self.lengths.as_deref())?;
            run(number, self.cell(number)?, schedule)
        };
        self.settings.mode.directions().iter().enumerate().map(run_one).collect()
    }

    fn output_shapes(&self) -> [Dims; 3] {
        let sequence = self.settings.mode.shape(self.settings.format, self.sizes);
        [sequence, self.state_shape.clone(), self.state_shape.clone()]
    }

    fn plan(self) -> Result<Plan<'a>> {
        let Settings { format, mode, has_outputs, .. } = self.settings;
        let input = self.inputs[0];
        let specs = chosen(self.output_shapes(), has_outputs).map(|it| real_shaped(input, &it));
        Plan::computing(specs, move |cx| {
            let runs = self.map_directions(|direction, cell, schedule| {
                let initial = self.state(&self.initial, direction, &schedule)?;
                if self.is_fused() {
                    let (sequence, last) = cell.run_fused(&self.x, initial, &schedule)?;
                    return Ok((schedule.masked(&sequence)?, last));
                }
                let sequence = Array::new(cx, self.dtype(), &self.sizes)?;
                let last = cell.run(&self.x, initial, &schedule, |step| {
                    sequence.at(step.time)?.assign(&step.after.hidden)
                })?;
                Ok((schedule.masked(&sequence)?, last))
            })?;
            let sequence =
                mode.merge(format, &stack(runs.iter().map(|(sequence, _)| sequence))?)?;
            let last_hidden = stack(runs.iter().map(|(_, last)| &last.hidden))?;
            let last_cell = stack(runs.iter().map(|(_, last)| &last.cell))?;
            Ok(chosen([sequence, last_hidden, last_cell], has_outputs))
        })
    }

    /// After the layer's inputs comes a gradient for each of its outputs, which may be one value
    /// for all its elements.
    fn checked_output_gradients(&self) -> Result<[Option<Array<'a>>; 3]> {
        let cx = self.x.cx();
        let mut given = self.output_gradients.iter();
        let mut gradients = [None, None, None];
        let slots = self.output_shapes().into_iter().zip(&mut gradients);
        for (shape, gradient) in chosen(slots, self.settings.has_outputs) {
            let &next = given.next().ok_or_else(|| invalid!("each output needs a gradient"))?;
            *gradient = Some(match next.len() {
                1 => Array::of(cx, next).broadcast(&shape)?,
                _ => expect(cx, next, &shape)?,
            });
        }
        Ok(gradients)
    }

    /// The gradient of each input. That of the lengths is zero.
    fn plan_gradients(self) -> Result<Plan<'a>> {
        let Settings { format, mode, has_inputs, .. } = self.settings;
        let [d_sequence, d_hidden, d_cell] = self.checked_output_gradients()?;
        Plan::computing(self.inputs.iter().copied().map(gradient_spec), move |_| {
            let [_, examples, units] = self.sizes;
            let by_direction =
                |given: Array<'a>| given.broadcast(&[mode.directions().len(), examples, units]);
            let d_last =
                [d_hidden.map(by_direction).transpose()?, d_cell.map(by_direction).transpose()?];
            let runs = self.map_directions(|direction, cell, schedule| {
                let d_outputs = match &d_sequence {
                    Some(all) => mode.merge_gradient(format, all, direction)?,
                    None => self.zeros(&self.sizes)?,
                };
                let initial = self.state(&self.initial, direction, &schedule)?;
                let d_state = self.state(&d_last, direction, &schedule)?;
                let run = if self.is_fused() { Cell::fused_gradients } else { Cell::gradients };
                run(&cell, &self.x, initial, &schedule, &d_outputs, d_state)
            })?;
            let stacked =
                |pick: for<'g> fn(&'g Gradients<'a>) -> &'g Array<'a>| stack(runs.iter().map(pick));
            let d_x = &runs[0].x;
            runs[1..].iter().try_for_each(|other| d_x.increase(&other.x))?;
            let required = [
                format.restore(d_x)?,
                stacked(|run| &run.input_weights)?,
                stacked(|run| &run.recurrent_weights)?,
            ];
            let optional = [
                stacked(|run| &run.bias)?,
                self.zeros(&[examples])?,
                stacked(|run| &run.initial.hidden)?,
                stacked(|run| &run.initial.cell)?,
                stacked(|run| &run.peepholes)?,
            ];
            Ok(required.into_iter().chain(chosen(optional, has_inputs)))
        })
    }
}

fn chosen<T, const N: usize>(
    items: impl IntoIterator<Item = T>,
    marks: [bool; N],
) -> impl Iterator<Item = T> {
    items.into_iter().zip(marks).filter_map(|(item, is_marked)| is_marked.then_some(item))
}
