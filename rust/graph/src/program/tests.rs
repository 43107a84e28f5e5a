//! That the passes fuse what they should. Java's tests compare the results with SameDiff's session.

use std::f64::consts::SQRT_2;

use nd4rs_core::DType;

use super::Program;
use super::records::{INPUT, OP, OUTPUT, WEIGHTS};

/// Writes the records of a graph of one type.
struct Writer {
    words: Vec<i64>,
    values: i64,
    dtype: DType,
}

impl Writer {
    fn new(dtype: DType) -> Self {
        Self { words: Vec::new(), values: 0, dtype }
    }

    fn define(&mut self, head: [i64; 2], lists: &[&[i64]]) -> i64 {
        self.words.extend(head);
        for list in lists {
            self.words.push(list.len() as i64);
            self.words.extend(*list);
        }
        self.values += 1;
        self.values - 1
    }

    fn input(&mut self) -> i64 {
        self.define([INPUT as i64, self.dtype.code()], &[])
    }

    fn weights(&mut self, shape: &[i64]) -> i64 {
        self.define([WEIGHTS as i64, self.dtype.code()], &[shape])
    }

    fn call(&mut self, name: &str, inputs: &[i64], [ints, floats, flags]: [&[i64]; 3]) -> i64 {
        let id = nd4rs_ops::all().iter().position(|op| op.name == name).unwrap();
        self.define(
            [OP as i64, id as i64],
            &[inputs, ints, floats, flags, &[], &[self.dtype.code()]],
        )
    }

    fn op(&mut self, name: &str, inputs: &[i64]) -> i64 {
        self.call(name, inputs, [&[]; 3])
    }

    fn with_scalar(&mut self, name: &str, x: i64, scalar: f64) -> i64 {
        self.call(name, &[x], [&[], &[scalar.to_bits().cast_signed()], &[]])
    }

    fn records(&self, outputs: &[i64]) -> Vec<i64> {
        let outputs = outputs.iter().flat_map(|&output| [OUTPUT as i64, output]);
        self.words.iter().copied().chain(outputs).collect()
    }

    fn operators(&self, outputs: &[i64]) -> String {
        let program = Program::new(&self.records(outputs)).unwrap();
        program.model.operators().collect::<Vec<_>>().join(" ")
    }
}

fn perceptron(dtype: DType, root: f64) -> (Writer, i64) {
    let mut graph = Writer::new(dtype);
    let (x, weights, bias) = (graph.input(), graph.weights(&[8, 4]), graph.weights(&[8]));
    let turned = graph.op("transpose", &[weights]);
    let product = graph.op("matmul", &[x, turned]);
    let sum = graph.op("biasadd", &[product, bias]);
    let shrunk = graph.with_scalar("div_scalar", sum, root);
    let curve = graph.op("erf", &[shrunk]);
    let gate = graph.with_scalar("add_scalar", curve, 1.0);
    let half = graph.with_scalar("mul_scalar", sum, 0.5);
    let y = graph.op("multiply", &[half, gate]);
    (graph, y)
}

#[test]
fn a_layer_on_weights_is_one_product() {
    let operators = |dtype, root| {
        let (graph, y) = perceptron(dtype, root);
        graph.operators(&[y])
    };
    let rounded = f64::from(SQRT_2 as f32);
    assert_eq!(operators(DType::F32, rounded), "Panels Dense");
    assert_eq!(operators(DType::F64, SQRT_2), "Panels Dense");
    let gelu = "div_scalar erf add_scalar mul_scalar multiply";
    assert_eq!(operators(DType::F64, rounded), format!("Panels Dense {gelu}"));
    assert_eq!(operators(DType::F16, rounded), format!("transpose matmul biasadd {gelu}"));
}

#[test]
fn attention_is_one_node_unless_its_weights_are_read_again() {
    let mut graph = Writer::new(DType::F32);
    let [queries, keys, values, mask] = [(); 4].map(|()| graph.input());
    let product = graph.call("matmul", &[queries, keys], [&[0, 1, 0], &[], &[]]);
    let scaled = graph.with_scalar("mul_scalar", product, 0.125);
    let scores = graph.op("add", &[scaled, mask]);
    let shares = graph.op("softmax", &[scores]);
    let y = graph.op("matmul", &[shares, values]);
    assert_eq!(graph.operators(&[y]), "Turned ScaledAttention");
    for shown in [scores, shares] {
        assert_eq!(graph.operators(&[y, shown]), "Turned matmul mul_scalar add softmax matmul");
    }
}

#[test]
fn a_convolution_takes_its_residual_and_its_activation() {
    let operators = |ints: &[i64]| {
        let mut graph = Writer::new(DType::F32);
        let (x, weights, bias) = (graph.input(), graph.weights(&[3, 3, 4, 4]), graph.weights(&[4]));
        let features = graph.call("conv2d", &[x, weights, bias], [ints, &[], &[]]);
        let sum = graph.op("add", &[x, features]);
        let y = graph.with_scalar("relu_scalar", sum, 0.0);
        graph.operators(&[y])
    };
    assert_eq!(operators(&[3, 3, 1, 1, 1, 1, 1, 1, 0, 0, 0]), "Transpose Conv");
    assert_eq!(operators(&[3, 3, 1, 1, 1, 1, 1, 1, 0, 1, 0]), "conv2d add relu_scalar");
}

#[test]
fn layer_norm_is_recognised() {
    let mut graph = Writer::new(DType::F32);
    let (x, gain, shift) = (graph.input(), graph.weights(&[4]), graph.weights(&[4]));
    let mean = graph.call("reduce_mean", &[x], [&[-1], &[], &[1]]);
    let gap = graph.op("subtract", &[x, mean]);
    let squares = graph.op("square", &[gap]);
    let variance = graph.call("reduce_mean", &[squares], [&[-1], &[], &[1]]);
    let padded = graph.with_scalar("add_scalar", variance, 1e-5);
    let deviation = graph.op("sqrt", &[padded]);
    let standard = graph.op("divide", &[gap, deviation]);
    let scaled = graph.op("multiply", &[standard, gain]);
    let y = graph.op("add", &[scaled, shift]);
    assert_eq!(graph.operators(&[y]), "LayerNormalization");
}

#[test]
fn spoiled_records_never_panic() {
    let (graph, y) = perceptron(DType::F32, SQRT_2);
    let sound = graph.records(&[y]);
    assert!(Program::new(&sound[..sound.len() - 1]).is_err());
    let spoiled = |place: usize, word| {
        let mut words = sound.clone();
        words[place] = word;
        Program::new(&words)
    };
    assert!(spoiled(sound.len() - 1, y + 1).is_err());
    for place in 0..sound.len() {
        for word in [-1, 0, 1, 2, 1 << 40] {
            drop(spoiled(place, word));
        }
    }
}
