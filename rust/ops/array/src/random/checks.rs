//! What the parameters of distributions must be. NaN passes only where a name says so.

use nd4rs_core::{DType, Dims, Element, Result, View, ensure, invalid, with_element};
use nd4rs_dispatch::{Context, MOST_POISSON_RATE, elements_of};
use nd4rs_spec::random::Distribution;

/// ND4J's limit.
const MOST_AXES: usize = 32;

/// A closed range.
pub struct Allowed {
    least: f64,
    most: f64,
    /// How an error puts it.
    description: &'static str,
}

pub const PROBABILITY: Allowed = Allowed { least: 0.0, most: 1.0, description: "from 0 to 1" };
pub const FINITE: Allowed = Allowed { least: f64::MIN, most: f64::MAX, description: "finite" };
pub const NOT_NEGATIVE: Allowed =
    Allowed { least: 0.0, most: f64::MAX, description: "finite and not negative" };
pub const POSITIVE: Allowed =
    Allowed { least: f64::MIN_POSITIVE, most: f64::MAX, description: "finite and positive" };
pub const POISSON_RATE: Allowed =
    Allowed { least: 0.0, most: MOST_POISSON_RATE, description: "from 0 to 1.8e19" };
pub const TRIALS: Allowed =
    Allowed { least: 0.0, most: (1_u64 << 53) as f64, description: "from 0 to 2^53" };

impl Allowed {
    pub fn value(&self, name: &str, value: f64) -> Result<()> {
        let is_inside = (self.least..=self.most).contains(&value);
        ensure!(is_inside, "{name} must be {}, but is {value:?}", self.description);
        Ok(())
    }

    pub fn elements(&self, cx: &Context, name: &str, array: View) -> Result<()> {
        let outlier = cx.first_outside(array, self.least, self.most, false)?;
        outlier.map_or(Ok(()), |value| self.value(name, value))
    }

    pub fn elements_or_nan(&self, cx: &Context, name: &str, array: View) -> Result<()> {
        let outlier = cx.first_outside(array, self.least, self.most, true)?;
        outlier.map_or(Ok(()), |value| self.value(name, value))
    }
}

pub fn only_element<T: Element>(array: View, name: &str) -> Result<T> {
    ensure!(array.len() == 1, "{name} must be one number");
    Ok(elements_of(array)?[0])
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
            ensure!(
                fits,
                "the bounds {from:?} and {to:?}, and their difference, must be finite in {dtype}"
            );
            Ok(())
        }
        Distribution::Normal { mean, deviation, .. } => {
            FINITE.value("the mean", mean)?;
            FINITE.value("the standard deviation", deviation)
        }
        Distribution::Exponential { rate, .. } => POSITIVE.value("the rate", rate),
        Distribution::Linspace { .. } => Ok(()),
        Distribution::Bernoulli { probability }
        | Distribution::Merge { probability }
        | Distribution::Dropout { keep: probability }
        | Distribution::InvertedDropout { keep: probability }
        | Distribution::AlphaDropout { keep: probability, .. } => {
            PROBABILITY.value("the probability", probability)
        }
    }
}

/// The shape that an input lists, followed by `inner`.
pub fn listed_shape(cx: &Context, sides: View, inner: &[usize]) -> Result<Dims> {
    ensure!(sides.len() + inner.len() <= MOST_AXES, "a shape has {MOST_AXES} sides at most");
    NOT_NEGATIVE.elements(cx, "a side", sides)?;
    let side =
        |side: i64| usize::try_from(side).map_err(|_| invalid!("a side of the shape is too long"));
    elements_of(sides)?.into_iter().map(side).chain(inner.iter().copied().map(Ok)).collect()
}
