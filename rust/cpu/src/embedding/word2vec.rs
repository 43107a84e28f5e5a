//! Trains word2vec.
//!
//! One worker runs the rounds in order, and so repeats exactly. Several, whether of one call or of
//! many, share the weights without locks, as word2vec does by design. So weights are reached only
//! as cells, which the compiler never takes to be exclusive or unchanging, and none is used as an
//! address. The workers still race, and may lose an update; atomic floats would not vectorise.

use std::cell::Cell;
use std::ops::Range;

use nd4rs_core::memory::ensure_room_for;
use nd4rs_core::{DType, Element, Order, Output, Result, Tensor, View};
use nd4rs_host::{Host, parallel, simd};
use nd4rs_spec::number::Real;
use nd4rs_spec::with_real;
use nd4rs_spec::word2vec::{Model, Rounds};

/// The table of sigmoids spans this far either side of zero.
const SIGMOID_REACH: f64 = 6.0;

const CACHE_LINE: usize = 64;

/// Fewer rounds than this are not worth waking a thread for.
const ROUNDS_PER_WORKER: usize = 64;

pub fn train(host: &Host, model: &Model, rounds: &Rounds) -> Result<()> {
    let dtype = model.words.dtype().real();
    let weights = [model.words, model.nodes, model.predicted, model.inferred];
    let [words, nodes, predicted, inferred] = weights.map(Output::view);
    let given = [words, nodes, predicted, inferred, model.sigmoids, model.unigrams];
    let mut copies: [Option<Tensor>; 6] = Default::default();
    for (copy, array) in copies.iter_mut().zip(given) {
        if !is_ready(array, dtype) {
            *copy = Some(host.duplicate(array, dtype, Order::RowMajor)?);
        }
    }
    let ready: [View; 6] =
        std::array::from_fn(|i| copies[i].as_ref().map_or(given[i], Tensor::view));
    let count = rounds.rates.len();
    let workers = rounds.workers.min(host.threads()).min(count / ROUNDS_PER_WORKER).max(1);
    // Each trainer has two vectors, and a list of the words that it draws.
    let each = 2 * words.shape()[1] * dtype.width() + rounds.negatives * size_of::<usize>();
    ensure_room_for::<u8>(workers.saturating_mul(each))?;
    host.for_each(workers, &|worker| {
        with_real!(dtype, T => simd::dispatch(
            #[inline(always)]
            || Trainer::<T>::new(ready).run(rounds, parallel::part(count, workers, worker)),
        ));
    });
    for (copy, weights) in copies.iter().zip(weights) {
        if let Some(copy) = copy {
            host.copy(copy.view(), weights);
        }
    }
    Ok(())
}

fn is_ready(array: View, dtype: DType) -> bool {
    array.is_empty() || (array.dtype() == dtype && array.is_dense(Order::RowMajor))
}

/// The packed rows of an array that outlives this.
#[derive(Clone, Copy)]
struct Rows<T> {
    first: *mut T,
    count: usize,
    width: usize,
}

impl<T: Real> Rows<T> {
    fn of(array: View, width: usize) -> Self {
        assert!(is_ready(array, T::DTYPE));
        Self {
            first: array.first().cast_mut().cast(),
            count: array.len().checked_div(width).unwrap_or(0),
            width,
        }
    }

    /// Only the rows of weights, which are outputs, may be written.
    #[inline(always)]
    fn row(&self, row: usize) -> &[Cell<T>] {
        assert!(row < self.count, "a row is outside its matrix");
        // SAFETY: the row is inside the array, and a `Cell<T>` lies as a `T` does.
        unsafe { std::slice::from_raw_parts(self.first.add(row * self.width).cast(), self.width) }
    }

    #[inline(always)]
    fn prefetch(self, row: usize) {
        let first = self.first.wrapping_add(row * self.width);
        for line in 0..=self.width * size_of::<T>() / CACHE_LINE {
            simd::prefetch(first.wrapping_byte_add(line * CACHE_LINE));
        }
    }

    #[inline(always)]
    fn value(self, row: usize) -> T {
        assert!(row < self.count, "a row is outside its table");
        // SAFETY: the row is inside the array.
        unsafe { self.first.add(row * self.width).read() }
    }
}

struct Trainer<T> {
    words: Rows<T>,
    nodes: Rows<T>,
    predicted: Rows<T>,
    inferred: Option<Rows<T>>,
    sigmoids: Rows<T>,
    unigrams: Rows<T>,
    /// The mean of the context.
    mean: Vec<T>,
    /// What the round adds to each vector of the context.
    step: Vec<T>,
}

#[inline(always)]
fn part_for<E>(list: &[E], round: usize, rounds: usize) -> &[E] {
    let each = list.len() / rounds;
    &list[round * each..][..each]
}

impl<T: Real> Trainer<T> {
    fn new([words, nodes, predicted, inferred, sigmoids, unigrams]: [View; 6]) -> Self {
        let width = words.shape()[1];
        Self {
            words: Rows::of(words, width),
            nodes: Rows::of(nodes, width),
            predicted: Rows::of(predicted, width),
            inferred: (!inferred.is_empty()).then(|| Rows::of(inferred, width)),
            sigmoids: Rows::of(sigmoids, 1),
            unigrams: Rows::of(unigrams, 1),
            mean: vec![T::ZERO; width],
            step: vec![T::ZERO; width],
        }
    }

    #[inline(always)]
    fn run(mut self, rounds: &Rounds, share: Range<usize>) {
        let count = rounds.rates.len();
        let mut drawn = Vec::with_capacity(rounds.negatives + 1);
        for round in share {
            let rate = T::of(rounds.rates[round]);
            let context = part_for(&rounds.contexts, round, count);
            let path = part_for(&rounds.paths, round, count);
            let branches = part_for(&rounds.branches, round, count);
            // The rows lie anywhere in matrices larger than the caches, so all are asked for before
            // any is needed.
            self.draw(rounds, round, &mut drawn);
            for &node in path.iter().filter(|&&node| node >= 0) {
                self.nodes.prefetch(node as usize);
            }
            for &word in &drawn {
                self.predicted.prefetch(word);
            }
            self.average(context);
            for (&node, &branch) in path.iter().zip(branches).filter(|(node, _)| **node >= 0) {
                // A node that is already sure, rightly or not, is left alone.
                if let Some(probability) = self.sigmoid(self.score(self.nodes, node as usize)) {
                    self.descend(
                        self.nodes,
                        node as usize,
                        (T::convert_from(1 - branch) - probability) * rate,
                    );
                }
            }
            for (place, &word) in drawn.iter().enumerate() {
                let score = self.score(self.predicted, word);
                let probability = self.sigmoid(score).unwrap_or(T::ONE.only_if(score > T::ZERO));
                self.descend(
                    self.predicted,
                    word,
                    (T::ONE.only_if(place == 0) - probability) * rate,
                );
            }
            self.learn(context, part_for(&rounds.learns, round, count));
        }
    }

    /// Lists the answer, and then the wrong words.
    #[inline(always)]
    fn draw(&self, rounds: &Rounds, round: usize, drawn: &mut Vec<usize>) {
        drawn.clear();
        if rounds.negatives == 0 {
            return;
        }
        let (answer, mut state) = (rounds.answers[round] as usize, rounds.seeds[round]);
        drawn.push(answer);
        for _ in 0..rounds.negatives {
            state = state.wrapping_mul(25_214_903_917).wrapping_add(11);
            let high = if rounds.has_signed_seeds {
                (state >> 16).unsigned_abs()
            } else {
                state as u64 >> 16
            };
            let mut word =
                Element::to_i64(self.unigrams.value(high as usize % self.unigrams.count)) as usize;
            if word >= self.predicted.count {
                word = (state as usize)
                    .checked_rem(self.predicted.count - 1)
                    .map_or(answer, |other| other + 1);
            }
            if word != answer {
                drawn.push(word);
            }
        }
    }

    #[inline(always)]
    fn average(&mut self, context: &[i64]) {
        let (mean, mut count) = (self.mean.as_mut_slice(), 0_u64);
        mean.fill(T::ZERO);
        self.step.fill(T::ZERO);
        let vectors =
            context.iter().filter(|&&word| word >= 0).map(|&word| (self.words, word as usize));
        for (rows, row) in vectors.chain(self.inferred.map(|inferred| (inferred, 0))) {
            add_scaled(cells(mean), T::ONE, rows.row(row));
            count += 1;
        }
        if count > 1 {
            for sum in mean {
                *sum = *sum / T::convert_from(count);
            }
        }
    }

    #[inline(always)]
    fn score(&self, rows: Rows<T>, row: usize) -> T {
        dot(rows.row(row), &self.mean)
    }

    #[inline(always)]
    fn sigmoid(&self, score: T) -> Option<T> {
        let place = (score + T::of(SIGMOID_REACH))
            * T::of(self.sigmoids.count as f64 / (2.0 * SIGMOID_REACH));
        let index = Element::to_i64(place) as usize;
        (place >= T::ZERO && index < self.sigmoids.count).then(|| self.sigmoids.value(index))
    }

    #[inline(always)]
    fn descend(&mut self, rows: Rows<T>, row: usize, error: T) {
        let weights = rows.row(row);
        add_scaled(cells(&mut self.step), error, weights);
        if self.inferred.is_none() {
            add_scaled(weights, error, cells(&mut self.mean));
        }
    }

    #[inline(always)]
    fn learn(&mut self, context: &[i64], learns: &[bool]) {
        let learners = context.iter().zip(learns).filter(|&(&word, &learns)| word >= 0 && learns);
        let words = learners
            .filter(|_| self.inferred.is_none())
            .map(|(&word, _)| (self.words, word as usize));
        for (rows, row) in words.chain(self.inferred.map(|inferred| (inferred, 0))) {
            add_scaled(rows.row(row), T::ONE, cells(&mut self.step));
        }
    }
}

// A dot product keeps this many sums apart, so that it vectorises. Vectors are short, so their ends
// matter too.
const WIDE: usize = 16;
const NARROW: usize = 4;

#[inline(always)]
fn dot<T: Real>(x: &[Cell<T>], y: &[T]) -> T {
    let (mut wide, mut narrow) = ([T::ZERO; WIDE], [T::ZERO; NARROW]);
    let (x, y) = add_products(&mut wide, x, &y[..x.len()]);
    for group in wide.as_chunks::<NARROW>().0 {
        narrow = std::array::from_fn(|i| narrow[i] + group[i]);
    }
    let (x, y) = add_products(&mut narrow, x, y);
    x.iter()
        .zip(y)
        .fold((narrow[0] + narrow[2]) + (narrow[1] + narrow[3]), |sum, (x, &y)| sum + x.get() * y)
}

/// Returns what is left after the whole groups.
#[inline(always)]
fn add_products<'a, T: Real, const N: usize>(
    sums: &mut [T; N],
    x: &'a [Cell<T>],
    y: &'a [T],
) -> (&'a [Cell<T>], &'a [T]) {
    let ((x, x_rest), (y, y_rest)) = (x.as_chunks::<N>(), y.as_chunks::<N>());
    for (x, y) in x.iter().zip(y) {
        for i in 0..N {
            sums[i] += x[i].get() * y[i];
        }
    }
    (x_rest, y_rest)
}

#[inline(always)]
fn cells<T>(values: &mut [T]) -> &[Cell<T>] {
    Cell::from_mut(values).as_slice_of_cells()
}

#[inline(always)]
fn add_scaled<T: Real>(target: &[Cell<T>], factor: T, source: &[Cell<T>]) {
    let (target, source) = add_scaled_groups::<T, WIDE>(target, factor, &source[..target.len()]);
    let (target, source) = add_scaled_groups::<T, NARROW>(target, factor, source);
    add_scaled_groups::<T, 1>(target, factor, source);
}

/// Reads a whole group before it writes any of it, so that it vectorises though cells may alias.
/// Returns what is left after the whole groups.
#[inline(always)]
fn add_scaled_groups<'a, T: Real, const N: usize>(
    target: &'a [Cell<T>],
    factor: T,
    source: &'a [Cell<T>],
) -> (&'a [Cell<T>], &'a [Cell<T>]) {
    let (targets, target_rest) = target.as_chunks::<N>();
    let (sources, source_rest) = source.as_chunks::<N>();
    for (target, source) in targets.iter().zip(sources) {
        simd::keep_loop_whole();
        let mut sums = [T::ZERO; N];
        for i in 0..N {
            sums[i] = target[i].get() + factor * source[i].get();
        }
        for i in 0..N {
            target[i].set(sums[i]);
        }
    }
    (target_rest, source_rest)
}
