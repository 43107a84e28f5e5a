//! Connectionist temporal classification. Frames are [example, frame, class]. The loss takes logits, and the search
//! takes logarithms of chances unless its flag is set.

use nd4rs_core::{DType, Element, Result, View, ensure, invalid};
use nd4rs_cpu::ctc::{self, Frames, for_each_example};
use nd4rs_cpu::formulas::arithmetic::NEGATE;
use nd4rs_op::arguments::{count, ensure_shape, lengths};
use nd4rs_op::array::{Array, gradient_spec, real_shaped};
use nd4rs_op::plan::{Plan, write_values, zero};
use nd4rs_op::{Call, Spec, elements_of};

use crate::entropy::CrossEntropy;

const USUAL_BEAM_WIDTH: i64 = 25;

/// The most that the width times the classes may be. The search holds that many sequences, which is about 200 MB.
const MOST_CANDIDATES: usize = 1 << 22;

struct Batch<'a> {
    chances: Array<'a>,
    frames: usize,
    classes: usize,
    lengths: Vec<usize>,
    blank: usize,
}

impl<'a> Batch<'a> {
    /// A negative blank means the last class.
    fn new(chances: View<'a>, frame_counts: View, blank: i64) -> Result<Self> {
        let &[examples, frames, classes] = chances.shape() else {
            return Err(invalid!("{chances:?} must be [example, frame, class]"));
        };
        let blank = usize::try_from(blank).unwrap_or(classes.saturating_sub(1));
        ensure!(blank < classes, "the blank {blank} is not one of the {classes} classes");
        Ok(Self { chances: chances.into(), frames, classes, lengths: lengths(frame_counts, examples, frames)?, blank })
    }

    /// Takes the log-softmax of each frame, which leaves logarithms of chances as they are.
    fn normalised(self) -> Result<Self> {
        let surprisals = CrossEntropy::along(self.chances.view(), -1)?.surprisals(&self.chances)?;
        Ok(Self { chances: Array::map(&NEGATE, &[&surprisals], &[])?, ..self })
    }

    /// The labels of each example.
    fn spellings(&self, labels: View, label_counts: View) -> Result<Vec<Vec<usize>>> {
        let room = labels.shape().last().copied().unwrap_or(1);
        ensure_shape(labels, &[self.lengths.len(), room])?;
        let all = elements_of::<i64>(labels)?;
        let checked = |&label: &i64| {
            let class = usize::try_from(label).ok().filter(|&class| class < self.classes && class != self.blank);
            class.ok_or_else(|| invalid!("label {label} is the blank, or not one of the {} classes", self.classes))
        };
        let counts = lengths(label_counts, self.lengths.len(), room)?;
        counts.iter().enumerate().map(|(row, &len)| all[row * room..][..len].iter().map(checked).collect()).collect()
    }

    fn map<R: Send + Sync>(&self, job: impl Fn(usize, Frames) -> Result<R> + Sync) -> Result<Vec<R>> {
        let (all, &Self { frames, classes, blank, .. }) = (elements_of::<f64>(self.chances.view())?, self);
        let example = |(number, len): (usize, &usize)| Frames {
            chances: &all[number * frames * classes..][..len * classes],
            classes,
            blank,
        };
        for_each_example(&self.lengths.iter().enumerate().map(example).collect::<Vec<_>>(), job)
    }
}

fn labelled_batch(call: Call) -> Result<(Batch, Vec<Vec<usize>>)> {
    let [labels, chances, label_counts, frame_counts] = call.first_inputs()?;
    let batch = Batch::new(chances, frame_counts, call.ints[0])?;
    let spellings = batch.spellings(labels, label_counts)?;
    Ok((batch, spellings))
}

/// Writes as many leading slices of `target` as there are values for.
fn write_leading<T: Element>(values: &mut [T], target: &Array) -> Result<()> {
    let slice_len: usize = target.shape()[1..].iter().product();
    write_values(values, target.range(0, 0, values.len() / slice_len)?.view())
}

pub fn loss(call: Call) -> Result<Plan> {
    let (batch, spellings) = labelled_batch(call)?;
    Plan::one(real_shaped(call.inputs[1], &[spellings.len()]), move |output| {
        write_values(&mut batch.normalised()?.map(|number, frames| Ok(ctc::loss(frames, &spellings[number])))?, output)
    })
}

pub fn gradient(call: Call) -> Result<Plan> {
    let (batch, spellings) = labelled_batch(call)?;
    Plan::one(gradient_spec(call.inputs[1]), move |output| {
        let mut gradients = batch.normalised()?.map(|number, frames| ctc::gradient(frames, &spellings[number]))?;
        zero(output);
        let output = Array::from(output);
        gradients.iter_mut().enumerate().try_for_each(|(number, slopes)| write_leading(slopes, &output.at(number)?))
    })
}

/// The outputs are the best sequences padded with zeros, the logarithms of their chances, and their lengths.
pub fn decode(call: Call) -> Result<Plan> {
    let [chances, frame_counts] = call.first_inputs()?;
    let batch = Batch::new(chances, frame_counts, call.int_or(0, -1))?;
    let (width, wanted) = (count(call.int_or(1, USUAL_BEAM_WIDTH))?, count(call.int_or(2, 1))?);
    ensure!((1..=width).contains(&wanted), "a beam of width {width} cannot give {wanted} results");
    ensure!(
        width.saturating_mul(batch.classes) <= MOST_CANDIDATES,
        "the beam's width times the number of classes must be at most {MOST_CANDIDATES}"
    );
    let index_type = if frame_counts.dtype() == DType::I32 { DType::I32 } else { DType::I64 };
    let shape = [batch.lengths.len(), wanted, batch.frames];
    let specs = [Spec::new(index_type, &shape), real_shaped(chances, &shape[..2]), Spec::new(index_type, &shape[..2])];
    Plan::many(specs, move |outputs| {
        let batch = if call.flag_or(0, false) { batch.normalised()? } else { batch };
        let found = batch.map(|_, frames| ctc::best_guesses(frames, width, wanted))?;
        let [sequences, scores, lengths] = [0, 1, 2].map(|i| Array::from(outputs[i]));
        zero(sequences.view());
        zero(lengths.view());
        scores.assign(&View::scalar(&f64::NEG_INFINITY).into());
        for (number, guesses) in found.iter().enumerate() {
            for (rank, guess) in guesses.iter().enumerate() {
                let mut labels: Vec<u64> = guess.labels.iter().map(|&label| label as u64).collect();
                write_leading(&mut labels, &sequences.at(number)?.at(rank)?)?;
                write_values(&mut [guess.chance], scores.at(number)?.at(rank)?.view())?;
                write_values(&mut [labels.len() as u64], lengths.at(number)?.at(rank)?.view())?;
            }
        }
        Ok(())
    })
}
