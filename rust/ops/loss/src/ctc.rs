//! Connectionist temporal classification. Frames are [example, frame, class]. The loss takes
//! logits, and the search takes log-probabilities unless its flag is set.

use nd4rs_core::memory::{ensure_room_for, scratch};
use nd4rs_core::{DType, Element, Output, Result, View, ensure, invalid};
use nd4rs_dispatch::ctc::{self, Frames, Hypothesis, for_each_example};
use nd4rs_dispatch::{Context, elements_of};
use nd4rs_op::arguments::{count, ensure_shape, lengths};
use nd4rs_op::array::{Array, gradient_spec, real_shaped};
use nd4rs_op::{Call, Plan, Spec};
use nd4rs_spec::formulas::arithmetic::NEGATE;

use crate::entropy::CrossEntropy;

const DEFAULT_BEAM_WIDTH: i64 = 25;

/// The most that the width times the classes may be. The search holds that many sequences, which is
/// about 200 MB.
const MOST_CANDIDATES: usize = 1 << 22;

struct Batch<'a> {
    /// Logits, or log-probabilities.
    scores: Array<'a>,
    frames: usize,
    classes: usize,
    lengths: Vec<usize>,
    blank: usize,
}

impl<'a> Batch<'a> {
    /// A negative blank means the last class.
    fn new(cx: &'a Context, scores: View<'a>, frame_counts: View, blank: i64) -> Result<Self> {
        let &[examples, frames, classes] = scores.shape() else {
            return Err(invalid!("{scores:?} must be [example, frame, class]"));
        };
        let blank = usize::try_from(blank).unwrap_or(classes.saturating_sub(1));
        ensure!(blank < classes, "the blank {blank} is not one of the {classes} classes");
        let lengths = lengths(frame_counts, examples, frames)?;
        Ok(Self { scores: Array::of(cx, scores), frames, classes, lengths, blank })
    }

    /// Takes the log-softmax of each frame, which leaves log-probabilities as they are.
    fn normalised(self) -> Result<Self> {
        let surprisals = CrossEntropy::along(self.scores.view(), -1)?.surprisals(&self.scores)?;
        Ok(Self { scores: Array::map(&NEGATE, &[&surprisals], &[])?, ..self })
    }

    fn class_of(&self, label: i64) -> Result<usize> {
        let Self { classes, blank, .. } = *self;
        let class = usize::try_from(label).ok().filter(|&class| class < classes && class != blank);
        class.ok_or_else(|| {
            invalid!("label {label} is the blank, or not one of the {classes} classes")
        })
    }

    /// The labels of each example, without their padding.
    fn targets(&self, labels: View, label_counts: View) -> Result<Vec<Vec<usize>>> {
        let examples = self.lengths.len();
        let padded_len = labels.shape().last().copied().unwrap_or(1);
        ensure_shape(labels, &[examples, padded_len])?;
        let all: Vec<i64> = elements_of(labels)?;
        // The limit does not see short lists, so their room is asked for at once.
        ensure_room_for::<usize>(all.len())?;
        let target = |(example, len): (usize, usize)| {
            let labels = &all[example * padded_len..][..len];
            scratch::try_collect(labels.iter().map(|&label| self.class_of(label)))
        };
        let lengths = lengths(label_counts, examples, padded_len)?;
        scratch::try_collect(lengths.into_iter().enumerate().map(target))
    }

    /// The results hold up to `words` numbers in all, in lists that may be too short for the limit
    /// to see.
    fn map<R: Send + Sync>(
        &self,
        words: usize,
        job: impl Fn(usize, Frames) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let Self { frames, classes, blank, .. } = *self;
        let all: Vec<f64> = elements_of(self.scores.view())?;
        let frames_of = |(example, len): (usize, &usize)| Frames {
            log_probs: &all[example * frames * classes..][..len * classes],
            classes,
            blank,
        };
        let examples: Vec<Frames> =
            scratch::collect(self.lengths.iter().enumerate().map(frames_of))?;
        ensure_room_for::<u64>(words)?;
        for_each_example(self.scores.cx().on_host(&[], &[])?, &examples, job)
    }
}

fn labelled_batch(call: Call) -> Result<(Batch, Vec<Vec<usize>>)> {
    let [labels, logits, label_counts, frame_counts] = call.first_inputs()?;
    let batch = Batch::new(call.cx, logits, frame_counts, call.ints[0])?;
    let targets = batch.targets(labels, label_counts)?;
    Ok((batch, targets))
}

/// Writes as many leading slices of `target` as there are values for.
fn write_leading<T: Element>(values: &[T], target: &Array) -> Result<()> {
    let slice_len: usize = target.shape()[1..].iter().product();
    let leading = target.range(0, 0, values.len() / slice_len)?;
    target.cx().write_values(values, leading.output())
}

pub fn loss(call: Call) -> Result<Plan> {
    let (batch, targets) = labelled_batch(call)?;
    Plan::one(real_shaped(call.inputs[1], &[targets.len()]), move |cx, output| {
        let batch = batch.normalised()?;
        let losses = batch.map(0, |example, frames| ctc::loss(frames, &targets[example]))?;
        cx.write_values(&losses, output)
    })
}

pub fn gradient(call: Call) -> Result<Plan> {
    let (batch, targets) = labelled_batch(call)?;
    Plan::one(gradient_spec(call.inputs[1]), move |cx, output| {
        let (batch, words) = (batch.normalised()?, output.len());
        let gradients =
            batch.map(words, |example, frames| ctc::gradient(frames, &targets[example]))?;
        cx.zero(output)?;
        let output = Array::of_output(cx, output);
        for (example, gradient) in gradients.iter().enumerate() {
            write_leading(gradient, &output.at(example)?)?;
        }
        Ok(())
    })
}

/// The outputs are the best sequences padded with zeros, their log-probabilities, and their
/// lengths.
pub fn decode(call: Call) -> Result<Plan> {
    let [scores, frame_counts] = call.first_inputs()?;
    let batch = Batch::new(call.cx, scores, frame_counts, call.int_or(0, -1))?;
    let width = count(call.int_or(1, DEFAULT_BEAM_WIDTH))?;
    let paths = count(call.int_or(2, 1))?;
    ensure!((1..=width).contains(&paths), "a beam of width {width} cannot give {paths} results");
    ensure!(
        width.saturating_mul(batch.classes) <= MOST_CANDIDATES,
        "the beam's width times the number of classes must be at most {MOST_CANDIDATES}"
    );
    let index_type = if frame_counts.dtype() == DType::I32 { DType::I32 } else { DType::I64 };
    let shape = [batch.lengths.len(), paths, batch.frames];
    let specs = [
        Spec::new(index_type, &shape),
        real_shaped(scores, &shape[..2]),
        Spec::new(index_type, &shape[..2]),
    ];
    Plan::many(specs, move |cx, outputs| {
        let batch = if call.flag_or(0, false) { batch.normalised()? } else { batch };
        let found =
            batch.map(outputs[0].len(), |_, frames| ctc::beam_search(frames, width, paths))?;
        write_hypotheses(cx, &found, outputs)
    })
}

fn write_hypotheses(cx: &Context, found: &[Vec<Hypothesis>], outputs: &[Output]) -> Result<()> {
    let [sequences, scores, lengths] = [0, 1, 2].map(|i| Array::of_output(cx, outputs[i]));
    cx.zero(sequences.output())?;
    cx.zero(lengths.output())?;
    cx.copy(View::scalar(&f64::NEG_INFINITY), scores.output())?;
    for (example, hypotheses) in found.iter().enumerate() {
        for (rank, hypothesis) in hypotheses.iter().enumerate() {
            let labels = scratch::collect(hypothesis.labels.iter().map(|&label| label as u64))?;
            write_leading(&labels, &sequences.at(example)?.at(rank)?)?;
            cx.write_values(&[hypothesis.log_prob], scores.at(example)?.at(rank)?.output())?;
            cx.write_values(&[labels.len() as u64], lengths.at(example)?.at(rank)?.output())?;
        }
    }
    Ok(())
}
