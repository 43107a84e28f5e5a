//! Picks the elements that meet a condition, in row-major order.

use nd4rs_core::memory::scratch;
use nd4rs_core::{Bool, DType, Layout, Order, Output, Result, View, ensure, invalid};
use nd4rs_dispatch::Context;
use nd4rs_op::{Call, Plan, Reshaped, Spec};
use nd4rs_spec::formulas::selection::COMPARES;
use nd4rs_spec::{Params, shared_type};

use super::gather::gather_elements;
use super::mask::Mask;

/// ND4J's tolerance for equality in a condition.
const EPSILON: f64 = 1e-5;

/// How an element is compared, and which outcomes choose it.
#[derive(Clone, Copy, Default)]
struct Condition {
    by_magnitude: bool,
    /// In place of the other operand.
    with_infinity: bool,
    tolerance: f64,
    below: bool,
    equal: bool,
    above: bool,
    unordered: bool,
}

impl Condition {
    /// `mode` is a `Conditions.ConditionMode`.
    fn of_mode(mode: i64) -> Result<Self> {
        let value = Self::default();
        let magnitude = Self { by_magnitude: true, ..value };
        let finiteness = Self { with_infinity: true, ..magnitude };
        Ok(match mode {
            0 => Self { equal: true, tolerance: EPSILON, ..value },
            1 => Self { below: true, above: true, tolerance: EPSILON, ..value },
            2 => Self { below: true, ..value },
            3 => Self { above: true, ..value },
            4 => Self { below: true, equal: true, ..value },
            5 => Self { equal: true, above: true, ..value },
            6 => Self { below: true, ..magnitude },
            7 => Self { above: true, ..magnitude },
            8 => Self { equal: true, ..finiteness },
            9 => Self { unordered: true, with_infinity: true, ..value },
            10 => Self { equal: true, ..value },
            11 => Self { below: true, above: true, unordered: true, ..value },
            12 => Self { equal: true, above: true, ..magnitude },
            13 => Self { below: true, equal: true, ..magnitude },
            14 => Self { below: true, ..finiteness },
            15 => Self { equal: true, unordered: true, ..finiteness },
            _ => return Err(invalid!("{mode} is not the mode of a simple condition")),
        })
    }

    /// Those of [`COMPARES`].
    fn params(self) -> Params {
        let Self { by_magnitude, tolerance, below, equal, above, unordered, .. } = self;
        [by_magnitude.into(), tolerance, below.into(), equal.into(), above.into(), unordered.into()]
    }

    /// `other` has one element, or as many as `x`.
    fn mask(self, cx: &Context, x: View, other: View) -> Result<Mask> {
        let other = if self.with_infinity { View::scalar(&f64::INFINITY) } else { other };
        // A FLOAT 0.1 must equal the 0.1 that the caller wrote.
        let shared = if x.dtype().is_float() { x.dtype().real() } else { shared_type(&[x, other]) };
        let other = Reshaped::new(cx, other, if other.len() == 1 { &[] } else { x.shape() })?;
        let mut marks = scratch::zeros::<Bool>(x.len())?;
        let layout = Layout::dense(x.shape(), Order::RowMajor)?;
        let output = Output::of_slice(&mut marks, &layout);
        cx.map_as(shared, &COMPARES, &[x, other.view()], &[output], &self.params())?;
        Ok(Mask::new(marks))
    }
}

/// The elements that meet a condition, and their number. The last integer argument is its mode, and
/// what they are compared with is the other input, or else the float.
pub fn choose(call: Call) -> Result<Plan> {
    let (x, other) = match (call.inputs, call.arguments.floats) {
        (&[first, second, ..], _) if first.len() == 1 && second.len() != 1 => (second, first),
        (&[first, second, ..], _) => (first, second),
        (&[first], [value, ..]) => (first, View::scalar(value)),
        _ => return Err(invalid!("an array and what to compare it with are needed")),
    };
    let &mode = call.ints.last().ok_or_else(|| invalid!("the condition is missing"))?;
    let condition = Condition::of_mode(mode)?;
    ensure!(other.len() == 1 || other.len() == x.len(), "{other:?} does not pair with {x:?}");
    let mask = condition.mask(call.cx, x, other)?;
    let count = mask.count();
    let chosen = Plan::one(Spec::new(x.dtype(), &[count]), move |cx, output| {
        gather_elements(cx, x, mask.places()?, output)
    })?;
    chosen.and(Plan::listing(Spec::new(DType::I64, &[]), vec![count as i64])?)
}
