//! Simple recurrent units: c = f·c + (1 − f)·z and h = r·tanh c + (1 − r)·x, where z, f and r depend on x alone.

use nd4rs_core::{Result, View, ensure};
use nd4rs_cpu::formulas::activation::TANH;
use nd4rs_cpu::formulas::gate::{BEFORE_SIGMOID, BEFORE_TANH, BLEND, BLEND_GRADIENTS, SIGMOID_OF_SUM};
use nd4rs_cpu::formulas::loss::CROSS_ENTROPY_TERM as WEIGHTED;
use nd4rs_op::arguments::ensure_fits;
use nd4rs_op::array::{Array, real_shaped};
use nd4rs_op::plan::{Plan, Planned};
use nd4rs_op::{Call, Op};

use crate::format::{Format, expect, joined, single_step};
use crate::schedule::{Direction, Schedule};

pub static OPS: &[Op] = &[
    Op::custom("sruCell", [4, 2, 0, 0], &Planned(cell)),
    Op::custom("sru", [5, 2, 0, 0], &Planned(|call| layer(call, Kind::OneWay))).with_optional_input(),
    Op::custom("sru_bi", [5, 2, 0, 0], &Planned(|call| layer(call, Kind::TwoWay))).with_optional_input().in_place(),
    Op::custom("sru_bp", [8, 4, 0, 0], &Planned(|call| gradients(call, Kind::OneWay))).with_optional_input().in_place(),
    Op::custom("sru_bi_bp", [8, 4, 0, 0], &Planned(|call| gradients(call, Kind::TwoWay)))
        .with_optional_input()
        .in_place(),
];

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// The weights are [3·feature, feature], with all of z, then of f, then of r.
    OneWay,
    /// The second half of the features run backward. The weights are [feature, 3·feature], with z, f and r side by side
    /// for each feature. The mask applies to tanh c as well as to x.
    TwoWay,
}

impl Kind {
    fn format(self) -> Format {
        if self == Self::OneWay { Format::TIME_LAST } else { Format::TIME_FIRST }
    }
}

struct Layer<'a> {
    kind: Kind,
    x: Array<'a>,
    sizes: [usize; 3],
    /// [feature, 3·feature].
    weights: Array<'a>,
    bias: Array<'a>,
    initial: Array<'a>,
    mask: Option<Array<'a>>,
}

impl<'a> Layer<'a> {
    fn new(call: Call<'a>, kind: Kind, mask: Option<&View<'a>>) -> Result<Self> {
        let [x, weights, bias, initial] = call.first_inputs()?;
        let (x, sizes @ [_, examples, features]) = kind.format().read(x)?;
        ensure!(kind == Kind::OneWay || features % 2 == 0, "two directions cannot share {features} features");
        ensure_fits(bias, &[2 * features])?;
        Ok(Self {
            kind,
            x,
            sizes,
            weights: match kind {
                Kind::OneWay => expect(weights, &[3 * features, features])?.transposed()?,
                Kind::TwoWay => expect(weights, &[features, 3 * features])?,
            },
            bias: bias.into(),
            initial: expect(initial, &[examples, features])?,
            mask: mask.map(|&mask| expect(mask, &[examples, features])).transpose()?,
        })
    }

    fn masked(&self, values: &Array<'a>) -> Result<Array<'a>> {
        self.mask.as_ref().map_or_else(|| Ok(values.clone()), |mask| Array::map(&WEIGHTED, &[values, mask], &[]))
    }

    fn masked_if_two_way(&self, values: &Array<'a>) -> Result<Array<'a>> {
        if self.kind == Kind::TwoWay { self.masked(values) } else { Ok(values.clone()) }
    }

    /// The z, f and r of an array that lies as the product of x and the weights does.
    fn thirds(&self, all: &Array<'a>) -> Result<[Array<'a>; 3]> {
        let third = |first| all.window(|all| all.stepped(2, first, self.sizes[2], 3));
        if self.kind == Kind::OneWay { all.parts() } else { Ok([third(0)?, third(1)?, third(2)?]) }
    }

    fn gates(&self, x: &Array<'a>) -> Result<[Array<'a>; 3]> {
        let [candidate, forget, reset] = self.thirds(&x.dot(&self.weights)?)?;
        let [forget_bias, reset_bias] = self.bias.reshaped(&[2 * self.sizes[2]])?.parts()?;
        let opened = |logits, bias| Array::map(&SIGMOID_OF_SUM, &[logits, bias], &[]);
        Ok([candidate, opened(&forget, &forget_bias)?, opened(&reset, &reset_bias)?])
    }

    /// Calls `run` for each direction, with its times and a function that picks its features out of an array.
    fn for_each_direction(
        &self,
        mut run: impl FnMut(Vec<usize>, &dyn Fn(&Array<'a>) -> Result<Array<'a>>) -> Result<()>,
    ) -> Result<()> {
        let count = if self.kind == Kind::OneWay { 1 } else { 2 };
        let width = self.sizes[2] / count;
        [Direction::Forward, Direction::Backward].into_iter().take(count).enumerate().try_for_each(|(i, direction)| {
            let times = Schedule::full(&self.x, direction).times().collect();
            run(times, &|all| all.range(all.shape().len() - 1, i * width, width))
        })
    }

    /// Every step's output and state.
    fn run(&self) -> Result<[Array<'a>; 2]> {
        let x = self.masked(&self.x)?;
        let [candidate, forget, reset] = self.gates(&x)?;
        let states = Array::new(forget.dtype(), &self.sizes)?;
        self.for_each_direction(|times, own| {
            let mut state = own(&self.initial)?;
            for time in times {
                let next = own(&states.at(time)?)?;
                next.set(&BLEND, &[&own(&forget.at(time)?)?, &state, &own(&candidate.at(time)?)?], &[]);
                state = next;
            }
            Ok(())
        })?;
        let squashed = self.masked_if_two_way(&Array::map(&TANH, &[&states], &[])?)?;
        Ok([Array::map(&BLEND, &[&reset, &squashed, &x], &[])?, states])
    }

    fn gradients(&self, states: &Array<'a>, at_last: &Array<'a>, at_outputs: &Array<'a>) -> Result<[Array<'a>; 4]> {
        let (x, [steps, examples, features]) = (self.masked(&self.x)?, self.sizes);
        let [candidate, forget, reset] = self.gates(&x)?;
        let squashed = Array::map(&TANH, &[states], &[])?;
        let [by_reset, by_squashed, by_highway] =
            Array::map_many(&BLEND_GRADIENTS, &[&reset, &self.masked_if_two_way(&squashed)?, &x, at_outputs], &[])?;
        let at_states = Array::map(&BEFORE_TANH, &[&squashed, &self.masked_if_two_way(&by_squashed)?], &[])?;
        let (before, at_initial) = (Array::new(squashed.dtype(), &self.sizes)?, at_last.converted(at_states.dtype())?);
        self.for_each_direction(|times, own| {
            let carried = own(&at_initial)?;
            for (count, &time) in times.iter().enumerate().rev() {
                let earlier = if count == 0 { self.initial.clone() } else { states.at(times[count - 1])? };
                own(&before.at(time)?)?.assign(&own(&earlier)?);
                let at_state = own(&at_states.at(time)?)?;
                at_state.increase(&carried);
                carried.assign(&at_state.times(&own(&forget.at(time)?)?)?);
            }
            Ok(())
        })?;
        let [by_forget, _, by_candidate] =
            Array::map_many(&BLEND_GRADIENTS, &[&forget, &before, &candidate, &at_states], &[])?;

        let at_product = Array::new(at_states.dtype(), &[steps, examples, 3 * features])?;
        let [at_candidate, at_forget, at_reset] = self.thirds(&at_product)?;
        at_candidate.assign(&by_candidate);
        at_forget.set(&BEFORE_SIGMOID, &[&forget, &by_forget], &[]);
        at_reset.set(&BEFORE_SIGMOID, &[&reset, &by_reset], &[]);
        let at_x = self.masked(&at_product.dot(&self.weights.transposed()?)?.plus(&by_highway)?)?;
        let at_weights = match self.kind {
            Kind::OneWay => at_product.permuted(&[1, 2, 0])?.dot(&x.permuted(&[1, 0, 2])?)?,
            Kind::TwoWay => x.transposed()?.dot(&at_product)?,
        };
        let at_bias = joined(2, &[at_forget.sum(&[0, 1])?, at_reset.sum(&[0, 1])?])?;
        Ok([self.kind.format().restore(&at_x)?, at_weights, at_bias, at_initial])
    }
}

fn cell(call: Call) -> Result<Plan> {
    let [model, state, weights, bias] = call.first_inputs()?;
    let (x, sizes @ [_, examples, features]) = single_step(model)?;
    let (weights, bias) = (expect(weights, &[features, 3 * features])?, expect(bias, &[2 * features])?);
    let initial = expect(state, &[examples, features])?;
    let layer = Layer { kind: Kind::OneWay, x, sizes, weights, bias, initial, mask: None };
    Plan::computing([(); 2].map(|()| real_shaped(state, state.shape())), move || layer.run())
}

fn layer(call: Call, kind: Kind) -> Result<Plan> {
    let (layer, model) = (Layer::new(call, kind, call.inputs.get(4))?, call.inputs[0]);
    Plan::computing([(); 2].map(|()| real_shaped(model, model.shape())), move || {
        let [outputs, states] = layer.run()?;
        Ok([kind.format().restore(&outputs)?, kind.format().restore(&states)?])
    })
}

/// After the layer's four inputs come its states, the gradients at the last state and at the outputs, and the mask.
/// The weights' gradient is left for the caller to sum: over examples, or with two directions over time.
fn gradients(call: Call, kind: Kind) -> Result<Plan> {
    let [model, _, _, _, states, at_last, at_outputs] = call.first_inputs()?;
    let layer = Layer::new(call, kind, call.inputs.get(7))?;
    let [steps, examples, features] = layer.sizes;
    let (states, at_outputs) =
        (kind.format().expect(states, layer.sizes)?, kind.format().expect(at_outputs, layer.sizes)?);
    let at_last = expect(at_last, &[examples, features])?;
    let (weights, bias): (_, &[usize]) = match kind {
        Kind::OneWay => ([examples, 3 * features, features], &[1, 2 * features]),
        Kind::TwoWay => ([steps, features, 3 * features], &[2 * features]),
    };
    let specs = [model.shape(), &weights, bias, at_last.shape()].map(|shape| real_shaped(model, shape));
    Plan::computing(specs, move || layer.gradients(&states, &at_last, &at_outputs))
}
