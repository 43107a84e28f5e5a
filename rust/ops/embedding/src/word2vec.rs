//! `skipgram` and `cbow` run one round, or a batch with a leading axis. They have an output for
//! each input, and are meant to run in place. The integer arguments are the most threads to use,
//! and the number of negative samples.

use nd4rs_core::memory::scratch;
use nd4rs_core::{Access, Element, Read, Result, Strided, View, Write, ensure};
use nd4rs_dispatch::elements_of;
use nd4rs_op::arguments::count;
use nd4rs_op::{Behaviour, Call, Op, Plan, Spec, Traits};
use nd4rs_spec::word2vec::{Model, Rounds};

pub static OPS: &[Op] = &[
    Op::custom("skipgram", &Architecture::SkipGram).inputs(12).outputs(12).in_place(),
    Op::custom("cbow", &Architecture::Cbow).inputs(15).outputs(15).in_place(),
];

/// Models use 5 to 20. A count past this is a mistake that would seem to hang.
const MOST_NEGATIVES: usize = 1 << 16;

#[derive(Clone, Copy, PartialEq)]
enum Architecture {
    /// Word, answer, path, branches, syn0, syn1, syn1Neg, sigmoids, unigrams, rate, seed, inferred
    /// vector.
    SkipGram,
    /// The same, with the context third, and the number of labels and the locks before the last.
    Cbow,
}

/// What the two ops share, of their inputs or of their outputs.
struct Operands<'a, A: Access> {
    contexts: Strided<'a, A>,
    answers: Strided<'a, A>,
    paths: Strided<'a, A>,
    branches: Strided<'a, A>,
    /// syn0.
    words: Strided<'a, A>,
    /// syn1.
    nodes: Strided<'a, A>,
    /// syn1Neg.
    predicted: Strided<'a, A>,
    sigmoids: Strided<'a, A>,
    unigrams: Strided<'a, A>,
    rates: Strided<'a, A>,
    seeds: Strided<'a, A>,
    inferred: Strided<'a, A>,
}

impl<'a> Operands<'a, Write> {
    fn model(self) -> Model<'a> {
        let Self { words, nodes, predicted, inferred, sigmoids, unigrams, .. } = self;
        let (sigmoids, unigrams) = (sigmoids.view(), unigrams.view());
        Model { words, nodes, predicted, inferred, sigmoids, unigrams }
    }
}

impl Operands<'_, Read> {
    fn check_model(&self) -> Result<()> {
        ensure!(
            self.words.rank() == 2 && !self.words.is_empty(),
            "syn0 must be a matrix with a row for each word"
        );
        let width = self.words.shape()[1];
        for weights in [self.words, self.nodes, self.predicted] {
            let fits = weights.dtype().is_float() && weights.shape().get(1..) == Some(&[width]);
            ensure!(
                fits || weights.is_empty(),
                "{weights:?} must be a matrix of floats with {width} columns"
            );
        }
        ensure!(
            [0, width].contains(&self.inferred.len()),
            "the inferred vector must have {width} elements"
        );
        ensure!(!self.sigmoids.is_empty(), "the table of sigmoids is empty");
        Ok(())
    }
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

impl Architecture {
    fn operands<'a, A: Access>(self, arrays: &[Strided<'a, A>]) -> Operands<'a, A> {
        let (contexts, shared, inferred) = match self {
            Self::SkipGram => (arrays[0], &arrays[2..], arrays[11]),
            Self::Cbow => (arrays[2], &arrays[3..], arrays[14]),
        };
        let [paths, branches, words, nodes, predicted, sigmoids, unigrams, rates, seeds] =
            std::array::from_fn(|i| shared[i]);
        Operands {
            contexts,
            answers: arrays[1],
            paths,
            branches,
            words,
            nodes,
            predicted,
            sigmoids,
            unigrams,
            rates,
            seeds,
            inferred,
        }
    }

    fn rounds(self, call: Call) -> Result<Rounds> {
        let given = self.operands(call.inputs);
        given.check_model()?;
        let Operands { contexts, answers, paths, branches, rates, seeds, .. } = given;
        let (is_batch, rounds) = match self {
            Self::SkipGram => {
                let are_lists = contexts.rank() > 0 && answers.rank() > 0;
                (contexts.len() > 1 || are_lists, rates.len())
            }
            Self::Cbow if contexts.rank() > 1 => (true, contexts.shape()[0]),
            Self::Cbow => (false, 1),
        };
        let is_listed = paths.is_empty() || rounds == 1 || paths.shape().first() == Some(&rounds);
        ensure!(
            is_listed && branches.len() == paths.len(),
            "each round needs a path, and a code for each node of it"
        );
        let negatives = count(call.int_or(1, 0))?;
        ensure!(
            negatives <= MOST_NEGATIVES,
            "{negatives} negative samples are more than {MOST_NEGATIVES}"
        );
        ensure!(
            negatives == 0 || !given.unigrams.is_empty(),
            "negative sampling needs a table of words"
        );
        let sampling = |input, what| {
            if negatives == 0 { Ok(Vec::new()) } else { per_round(input, rounds, what) }
        };
        let (contexts, learns) = match self {
            Self::Cbow => bags(call, rounds)?,
            Self::SkipGram if given.inferred.is_empty() => {
                (per_round(contexts, rounds, "words")?, scratch::filled(true, rounds)?)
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
            answers: sampling(answers, "words to predict")?,
            seeds: sampling(seeds, "seeds")?,
            has_signed_seeds: !is_batch,
        };
        let least_word = if self == Self::SkipGram { 0 } else { i64::MIN };
        ensure_rows(&rounds.contexts, least_word, given.words, "syn0")?;
        ensure_rows(&rounds.paths, i64::MIN, given.nodes, "syn1")?;
        ensure_rows(&rounds.answers, 0, given.predicted, "syn1Neg")?;
        for (&node, branch) in rounds.paths.iter().zip(&rounds.branches) {
            ensure!(node < 0 || (0..=1).contains(branch), "a code must be 0 or 1, not {branch}");
        }
        Ok(rounds)
    }
}

/// The contexts, and which of their entries learn: those not locked, and with the flag off only the
/// labels at the end.
fn bags(call: Call, rounds: usize) -> Result<(Vec<i64>, Vec<bool>)> {
    let (contexts, labels, locks) = (call.inputs[2], call.inputs[12], call.inputs[13]);
    ensure!(locks.len() == contexts.len(), "each word of a context needs a lock");
    let contexts: Vec<i64> = elements_of(contexts)?;
    let mut learns: Vec<bool> =
        scratch::collect(elements_of::<i64>(locks)?.iter().map(|&lock| lock != 1))?;
    if !call.flag_or(0, true) && !contexts.is_empty() {
        let labels = if labels.is_empty() {
            vec![0]
        } else {
            per_round(labels, rounds, "numbers of labels")?
        };
        let width = contexts.len() / rounds;
        let bags = contexts.chunks(width).zip(learns.chunks_mut(width));
        for ((context, learns), &labels) in bags.zip(labels.iter().cycle()) {
            let from_end = learns.iter_mut().zip(context).rev().filter(|(_, word)| **word >= 0);
            from_end.skip(count(labels)?).for_each(|(learns, _)| *learns = false);
        }
    }
    Ok((contexts, learns))
}

impl Behaviour for Architecture {
    fn plan<'a>(&'a self, call: Call<'a>) -> Result<Plan<'a>> {
        let rounds = self.rounds(call)?;
        Plan::many(call.inputs.iter().copied().map(Spec::like), move |cx, outputs| {
            // It is the outputs that learn, so a call that is not in place changes no input.
            for (&input, &output) in call.inputs.iter().zip(outputs) {
                if !input.coincides(&output) {
                    cx.copy(input, output)?;
                }
            }
            cx.train_word2vec(&self.operands(outputs).model(), &rounds)
        })
    }

    fn traits(&self, _: &Call) -> Traits {
        Traits { works_in_place: true, reads_outputs: true }
    }
}
