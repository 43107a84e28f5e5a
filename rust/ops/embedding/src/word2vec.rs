//! `skipgram` and `cbow` run one round, or a batch with a leading axis. They have an output for each input, and are
//! meant to run in place. The integer arguments are the most threads to use, and the number of negative samples.

use nd4rs_core::{Element, Result, View, ensure};
use nd4rs_cpu::copy::copy;
use nd4rs_cpu::embedding::word2vec::{Model, Rounds, train};
use nd4rs_op::arguments::count;
use nd4rs_op::{Behaviour, Call, Op, Spec, Specs, Traits, elements_of};

pub static OPS: &[Op] = &[
    Op::custom("skipgram", [12, 12, 0, 0], &Training::SkipGram).in_place(),
    Op::custom("cbow", [15, 15, 0, 0], &Training::BagOfWords).in_place(),
];

/// Models use 5 to 20. A count past this is a mistake that would seem to hang.
const MOST_NEGATIVES: usize = 1 << 16;

#[derive(Clone, Copy, PartialEq)]
enum Training {
    /// Word, answer, path, branches, syn0, syn1, syn1Neg, sigmoids, unigrams, rate, seed, inferred vector.
    SkipGram,
    /// The same, with the context third, and the number of labels and the locks before the last.
    BagOfWords,
}

/// The elements of an input that has one for each round.
fn per_round<T: Element>(input: View, rounds: usize, what: &str) -> Result<Vec<T>> {
    ensure!(input.len() == rounds, "{rounds} rounds need as many {what}, not {input:?}");
    elements_of(input)
}

/// `least` is negative if there may be padding.
fn ensure_rows(rows: &[i64], least: i64, matrix: View, name: &str) -> Result<()> {
    let count = if matrix.is_empty() { 0 } else { matrix.shape()[0] as i64 };
    for row in rows {
        ensure!((least..count).contains(row), "{name} has no row {row}");
    }
    Ok(())
}

impl Training {
    /// From the path on, the inputs of the two ops agree.
    fn shared<'a>(self, arrays: &'a [View<'a>]) -> &'a [View<'a>] {
        &arrays[2 + usize::from(self == Self::BagOfWords)..]
    }

    fn model<'a>(self, arrays: &'a [View<'a>]) -> Model<'a> {
        let [words, nodes, predicted, sigmoids, unigrams] = std::array::from_fn(|i| self.shared(arrays)[2 + i]);
        Model {
            words,
            nodes,
            predicted,
            sigmoids,
            unigrams,
            inferred: arrays[if self == Self::SkipGram { 11 } else { 14 }],
        }
    }

    fn checked_model<'a>(self, call: &Call<'a>) -> Result<Model<'a>> {
        let model = self.model(call.inputs);
        ensure!(model.words.rank() == 2 && !model.words.is_empty(), "syn0 must be a matrix with a row for each word");
        let width = model.words.shape()[1];
        for weights in [model.words, model.nodes, model.predicted].into_iter().filter(|weights| !weights.is_empty()) {
            let fits = weights.dtype().is_float() && weights.shape().get(1..) == Some(&[width]);
            ensure!(fits, "{weights:?} must be a matrix of floats with {width} columns");
        }
        ensure!([0, width].contains(&model.inferred.len()), "the inferred vector must have {width} elements");
        ensure!(!model.sigmoids.is_empty(), "the table of sigmoids is empty");
        Ok(model)
    }

    fn rounds(self, call: &Call) -> Result<Rounds> {
        let (model, shared) = (self.checked_model(call)?, self.shared(call.inputs));
        let (paths, branches, rates, seeds) = (shared[0], shared[1], shared[7], shared[8]);
        let (is_batch, rounds) = match self {
            Self::SkipGram => {
                (call.inputs[0].len() > 1 || (call.inputs[0].rank() > 0 && call.inputs[1].rank() > 0), rates.len())
            }
            Self::BagOfWords if call.inputs[2].rank() > 1 => (true, call.inputs[2].shape()[0]),
            Self::BagOfWords => (false, 1),
        };
        let is_listed = paths.is_empty() || rounds == 1 || paths.shape().first() == Some(&rounds);
        ensure!(is_listed && branches.len() == paths.len(), "each round needs a path, and a code for each node of it");
        let negatives = count(call.int_or(1, 0))?;
        ensure!(negatives <= MOST_NEGATIVES, "{negatives} negative samples are more than {MOST_NEGATIVES}");
        ensure!(negatives == 0 || !model.unigrams.is_empty(), "negative sampling needs a table of words");
        let sampling = |input, what| if negatives == 0 { Ok(Vec::new()) } else { per_round(input, rounds, what) };
        let (contexts, learns) = match self {
            Self::BagOfWords => bags(call, rounds)?,
            Self::SkipGram if model.inferred.is_empty() => {
                (per_round(call.inputs[0], rounds, "words")?, vec![true; rounds])
            }
            Self::SkipGram => Default::default(),
        };
        let rounds = Rounds {
            workers: count(call.int_or(0, 1))?,
            rates: per_round(rates, rounds, "rates")?,
            contexts,
            learns,
            paths: elements_of(paths)?,
            branches: elements_of(branches)?,
            negatives,
            answers: sampling(call.inputs[1], "words to predict")?,
            seeds: sampling(seeds, "seeds")?,
            has_signed_seeds: !is_batch,
        };
        ensure_rows(&rounds.contexts, if self == Self::SkipGram { 0 } else { i64::MIN }, model.words, "syn0")?;
        ensure_rows(&rounds.paths, i64::MIN, model.nodes, "syn1")?;
        ensure_rows(&rounds.answers, 0, model.predicted, "syn1Neg")?;
        for (&node, branch) in rounds.paths.iter().zip(&rounds.branches) {
            ensure!(node < 0 || (0..=1).contains(branch), "a code must be 0 or 1, not {branch}");
        }
        Ok(rounds)
    }
}

/// The contexts, and which of their entries learn: those not locked, and with the flag off only the labels at the end.
fn bags(call: &Call, rounds: usize) -> Result<(Vec<i64>, Vec<bool>)> {
    let (contexts, labels, locks) = (call.inputs[2], call.inputs[12], call.inputs[13]);
    ensure!(locks.len() == contexts.len(), "each word of a context needs a lock");
    let contexts: Vec<i64> = elements_of(contexts)?;
    let mut learns: Vec<bool> = elements_of::<i64>(locks)?.into_iter().map(|lock| lock != 1).collect();
    if !call.flag_or(0, true) && !contexts.is_empty() {
        let labels = if labels.is_empty() { vec![0] } else { per_round(labels, rounds, "numbers of labels")? };
        let width = contexts.len() / rounds;
        for ((context, learns), &labels) in
            contexts.chunks(width).zip(learns.chunks_mut(width)).zip(labels.iter().cycle())
        {
            let from_end = learns.iter_mut().zip(context).rev().filter(|(_, word)| **word >= 0);
            from_end.skip(count(labels)?).for_each(|(learns, _)| *learns = false);
        }
    }
    Ok((contexts, learns))
}

impl Behaviour for Training {
    fn shapes(&self, call: &Call) -> Result<Specs> {
        self.rounds(call)?;
        Ok(call.inputs.iter().copied().map(Spec::like).collect())
    }

    fn run_kernels(&self, call: &Call) -> Result<()> {
        let rounds = self.rounds(call)?;
        let pairs = call.inputs.iter().zip(call.outputs);
        pairs.filter(|(input, output)| !input.coincides(output)).for_each(|(&input, &output)| copy(input, output));
        train(&self.model(call.outputs), &rounds)
    }

    fn traits(&self, _: &Call) -> Traits {
        Traits { works_in_place: true, reads_outputs: true }
    }
}
