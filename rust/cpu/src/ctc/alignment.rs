//! Sums the probabilities of all paths that spell given labels, by walking a lattice of frames and
//! states. The states are the labels with a blank before, between and after them.

use nd4rs_core::Result;
use nd4rs_core::memory::scratch;

use super::{Frames, LOG_ZERO, log_add};

/// A position in the lattice, which a frame at a time moves through the states.
struct Walk {
    states: Vec<usize>,
    /// For each state, the probability of the paths over the frames so far that may go on to it.
    arrivals: Vec<f64>,
}

impl Walk {
    fn new<'a>(labels: impl ExactSizeIterator<Item = &'a usize>, blank: usize) -> Result<Self> {
        let mut states = scratch::with_capacity(2 * labels.len() + 1)?;
        states.extend(labels.flat_map(|&label| [blank, label]).chain([blank]));
        let arrival = |state| if state < 2 { 0.0 } else { LOG_ZERO };
        Ok(Self { arrivals: scratch::collect((0..states.len()).map(arrival))?, states })
    }

    fn advance(&mut self, row: &[f64]) {
        let Self { states, arrivals } = self;
        arrivals.iter_mut().zip(states.iter()).for_each(|(arrival, &class)| *arrival += row[class]);
        for state in (1..states.len()).rev() {
            // The blank between two labels may be left out, unless they are the same.
            let can_skip = state >= 2 && states[state] != states[state - 2];
            let skipping = if can_skip { arrivals[state - 2] } else { LOG_ZERO };
            arrivals[state] = log_add(log_add(arrivals[state], arrivals[state - 1]), skipping);
        }
    }

    /// The probability of the paths that have spelt all labels, which are those that may go on to
    /// the last blank.
    fn finished(&self) -> f64 {
        self.arrivals[self.states.len() - 1]
    }
}

/// Minus the logarithm of the probability that the frames spell `labels`.
pub fn loss(frames: Frames, labels: &[usize]) -> Result<f64> {
    let mut walk = Walk::new(labels.iter(), frames.blank)?;
    frames.rows().for_each(|row| walk.advance(row));
    Ok(-walk.finished())
}

/// The gradient of [`loss`] at the logits whose log-softmax the frames are. It is zero if the loss
/// is infinite.
pub fn gradient(frames: Frames, labels: &[usize]) -> Result<Vec<f64>> {
    let mut forward = Walk::new(labels.iter(), frames.blank)?;
    let mut arrivals =
        scratch::with_capacity(frames.rows().len().saturating_mul(forward.states.len()))?;
    for row in frames.rows() {
        arrivals.extend_from_slice(&forward.arrivals);
        forward.advance(row);
    }
    let total = forward.finished();
    if total == LOG_ZERO {
        return scratch::zeros(frames.log_probs.len());
    }
    let mut gradient = scratch::collect(frames.log_probs.iter().map(|log_prob| log_prob.exp()))?;
    let mut backward = Walk::new(labels.iter().rev(), frames.blank)?;
    let lattice = frames.rows().zip(arrivals.chunks_exact(forward.states.len()));
    for ((row, arrivals), gradient) in lattice.zip(gradient.chunks_exact_mut(frames.classes)).rev()
    {
        for ((&class, before), after) in
            forward.states.iter().zip(arrivals).zip(backward.arrivals.iter().rev())
        {
            gradient[class] -= (before + row[class] + after - total).exp();
        }
        backward.advance(row);
    }
    Ok(gradient)
}
