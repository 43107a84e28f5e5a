//! Connectionist temporal classification, after Graves and others (2006).
//!
//! A path gives each frame a class. It spells a label sequence once runs of one class are merged
//! and blanks are dropped. All probabilities are logarithms, in DOUBLE.

mod alignment;
mod beam;
#[cfg(test)]
mod tests;

use std::sync::OnceLock;

use nd4rs_core::{Error, ErrorKind, Result};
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
    let results: Vec<OnceLock<Result<R>>> = examples.iter().map(|_| OnceLock::new()).collect();
    let work = examples.iter().map(|frames| WORK * frames.log_probs.len()).sum();
    host.for_each_range(examples.len(), work, &|range| {
        range.for_each(|number| _ = results[number].set(job(number, examples[number])));
    });
    results.into_iter().map(|result| result.into_inner().expect("every example ran")).collect()
}

/// The probability of either of two exclusive events.
fn log_add(a: f64, b: f64) -> f64 {
    let (high, low) = if a > b { (a, b) } else { (b, a) };
    if low == LOG_ZERO { high } else { high + (low - high).exp().ln_1p() }
}

/// Room for a table whose size is a product of the caller's sizes, and so may be more than there
/// is.
fn room_for<T>(rows: usize, columns: usize) -> Result<Vec<T>> {
    let mut table = Vec::new();
    table
        .try_reserve_exact(rows.saturating_mul(columns))
        .map_err(|error| Error::new(ErrorKind::OutOfMemory, error))?;
    Ok(table)
}
