//! The forward and backward passes.

use nd4rs_core::memory::scratch;
use nd4rs_core::{Result, View, ensure};
use nd4rs_op::Call;
use nd4rs_op::arguments::ensure_fits;
use nd4rs_op::array::Array;
use nd4rs_spec::formulas::activation::TANH;
use nd4rs_spec::formulas::gate::{
    LERP, LERP_GRADIENTS, SIGMOID_BACKWARD, SIGMOID_OF_SUM, TANH_BACKWARD,
};
use nd4rs_spec::formulas::loss::CROSS_ENTROPY_TERM as WEIGHTED;

use crate::arrays::concat;
use crate::format::{Format, expect, sequence_sizes, single_step};
use crate::schedule::{Direction, Schedule};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// The weights are [3·feature, feature], with all of z, then of f, then of r.
    Unidirectional,
    /// The second half of the features run backward. The weights are [feature, 3·feature], with z,
    /// f and r side by side for each feature. The mask applies to tanh c as well as to x.
    Bidirectional,
}

impl Kind {
    pub fn format(self) -> Format {
        match self {
            Self::Unidirectional => Format::TIME_LAST,
            Self::Bidirectional => Format::TIME_FIRST,
        }
    }

    fn directions(self) -> &'static [Direction] {
        match self {
            Self::Unidirectional => &[Direction::Forward],
            Self::Bidirectional => &[Direction::Forward, Direction::Backward],
        }
    }
}

/// One direction's steps, and the features that it has.
struct Sweep {
    times: Vec<usize>,
    first_feature: usize,
    width: usize,
}

impl Sweep {
    /// This direction's part of [example, feature].
    fn part<'a>(&self, all: &Array<'a>) -> Result<Array<'a>> {
        all.range(1, self.first_feature, self.width)
    }

    fn part_at<'a>(&self, sequence: &Array<'a>, time: usize) -> Result<Array<'a>> {
        self.part(&sequence.at(time)?)
    }
}

pub struct Layer<'a> {
    kind: Kind,
    x: Array<'a>,
    /// [feature, 3·feature].
    weights: Array<'a>,
    bias: Array<'a>,
    initial: Array<'a>,
    mask: Option<Array<'a>>,
}

impl<'a> Layer<'a> {
    pub fn new(call: Call<'a>, kind: Kind, mask: Option<&View<'a>>) -> Result<Self> {
        let cx = call.cx;
        let [x, weights, bias, initial] = call.first_inputs()?;
        let x = kind.format().read(cx, x)?;
        let [_, examples, features] = sequence_sizes(&x);
        ensure!(
            kind == Kind::Unidirectional || features % 2 == 0,
            "two directions cannot share {features} features"
        );
        ensure_fits(bias, &[2 * features])?;
        let weights = match kind {
            Kind::Unidirectional => expect(cx, weights, &[3 * features, features])?.transposed()?,
            Kind::Bidirectional => expect(cx, weights, &[features, 3 * features])?,
        };
        let initial = expect(cx, initial, &[examples, features])?;
        let mask = mask.map(|&mask| expect(cx, mask, &[examples, features])).transpose()?;
        Ok(Self { kind, x, weights, bias: Array::of(cx, bias), initial, mask })
    }

    /// From the inputs of `sruCell`.
    pub fn one_step(call: Call<'a>) -> Result<Self> {
        let cx = call.cx;
        let [x, state, weights, bias] = call.first_inputs()?;
        let x = single_step(cx, x)?;
        let [_, examples, features] = sequence_sizes(&x);
        Ok(Self {
            kind: Kind::Unidirectional,
            x,
            weights: expect(cx, weights, &[features, 3 * features])?,
            bias: expect(cx, bias, &[2 * features])?,
            initial: expect(cx, state, &[examples, features])?,
            mask: None,
        })
    }

    /// Steps, examples and features.
    pub fn sizes(&self) -> [usize; 3] {
        sequence_sizes(&self.x)
    }

    fn features(&self) -> usize {
        self.x.shape()[2]
    }

    fn masked(&self, values: &Array<'a>) -> Result<Array<'a>> {
        match &self.mask {
            Some(mask) => Array::map(&WEIGHTED, &[values, mask], &[]),
            None => Ok(values.clone()),
        }
    }

    fn masked_if_bidirectional(&self, values: &Array<'a>) -> Result<Array<'a>> {
        if self.kind == Kind::Bidirectional { self.masked(values) } else { Ok(values.clone()) }
    }

    /// The z, f and r of an array that lies as the product of x and the weights does.
    fn split_gates(&self, all: &Array<'a>) -> Result<[Array<'a>; 3]> {
        let every_third = |first| all.subview(|all| all.stepped(2, first, self.features(), 3));
        match self.kind {
            Kind::Unidirectional => all.parts(),
            Kind::Bidirectional => Ok([every_third(0)?, every_third(1)?, every_third(2)?]),
        }
    }

    fn gates(&self, x: &Array<'a>) -> Result<[Array<'a>; 3]> {
        let [candidate, forget, reset] = self.split_gates(&x.dot(&self.weights)?)?;
        let [forget_bias, reset_bias] = self.bias.reshaped(&[2 * self.features()])?.parts()?;
        let gate = |logits, bias| Array::map(&SIGMOID_OF_SUM, &[logits, bias], &[]);
        Ok([candidate, gate(&forget, &forget_bias)?, gate(&reset, &reset_bias)?])
    }

    fn sweeps(&self) -> Result<Vec<Sweep>> {
        let directions = self.kind.directions();
        let width = self.features() / directions.len();
        let sweep = |(index, &direction)| {
            let times = scratch::collect(Schedule::full(&self.x, direction).times())?;
            Ok(Sweep { times, first_feature: index * width, width })
        };
        directions.iter().enumerate().map(sweep).collect()
    }

    /// Every step's output and state.
    pub fn run(&self) -> Result<[Array<'a>; 2]> {
        let x = self.masked(&self.x)?;
        let [candidate, forget, reset] = self.gates(&x)?;
        let states = Array::new(x.cx(), forget.dtype(), x.shape())?;
        for sweep in self.sweeps()? {
            let mut state = sweep.part(&self.initial)?;
            for &time in &sweep.times {
                let next = sweep.part_at(&states, time)?;
                let forget = sweep.part_at(&forget, time)?;
                let candidate = sweep.part_at(&candidate, time)?;
                next.set(&LERP, &[&forget, &state, &candidate], &[])?;
                state = next;
            }
        }
        let activated = self.masked_if_bidirectional(&Array::map(&TANH, &[&states], &[])?)?;
        Ok([Array::map(&LERP, &[&reset, &activated, &x], &[])?, states])
    }

    pub fn gradients(
        &self,
        states: &Array<'a>,
        d_last: &Array<'a>,
        d_outputs: &Array<'a>,
    ) -> Result<[Array<'a>; 4]> {
        let cx = self.x.cx();
        let [steps, examples, features] = self.sizes();
        let x = self.masked(&self.x)?;
        let [candidate, forget, reset] = self.gates(&x)?;
        let activated = Array::map(&TANH, &[states], &[])?;
        let blended = [&reset, &self.masked_if_bidirectional(&activated)?, &x, d_outputs];
        let [d_reset, d_activated, d_highway] = Array::map_many(&LERP_GRADIENTS, &blended, &[])?;
        let d_activated = self.masked_if_bidirectional(&d_activated)?;
        let d_states = Array::map(&TANH_BACKWARD, &[&activated, &d_activated], &[])?;

        let earlier_states = Array::new(cx, activated.dtype(), x.shape())?;
        let d_initial = d_last.converted(d_states.dtype())?;
        for sweep in self.sweeps()? {
            let d_carried = sweep.part(&d_initial)?;
            for (count, &time) in sweep.times.iter().enumerate().rev() {
                let earlier = match count {
                    0 => sweep.part(&self.initial)?,
                    _ => sweep.part_at(states, sweep.times[count - 1])?,
                };
                sweep.part_at(&earlier_states, time)?.assign(&earlier)?;
                let d_state = sweep.part_at(&d_states, time)?;
                d_state.increase(&d_carried)?;
                d_carried.assign(&d_state.times(&sweep.part_at(&forget, time)?)?)?;
            }
        }
        let blended = [&forget, &earlier_states, &candidate, &d_states];
        let [d_forget, _, d_candidate] = Array::map_many(&LERP_GRADIENTS, &blended, &[])?;

        let d_product = Array::new(cx, d_states.dtype(), &[steps, examples, 3 * features])?;
        let [d_candidate_logit, d_forget_logit, d_reset_logit] = self.split_gates(&d_product)?;
        d_candidate_logit.assign(&d_candidate)?;
        d_forget_logit.set(&SIGMOID_BACKWARD, &[&forget, &d_forget], &[])?;
        d_reset_logit.set(&SIGMOID_BACKWARD, &[&reset, &d_reset], &[])?;
        let d_x = self.masked(&d_product.dot(&self.weights.transposed()?)?.plus(&d_highway)?)?;
        let d_weights = match self.kind {
            Kind::Unidirectional => {
                d_product.permuted(&[1, 2, 0])?.dot(&x.permuted(&[1, 0, 2])?)?
            }
            Kind::Bidirectional => x.transposed()?.dot(&d_product)?,
        };
        let d_bias = concat(2, &[d_forget_logit.sum(&[0, 1])?, d_reset_logit.sum(&[0, 1])?])?;
        Ok([self.kind.format().restore(&d_x)?, d_weights, d_bias, d_initial])
    }
}
