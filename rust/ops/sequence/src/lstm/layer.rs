//! `lstmLayer` and its cell, whose flags say which inputs are given and which outputs are wanted.

use nd4rs_core::{DType, Dims, Result, View, ensure, invalid};
use nd4rs_op::Call;
use nd4rs_op::arguments::lengths;
use nd4rs_op::array::{Array, gradient_spec, real_shaped};
use nd4rs_op::plan::Plan;

use super::activation::Activation;
use super::backward::Gradients;
use super::cell::{Cell, Rules, State};
use super::ways::Ways;
use crate::format::{Format, expect, single_step, stacked};
use crate::schedule::Schedule;

/// What a call's arguments say.
struct Settings {
    format: Format,
    ways: Ways,
    rules: Rules,
    /// Whether the inputs have a bias, lengths, a first output, a first memory and peepholes.
    given: [bool; 5],
    /// Whether the outputs have the whole sequence, the last output and the last memory.
    wanted: [bool; 3],
}

fn rules(activations: &[i64], floats: &[f64]) -> Result<Rules> {
    let (clip, mut constants) = (floats[0], &floats[1..]);
    ensure!(clip >= 0.0, "the memory cannot be clipped to {clip}");
    let mut next = |which: usize| Activation::numbered(activations[which], &mut constants);
    Ok(Rules { gate: next(0)?, candidate: next(1)?, squash: next(2)?, ..Rules::usual(clip, 0.0) })
}

fn flags<const N: usize>(call: Call, start: usize) -> Result<[bool; N]> {
    ensure!(call.flags.len() >= start + N, "{} boolean arguments are needed", start + N);
    Ok(std::array::from_fn(|i| call.flags[start + i] != 0))
}

/// Weights and states have a first axis of directions here, even if there is only one.
pub struct Layer<'a> {
    settings: Settings,
    /// The layer's own inputs, and those after them.
    inputs: (&'a [View<'a>], &'a [View<'a>]),
    x: Array<'a>,
    /// Steps, examples and units.
    sizes: [usize; 3],
    /// As the caller has it.
    state_shape: Dims,
    input_weights: Array<'a>,
    recurrent_weights: Array<'a>,
    bias: Option<Array<'a>>,
    lengths: Option<Vec<usize>>,
    initial: [Option<Array<'a>>; 2],
    peepholes: Option<Array<'a>>,
}

impl<'a> Layer<'a> {
    pub fn whole(call: Call<'a>) -> Result<Self> {
        let ways = Ways::numbered(call.ints[1])?;
        let format = match call.ints[0] {
            0 => Format::TIME_FIRST,
            1 => Format::TIME_SECOND,
            2 => Format::TIME_LAST,
            3 if ways == Ways::Stacked => Format::TIME_FIRST,
            other => {
                return Err(invalid!("the data format is {other}, but must be 0 to 2, or 3 with direction mode 4"));
            }
        };
        let (given, wanted) = (flags(call, 0)?, flags(call, 5)?);
        ensure!(wanted.contains(&true), "the flags ask for no output");
        let settings = Settings { format, ways, rules: rules(&call.ints[2..], call.floats)?, given, wanted };
        Self::new(call, settings, format.read(call.inputs[0])?, true)
    }

    /// The input may be a single example, without that axis.
    pub fn one_step(call: Call<'a>, wants_memory: bool) -> Result<Self> {
        let ([has_bias, has_peepholes], model) = (flags(call, 0)?, call.inputs[0]);
        let settings = Settings {
            format: Format::TIME_FIRST,
            ways: Ways::Forward,
            rules: rules(call.ints, call.floats)?,
            given: [has_bias, false, true, true, has_peepholes],
            wanted: [false, true, wants_memory],
        };
        let x = match *model.shape() {
            [features] => (Array::from(model).broadcast(&[1, 1, features])?, [1, 1, features]),
            _ => single_step(model)?,
        };
        Self::new(call, settings, x, model.rank() > 1)
    }

    fn new(call: Call<'a>, settings: Settings, x: (Array<'a>, [usize; 3]), has_examples: bool) -> Result<Self> {
        let (x, [steps, examples, features]) = x;
        let count = 3 + settings.given.iter().filter(|&&is_given| is_given).count();
        let inputs =
            call.inputs.split_at_checked(count).ok_or_else(|| invalid!("the flags call for {count} inputs"))?;
        let mut optional = inputs.0[3..].iter().copied();
        let [bias, counts, output, memory, peepholes] =
            settings.given.map(|is_given| is_given.then(|| optional.next())?);

        let (units, directions) = (call.inputs[1].shape().last().unwrap_or(&0) / 4, settings.ways.directions().len());
        let given_shape =
            |each: &[usize]| -> Dims { (directions > 1).then_some(directions).iter().chain(each).copied().collect() };
        let each =
            |input, shape: &[usize]| expect(input, &given_shape(shape))?.broadcast(&[&[directions], shape].concat());
        let state_shape = given_shape(&[examples, units][usize::from(!has_examples)..]);
        let state = |input| expect(input, &state_shape)?.broadcast(&[directions, examples, units]);
        Ok(Self {
            inputs,
            x,
            sizes: [steps, examples, units],
            input_weights: each(call.inputs[1], &[features, 4 * units])?,
            recurrent_weights: each(call.inputs[2], &[units, 4 * units])?,
            bias: bias.map(|bias| each(bias, &[4 * units])).transpose()?,
            lengths: counts.map(|counts| lengths(counts, examples, steps)).transpose()?,
            initial: [output.map(state).transpose()?, memory.map(state).transpose()?],
            peepholes: peepholes.map(|peepholes| each(peepholes, &[3 * units])).transpose()?,
            state_shape,
            settings,
        })
    }

    fn dtype(&self) -> DType {
        Array::real_type(&[&self.x, &self.input_weights])
    }

    /// Zeros that take no room.
    fn zeros(&self, shape: &[usize]) -> Result<Array<'a>> {
        Array::zeros(self.dtype(), &[])?.broadcast(shape)
    }

    /// One direction's share of an output and a memory, which are zero if absent or if the example takes no step.
    fn state(&self, both: &[Option<Array<'a>>; 2], way: usize, schedule: &Schedule<'a>) -> Result<State<'a>> {
        let share = |all: &Option<Array<'a>>| match all {
            Some(all) => schedule.silenced_if_idle(&all.at(way)?),
            None => Array::zeros(self.dtype(), &self.sizes[1..]),
        };
        Ok(State { output: share(&both[0])?, memory: share(&both[1])? })
    }

    /// The results of `run`, given each direction's number, cell and schedule.
    fn each_way<R>(&self, run: impl Fn(usize, Cell<'a>, Schedule<'a>) -> Result<R>) -> Result<Vec<R>> {
        let one_way = |(way, &direction)| {
            let cell = Cell {
                input_weights: self.input_weights.at(way)?,
                recurrent_weights: self.recurrent_weights.at(way)?,
                bias: self.bias.as_ref().map(|all| all.at(way)).transpose()?,
                peepholes: self.peepholes.as_ref().map(|all| all.at(way)?.parts()).transpose()?,
                projection: None,
                rules: self.settings.rules,
            };
            run(way, cell, Schedule::new(&self.zeros(&self.sizes)?, direction, self.lengths.as_deref())?)
        };
        self.settings.ways.directions().iter().enumerate().map(one_way).collect()
    }

    fn output_shapes(&self) -> [Dims; 3] {
        let sequence = self.settings.ways.shape(self.settings.format, self.sizes);
        [sequence, self.state_shape.clone(), self.state_shape.clone()]
    }

    pub fn outputs(self) -> Result<Plan<'a>> {
        let Settings { format, ways, wanted, .. } = self.settings;
        let specs = chosen(self.output_shapes(), wanted).map(|shape| real_shaped(self.inputs.0[0], &shape));
        Plan::computing(specs.collect::<Vec<_>>(), move || {
            let runs = self.each_way(|way, cell, schedule| {
                let sequence = Array::new(self.dtype(), &self.sizes)?;
                let last = cell.run(&self.x, self.state(&self.initial, way, &schedule)?, &schedule, |step| {
                    sequence.at(step.time).map(|slot| slot.assign(&step.after.output))
                })?;
                Ok([schedule.silenced(&sequence)?, last.output, last.memory])
            })?;
            let gathered = |output: usize| stacked(runs.iter().map(|run| &run[output]));
            Ok(chosen([ways.merged(format, &gathered(0)?)?, gathered(1)?, gathered(2)?], wanted))
        })
    }

    /// After the layer's inputs comes a gradient for each wanted output, which may be one value for all its elements.
    fn output_gradients(&self) -> Result<[Option<Array<'a>>; 3]> {
        let (mut given, mut gradients) = (self.inputs.1.iter(), [None, None, None]);
        for (shape, gradient) in chosen(self.output_shapes().into_iter().zip(&mut gradients), self.settings.wanted) {
            let &next = given.next().ok_or_else(|| invalid!("each output needs a gradient"))?;
            *gradient =
                Some(if next.len() == 1 { Array::from(next).broadcast(&shape)? } else { expect(next, &shape)? });
        }
        Ok(gradients)
    }

    /// The gradient of each input. That of the lengths is zero.
    pub fn gradients(self) -> Result<Plan<'a>> {
        let Settings { format, ways, given, .. } = self.settings;
        let [at_sequence, at_last @ ..] = self.output_gradients()?;
        Plan::computing(self.inputs.0.iter().copied().map(gradient_spec), move || {
            let state_shape = [ways.directions().len(), self.sizes[1], self.sizes[2]];
            let [at_output, at_memory] = at_last.map(|given| given.map(|all| all.broadcast(&state_shape)).transpose());
            let at_last = [at_output?, at_memory?];
            let runs = self.each_way(|way, cell, schedule| {
                let at_outputs = match &at_sequence {
                    Some(all) => ways.share(format, all, way)?,
                    None => self.zeros(&self.sizes)?,
                };
                let (initial, carried) =
                    (self.state(&self.initial, way, &schedule)?, self.state(&at_last, way, &schedule)?);
                cell.gradients(&self.x, initial, &schedule, &at_outputs, carried)
            })?;
            let gathered = |pick: for<'g> fn(&'g Gradients<'a>) -> &'g Array<'a>| stacked(runs.iter().map(pick));
            runs[1..].iter().for_each(|other| runs[0].x.increase(&other.x));
            let required =
                [format.restore(&runs[0].x)?, gathered(|at| &at.input_weights)?, gathered(|at| &at.recurrent_weights)?];
            let optional = [
                gathered(|at| &at.bias)?,
                self.zeros(&self.sizes[1..2])?,
                gathered(|at| &at.initial.output)?,
                gathered(|at| &at.initial.memory)?,
                gathered(|at| &at.peepholes)?,
            ];
            Ok(required.into_iter().chain(chosen(optional, given)))
        })
    }
}

fn chosen<T, const N: usize>(items: impl IntoIterator<Item = T>, marks: [bool; N]) -> impl Iterator<Item = T> {
    items.into_iter().zip(marks).filter_map(|(item, is_marked)| is_marked.then_some(item))
}
