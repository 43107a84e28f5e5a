//! Random arrays. An element depends only on the generator's state and on its position, never on
//! the device or the thread count.

pub mod bounds;

use nd4rs_core::memory::scratch;
use nd4rs_core::{DType, Generator, Layout, Order, Result, View};

/// A truncated draw is within this many deviations of its mean.
pub const TRUNCATION: f64 = 2.0;

/// An array up to this long would have few values in the tail beyond 4.8 deviations, so with an
/// ordinary seed it stays nd4j-native's.
const LONGEST_WITHOUT_TAIL: usize = 1 << 22;

/// Up to this many trials are made one by one, which vectorises. A count of more is sampled
/// directly.
const MOST_TRIALS_MADE: u64 = 64;

/// Trials with a probability each have no such shortcut, and are made for as long as their
/// positions fit.
const MOST_LISTED_TRIALS_MADE: u64 = 1 << 22;

/// The inputs that a variant names have the output's length, and pair with it in row-major order.
#[derive(Clone, Copy, Debug)]
pub enum Distribution {
    Uniform {
        from: f64,
        to: f64,
    },
    /// An input replaces the probability.
    Bernoulli {
        probability: f64,
    },
    /// An input is added to the mean.
    Normal {
        kind: NormalKind,
        mean: f64,
        deviation: f64,
    },
    /// -ln(u) / rate, or -ln(1 - u) / rate if mirrored.
    Exponential {
        rate: f64,
        is_mirrored: bool,
    },
    /// Not random at all, but ND4J counts it so. With step 0, it ends at `to`.
    Linspace {
        from: f64,
        to: f64,
        step: f64,
    },
    /// Keeps each element of an input with this probability and zeroes the rest.
    Dropout {
        keep: f64,
    },
    /// As `Dropout`, dividing what it keeps by the probability.
    InvertedDropout {
        keep: f64,
    },
    /// As `Dropout`, with `dropped` for zero, and then scaled and shifted.
    AlphaDropout {
        keep: f64,
        scale: f64,
        shift: f64,
        dropped: f64,
    },
    /// Takes the second input's element with this probability, and else the first's.
    Merge {
        probability: f64,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NormalKind {
    Plain,
    /// The exponential of a plain draw.
    Log,
    /// Within two deviations of the mean.
    Truncated,
}

/// A dropout whose arithmetic is in DOUBLE. It multiplies and then divides what it keeps.
#[derive(Clone, Copy, Debug)]
pub struct Mask {
    pub keep: f64,
    pub factor: f64,
    pub divisor: f64,
}

/// The probabilities of success, all from 0 to 1.
#[derive(Clone, Copy)]
pub enum Probabilities<'a> {
    Same(f64),
    /// One for each trial.
    ByTrial(&'a [f64]),
    /// One for each element of the output.
    ByElement(View<'a>),
}

impl<'a> Probabilities<'a> {
    /// The array among them, if there is one.
    pub fn inputs(&self) -> &[View<'a>] {
        if let Self::ByElement(view) = self { std::slice::from_ref(view) } else { &[] }
    }

    /// Whether each trial is made. If not, the count of successes is sampled.
    pub fn are_trials_made(self, generator: Generator, trials: u64) -> bool {
        let is_listed = matches!(self, Self::ByTrial(_));
        let most = if is_listed { MOST_LISTED_TRIALS_MADE } else { MOST_TRIALS_MADE };
        !generator.is_philox() && trials <= most
    }
}

/// How the default algorithm makes the pairs of normal draws of one array.
#[derive(Clone, Copy)]
pub struct Pairing {
    pub generator: Generator,
    /// How far after the unit value of its radius a pair finds that of its angle.
    pub lag: usize,
    pub has_tail: bool,
}

impl Pairing {
    pub fn new(generator: Generator, len: usize) -> Self {
        let half = len.div_ceil(2);
        let lag = if generator.links(half as u64) { Generator::FAR as usize } else { half };
        Self { generator, lag, has_tail: len > LONGEST_WITHOUT_TAIL || !generator.is_ordinary() }
    }
}

/// Halves compute in FLOAT, since unit values of 8 or 11 bits would bend every probability. Only
/// HALF's uniform and normal draws do well enough in their own type to keep nd4j-native's numbers.
pub fn working_type(distribution: Distribution, generator: Generator, dtype: DType) -> DType {
    let can_stay_half =
        matches!(distribution, Distribution::Uniform { .. } | Distribution::Normal { .. });
    if dtype == DType::F16 && can_stay_half && generator.is_ordinary() {
        dtype
    } else {
        dtype.real()
    }
}

/// The order in which positions count.
pub fn drawing_order(inputs: &[View], output: &Layout) -> Order {
    if inputs.iter().all(|input| output.is_dense_like(input)) {
        output.order()
    } else {
        Order::RowMajor
    }
}

/// The sums of the first probabilities, up to that of the value which takes what is left.
pub fn running_sums(probabilities: &[f64]) -> Result<Vec<f64>> {
    let last = probabilities
        .iter()
        .rposition(|&probability| probability > 0.0)
        .unwrap_or(probabilities.len() - 1);
    let add = |sum: &mut f64, probability: &f64| {
        *sum += probability;
        Some(*sum)
    };
    let mut sums = scratch::with_capacity(last)?;
    sums.extend(probabilities[..last].iter().scan(0.0, add));
    Ok(sums)
}
