//! The recurrence against its definition, on sizes that reach every way of cutting it.

use fastrand::Rng;
use nd4rs_core::{DType, Layout, Order, Output, Subview, Tensor, View};
use nd4rs_cpu::recurrence::{backward, forward};
use nd4rs_host::Host;
use nd4rs_spec::formulas::activation::*;
use nd4rs_spec::recurrence::{Activation, Cell, Gradients, Lstm, Masking, Recurrence, Trace};

/// Steps, examples and units.
const SIZES: [[usize; 3]; 9] = [
    [1, 1, 1],
    [2, 3, 5],
    [4, 2, 19],
    [5, 7, 33],
    [3, 30, 200],
    [6, 1, 290],
    [4, 2, 130],
    [4, 13, 150],
    [4, 103, 50],
];

const PLACES: [usize; 4] = [3, 1, 0, 2];
const CLIP: f64 = 0.9;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Gru,
    Lstm,
    /// With peepholes, a clip, skipped steps and softsign for tanh.
    FullLstm,
}

/// Row-major values. `inputs` are the input's product, and the first hidden and cell states.
#[derive(Clone)]
struct Case {
    kind: Kind,
    sizes: [usize; 3],
    inputs: [Vec<f64>; 3],
    weights: Vec<f64>,
    bias: Vec<f64>,
    peepholes: Vec<f64>,
    mask: Vec<f64>,
    d_outputs: Vec<f64>,
    weight_order: Order,
}

fn noise(random: &mut Rng, len: usize, size: f64) -> Vec<f64> {
    (0..len).map(|_| (2.0 * random.f64() - 1.0) * size).collect()
}

fn dot(x: &[f64], y: &[f64]) -> f64 {
    x.iter().zip(y).map(|(x, y)| x * y).sum()
}

fn tensor(values: &[f64], dtype: DType, shape: &[usize], order: Order) -> Tensor {
    let layout = Layout::dense(shape, Order::RowMajor).unwrap();
    Host::default().duplicate(View::of_slice(values, &layout), dtype, order).unwrap()
}

fn values(tensor: &Tensor) -> Vec<f64> {
    let mut values = vec![0.0; tensor.view().len()];
    Host::default().copy(tensor.view(), Output::of_slice(&mut values, tensor.view().layout()));
    values
}

impl Case {
    fn new(random: &mut Rng, kind: Kind, sizes: [usize; 3]) -> Self {
        let [steps, examples, units] = sizes;
        let columns = units * if kind == Kind::Gru { 3 } else { 4 };
        let is_taken = |random: &mut Rng| kind != Kind::FullLstm || random.u8(..4) > 0;
        Self {
            kind,
            sizes,
            inputs: [steps * columns, units, units].map(|len| noise(random, examples * len, 1.0)),
            weights: noise(random, units * columns, 1.0 / (units as f64).sqrt()),
            bias: noise(random, columns, 1.0),
            peepholes: noise(random, 3 * units, f64::from(kind == Kind::FullLstm)),
            mask: (0..steps * examples).map(|_| f64::from(is_taken(random))).collect(),
            d_outputs: noise(random, steps * examples * units, 1.0),
            weight_order: [Order::RowMajor, Order::ColumnMajor][random.usize(..2)],
        }
    }

    /// The two states of a unit after a step, from the input's and the state's share of each gate.
    fn plain_cell(&self, unit: usize, shares: &[[f64; 2]], [hidden, memory]: [f64; 2]) -> [f64; 2] {
        let sigmoid = |x: f64| 1.0 / (1.0 + (-x).exp());
        let logit = |place: usize| shares[place][0] + shares[place][1];
        if self.kind == Kind::Gru {
            let (reset, update) = (sigmoid(logit(0)), sigmoid(logit(1)));
            let candidate = (shares[2][0] + reset * shares[2][1]).tanh();
            return [update * hidden + (1.0 - update) * candidate, memory];
        }
        let is_full = self.kind == Kind::FullLstm;
        let squash = |x: f64| if is_full { x / (1.0 + x.abs()) } else { x.tanh() };
        let peephole = |which: usize| self.peepholes[which * self.sizes[2] + unit];
        let [input, forget, candidate, output] = PLACES.map(logit);
        let memory = sigmoid(forget + peephole(1) * memory) * memory
            + sigmoid(input + peephole(0) * memory) * squash(candidate);
        let memory = if is_full { memory.clamp(-CLIP, CLIP) } else { memory };
        [sigmoid(output + peephole(2) * memory) * squash(memory), memory]
    }

    /// All the hidden states.
    fn plain(&self) -> Vec<f64> {
        let ([_, examples, units], columns) = (self.sizes, self.bias.len());
        let [gates, mut hidden, mut memory] = self.inputs.clone();
        for (row, &mask) in self.mask.iter().enumerate() {
            let before = hidden[row * units..][..units].to_vec();
            let mut products = vec![0.0; columns];
            for (factor, weights) in before.iter().zip(self.weights.chunks(columns)) {
                products.iter_mut().zip(weights).for_each(|(sum, weight)| *sum += factor * weight);
            }
            for (unit, memory) in memory[row % examples * units..][..units].iter_mut().enumerate() {
                let share = |at: usize| [gates[row * columns + at] + self.bias[at], products[at]];
                let shares: Vec<_> = (unit..columns).step_by(units).map(share).collect();
                let old = [before[unit], *memory];
                let new = if mask == 0.0 { old } else { self.plain_cell(unit, &shares, old) };
                hidden.push(new[0]);
                *memory = new[1];
            }
        }
        hidden
    }

    /// That which has `d_outputs` for its gradient at the outputs of the steps that are taken.
    fn loss(&self) -> f64 {
        let [_, examples, units] = self.sizes;
        let hidden = self.plain();
        let rows = hidden[examples * units..].chunks(units).zip(self.d_outputs.chunks(units));
        rows.zip(&self.mask).map(|((output, d_output), mask)| mask * dot(output, d_output)).sum()
    }

    fn cell(&self) -> Cell {
        let of = |function, gradient| Activation { function, gradient, params: [0.0; _] };
        let (squash, clip) = match self.kind {
            Kind::Gru => return Cell::Gru,
            Kind::Lstm => (of(&TANH, &TANH_GRADIENT), f64::INFINITY),
            Kind::FullLstm => (of(&SOFTSIGN, &SOFTSIGN_GRADIENT), CLIP),
        };
        let gate = of(&SIGMOID, &SIGMOID_GRADIENT);
        Cell::Lstm(Lstm { gate, candidate: squash, output: squash, clip, places: PLACES })
    }

    /// All the hidden states, and the kernel's gradient of each of the inputs.
    fn run(&self, threads: usize, dtype: DType) -> [Vec<f64>; 4] {
        let ([steps, examples, units], columns) = (self.sizes, self.bias.len());
        let dense = |values: &[f64], shape: &[usize]| tensor(values, dtype, shape, Order::RowMajor);
        let weights = tensor(&self.weights, dtype, &[units, columns], self.weight_order);
        let (bias, mask) = (dense(&self.bias, &[columns]), dense(&self.mask, &[steps, examples]));
        let peepholes = dense(&self.peepholes, &[3, units]);
        let peepholes = [0, 1, 2].map(|which| Subview::new(peepholes.view()).at(0, which).unwrap());
        let is_full = self.kind == Kind::FullLstm;
        let spec = Recurrence {
            cell: self.cell(),
            weights: weights.view(),
            bias: Some(bias.view()),
            peepholes: is_full.then(|| peepholes.each_ref().map(Subview::view)),
            mask: is_full.then(|| (Masking::Skips, mask.view())),
        };
        let [gates, products] =
            [(); 2].map(|()| dense(&self.inputs[0], &[steps, examples, columns]));
        let [hidden, memory] = [1, 2]
            .map(|at| dense(&self.inputs[at].repeat(steps + 1), &[steps + 1, examples, units]));
        let host = Host::with_threads(threads);
        let trace =
            Trace { gates: gates.output(), hidden: hidden.output(), memory: memory.output() };
        forward(&host, &spec, trace).unwrap();

        let d_outputs = dense(&self.d_outputs, &self.sizes);
        let zeros = vec![0.0; examples * units];
        let [d_hidden, d_memory] = [(); 2].map(|()| dense(&zeros, &[examples, units]));
        let products = if self.kind == Kind::Gru { &products } else { &gates };
        let gradients = Gradients {
            outputs: d_outputs.view(),
            hidden: d_hidden.output(),
            memory: d_memory.output(),
            products: products.output(),
        };
        let trace = Trace { gates: gates.output(), hidden: hidden.view(), memory: memory.view() };
        backward(&host, &spec, trace, gradients).unwrap();

        let (mut d_first, d_products) = (values(&d_hidden), values(products));
        for (place, total) in d_first.iter_mut().enumerate() {
            let weights = &self.weights[place % units * columns..][..columns];
            *total += dot(&d_products[place / units * columns..][..columns], weights);
        }
        [values(&hidden), values(&gates), d_first, values(&d_memory)]
    }
}

fn for_each_case(check: impl Fn(&Case, &mut Rng)) {
    let mut random = Rng::with_seed(18);
    for &sizes in &SIZES[..if cfg!(miri) { 3 } else { SIZES.len() }] {
        for kind in [Kind::Gru, Kind::Lstm, Kind::FullLstm] {
            check(&Case::new(&mut random, kind, sizes), &mut random);
        }
    }
}

fn greatest_gap(x: &[f64], y: &[f64]) -> f64 {
    assert_eq!(x.len(), y.len());
    x.iter().zip(y).map(|(x, y)| (x - y).abs()).max_by(f64::total_cmp).unwrap()
}

#[test]
fn states_and_gradients_follow_the_definition() {
    const NUDGE: f64 = 1e-8;
    for_each_case(|case, random| {
        let name = format!("{:?} {:?}", case.kind, case.sizes);
        let [hidden, gradients @ ..] = case.run(3, DType::F64);
        assert!(greatest_gap(&hidden, &case.plain()) < 1e-13, "{name}");
        let (mut ahead, mut slope) = (case.clone(), 0.0);
        for (input, gradient) in ahead.inputs.iter_mut().zip(&gradients) {
            let direction = noise(random, input.len(), 1.0);
            input.iter_mut().zip(&direction).for_each(|(value, way)| *value += NUDGE * way);
            slope += dot(gradient, &direction);
        }
        let measured = (ahead.loss() - case.loss()) / NUDGE;
        assert!((slope - measured).abs() < 1e-4, "{name}: {slope} for {measured}");
    });
}

#[test]
fn floats_are_near_doubles_and_the_same_on_any_number_of_threads() {
    for_each_case(|case, _| {
        let name = format!("{:?} {:?}", case.kind, case.sizes);
        let alone = case.run(1, DType::F32);
        assert!([2, 5].iter().all(|&threads| case.run(threads, DType::F32) == alone), "{name}");
        for (float, double) in alone.iter().zip(case.run(1, DType::F64)) {
            assert!(greatest_gap(float, &double) < 1e-5, "{name}");
        }
    });
}
