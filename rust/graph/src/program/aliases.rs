//! What the passes are to take an op for. They know only ONNX's operators, so an op that means just
//! what one of those does goes through them under its name. If no pass has used it, it is the op
//! again afterwards.
//!
//! These hold for inputs and a result of one floating-point type.

use nd4rs_op::{Family, Identity};

use super::operators::QUICK_GELU;
use super::records::OpCall;
use crate::Attribute;
use crate::operators::{self, Operator};

pub struct Alias {
    pub operator: &'static Operator,
    /// An input that follows the op's own.
    pub number: Option<f64>,
    pub attributes: Vec<(&'static str, Attribute)>,
}

impl Alias {
    pub fn named(name: &str) -> Self {
        let operator = operators::named(name).expect("it is an operator");
        Self { operator, number: None, attributes: Vec::new() }
    }

    fn with_number(self, number: f64) -> Self {
        Self { number: Some(number), ..self }
    }

    fn with(mut self, name: &'static str, attribute: Attribute) -> Self {
        self.attributes.push((name, attribute));
        self
    }
}

/// `inputs` counts the op's.
pub fn alias_of(call: &OpCall, inputs: usize) -> Option<Alias> {
    match (call.op.identity, inputs) {
        (Identity::Legacy(Family::Scalar, _), 1) => with_scalar(call),
        (Identity::Legacy(Family::ReduceFloat, _), 1) => mean(call),
        (_, 1) => unary(call),
        (Identity::Custom(_), 2) => binary(call),
        _ => None,
    }
}

fn unary(call: &OpCall) -> Option<Alias> {
    Some(match call.op.name {
        "erf" => Alias::named("Erf"),
        "gelu" => Alias { operator: &QUICK_GELU, number: None, attributes: Vec::new() },
        "precise_gelu" => Alias::named("Gelu").with("approximate", Attribute::Text("tanh".into())),
        "relu" if call.floats == [0.0] => Alias::named("Relu"),
        "sigmoid" => Alias::named("Sigmoid"),
        "softmax" => Alias::named("Softmax")
            .with("axis", Attribute::Int(call.ints.first().copied().unwrap_or(-1))),
        "sqrt" => Alias::named("Sqrt"),
        "square" => Alias::named("Pow").with_number(2.0),
        "cube" => Alias::named("Pow").with_number(3.0),
        "swish" => Alias::named("Swish"),
        "tanh" => Alias::named("Tanh"),
        _ => return None,
    })
}

fn binary(call: &OpCall) -> Option<Alias> {
    Some(Alias::named(match call.op.name {
        "add" => "Add",
        "subtract" => "Sub",
        "multiply" => "Mul",
        "divide" | "realdiv" => "Div",
        "Pow" => "Pow",
        _ => return None,
    }))
}

fn with_scalar(call: &OpCall) -> Option<Alias> {
    let scalar = *call.floats.last().filter(|_| call.ints.is_empty())?;
    let name = match call.op.name {
        "add_scalar" => "Add",
        "sub_scalar" => "Sub",
        "mul_scalar" => "Mul",
        "div_scalar" => "Div",
        "pow_scalar" => "Pow",
        "relu_scalar" if scalar == 0.0 => return Some(Alias::named("Relu")),
        _ => return None,
    };
    Some(Alias::named(name).with_number(scalar))
}

/// The first flag keeps the axes.
fn mean(call: &OpCall) -> Option<Alias> {
    let is_of_rows = call.op.name == "reduce_mean" && call.ints == [-1];
    (is_of_rows && call.flags.first() == Some(&1))
        .then(|| Alias::named("ReduceMean").with("axes", Attribute::Ints(vec![-1])))
}

/// What `conv2d` is with these integers and this shape of weights, and the axes of those that are
/// the filters, the channels and the kernel's sides. There is none if the channels are last.
pub fn convolution(ints: &[i64], weights: &[usize]) -> Option<([usize; 4], Alias)> {
    let (&[kernel, strides, pads, dilations], &[mode, 0, format]) =
        (ints.as_chunks::<2>().0.first_chunk()?, ints.get(8..)?)
    else {
        return None;
    };
    let axes = *[[3, 2, 0, 1], [0, 1, 2, 3], [0, 3, 1, 2]].get(usize::try_from(format).ok()?)?;
    let sides: &[usize; 4] = weights.try_into().ok()?;
    let conv = Alias::named("Conv")
        .with("strides", Attribute::Ints(strides.into()))
        .with("dilations", Attribute::Ints(dilations.into()));
    // In "same" mode, ND4J centres windows that leave gaps, and ONNX does not.
    let leaves_gaps = kernel[0] < strides[0] || kernel[1] < strides[1];
    match mode {
        _ if kernel != [axes[2], axes[3]].map(|axis| sides[axis] as i64) => None,
        0 => Some((axes, conv.with("pads", Attribute::Ints([pads, pads].concat())))),
        1 if !leaves_gaps => {
            Some((axes, conv.with("auto_pad", Attribute::Text("SAME_UPPER".into()))))
        }
        _ => None,
    }
}
