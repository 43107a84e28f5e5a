//! Connectionist temporal classification, after Graves and others (2006).
//!
//! A path gives each frame a class. It spells a label sequence once runs of one class are merged
//! and blanks are dropped. All probabilities are logarithms, in DOUBLE.

mod alignment;
mod beam;
#[cfg(test)]
mod tests;

use std::sync::OnceLock;

use nd4rs_core::Result;
use nd4rs_core::memory::scratch;
use nd4rs_host::Host;

pub use alignment::{gradient, loss};
pub use beam::{Hypothesis, beam_search};

const LOG_ZERO: f64 = f64::NEG_INFINITY;

/// The work of one probability, in streamed elements.
const WORK: usize = 64;

/// One example.
#[derive(Clone, Copy)]
pub struct Frames<'a> {
    /// A row of `classes` for each frame.
    pub log_probs: &'a [f64],
    pub classes: usize,
    pub blank: usize,
}

impl<'a> Frames<'a> {
    fn rows(self) -> std::slice::ChunksExact<'a, f64> {
        self.log_probs.chunks_exact(self.classes)
    }
}

/// The results of `job` on each example and its number, shared among the threads.
pub fn for_each_example<R: Send + Sync>(
    host: &Host,
    examples: &[Frames],
    job: impl Fn(usize, Frames) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let results: Vec<OnceLock<Result<R>>> =
        scratch::collect(examples.iter().map(|_| OnceLock::new()))?;
    let work = examples.iter().map(|frames| WORK * frames.log_probs.len()).sum();
    host.for_each_range(examples.len(), work, &|range| {
        range.for_each(|number| _ = results[number].set(job(number, examples[number])));
    });
    let outcome = |result: OnceLock<_>| result.into_inner().expect("every example ran");
    scratch::try_collect(results.into_iter().map(outcome))
}

/// The probability of either of two exclusive events.
fn log_add(a: f64, b: f64) -> f64 {
    let (high, low) = if a > b { (a, b) } else { (b, a) };
    if low == LOG_ZERO { high } else { high + (low - high).exp().ln_1p() }
}
