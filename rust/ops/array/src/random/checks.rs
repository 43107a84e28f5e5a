//! What the parameters of distributions must be. NaN passes only where a name says so.

use nd4rs_core::{DType, Dims, Element, Result, View, ensure, invalid, with_element};
use nd4rs_cpu::random::sampled::MOST_POISSON_RATE;
use nd4rs_cpu::random::{Distribution, first_outside};
use nd4rs_op::elements_of;

/// ND4J's limit.
const MOST_AXES: usize = 32;

/// A closed range, and how an error puts it.
pub struct Allowed(f64, f64, &'static str);

pub const PROBABILITY: Allowed = Allowed(0.0, 1.0, "from 0 to 1");
pub const FINITE: Allowed = Allowed(f64::MIN, f64::MAX, "finite");
pub const NOT_NEGATIVE: Allowed = Allowed(0.0, f64::MAX, "finite and not negative");
pub const POSITIVE: Allowed = Allowed(f64::MIN_POSITIVE, f64::MAX, "finite and positive");
pub const POISSON_RATE: Allowed = Allowed(0.0, MOST_POISSON_RATE, "from 0 to 1.8e19");
pub const TRIALS: Allowed = Allowed(0.0, (1_u64 << 53) as f64, "from 0 to 2^53");

impl Allowed {
    pub fn value(&self, name: &str, value: f64) -> Result<()> {
        ensure!((self.0..=self.1).contains(&value), "{name} must be {}, but is {value:?}", self.2);
        Ok(())
    }

    pub fn elements(&self, name: &str, array: View) -> Result<()> {
        first_outside(array, self.0, self.1, false)?.map_or(Ok(()), |value| self.value(name, value))
    }

    pub fn elements_or_nan(&self, name: &str, array: View) -> Result<()> {
        first_outside(array, self.0, self.1, true)?.map_or(Ok(()), |value| self.value(name, value))
    }
}

pub fn floating(dtype: DType) -> Result<()> {
    ensure!(dtype.is_float(), "the output must have a floating-point type, not {dtype}");
    Ok(())
}

pub fn distribution(distribution: Distribution, dtype: DType) -> Result<()> {
    let stored = |value: f64| with_element!(dtype, T => value.convert::<T>().convert::<f64>());
    match distribution {
        Distribution::Uniform { from, to } => {
            let fits = [from, to, to - from].into_iter().all(|value| stored(value).is_finite());
            ensure!(fits, "the bounds {from:?} and {to:?}, and their difference, must be finite in {dtype}");
            Ok(())
        }
        Distribution::Normal { mean, deviation, .. } => {
            FINITE.value("the mean", mean).and(FINITE.value("the standard deviation", deviation))
        }
        Distribution::Exponential { rate, .. } => POSITIVE.value("the rate", rate),
        Distribution::Linspace { .. } => Ok(()),
        Distribution::Bernoulli { probability }
        | Distribution::Merge { probability }
        | Distribution::Dropout { keep: probability }
        | Distribution::InvertedDropout { keep: probability }
        | Distribution::AlphaDropout { keep: probability, .. } => PROBABILITY.value("the probability", probability),
    }
}

/// The shape that an input lists, followed by `inner`.
pub fn listed_shape(sides: View, inner: &[usize]) -> Result<Dims> {
    ensure!(sides.len() + inner.len() <= MOST_AXES, "a shape has {MOST_AXES} sides at most");
    NOT_NEGATIVE.elements("a side", sides)?;
    let side = |side: i64| usize::try_from(side).map_err(|_| invalid!("a side of the shape is too long"));
    elements_of(sides)?.into_iter().map(side).chain(inner.iter().copied().map(Ok)).collect()
}
