//! Counts of successes.

use nd4rs_core::{Element, Generator, Order, Result, View};
use rand::RngExt;
use rand_distr::Binomial;

use super::pointwise::update;
use super::sampled::{Remembered, Stream};
use super::tiles::{RUN, Tiles};
use super::{Working, drawing_order, offload, units};
use crate::number::with_real;

/// Up to this many trials are made one by one, which vectorises. A count of more is sampled directly.
const MOST_TRIALS_MADE: u64 = 64;

/// Trials with a probability each have no such shortcut, and are made for as long as their positions fit.
const MOST_LISTED_TRIALS_MADE: u64 = 1 << 22;

/// The probabilities of success, all from 0 to 1.
#[derive(Clone, Copy)]
pub enum Chances<'a> {
    Same(f64),
    /// One for each trial.
    ByTrial(&'a [f64]),
    /// One for each element of the output.
    ByElement(View<'a>),
}

/// Sets each element of `output`, which has a floating-point type, to the successes in `trials` trials.
pub fn binomial(generator: Generator, trials: u64, chances: Chances, output: View) -> Result<()> {
    let inputs = if let Chances::ByElement(view) = &chances { std::slice::from_ref(view) } else { &[] };
    let most_made = if matches!(chances, Chances::ByTrial(_)) { MOST_LISTED_TRIALS_MADE } else { MOST_TRIALS_MADE };
    if generator.is_philox() || trials > most_made {
        sample(generator, trials, chances, &Tiles::new(inputs, output, Order::RowMajor)?);
    } else {
        let order = drawing_order(inputs, output);
        if !offload::binomial(generator, trials, chances, order, output) {
            let tiles = Tiles::new(inputs, output, order)?;
            with_real!(output.dtype().real(), T => count::<T>(generator, trials as usize, chances, &tiles));
        }
    }
    Ok(())
}

fn sample(generator: Generator, trials: u64, chances: Chances, tiles: &Tiles) {
    let work = if let Chances::ByTrial(each) = chances { 16 * each.len() } else { 128 };
    tiles.fill(work, &|start, counts: &mut [f64], [by_element, _]| {
        let mut stream = Stream::new(generator, start);
        let mut law = Remembered::new(|[chance]| Binomial::new(trials, chance).expect("the op checks probabilities"));
        for (i, count) in counts.iter_mut().enumerate() {
            *count = match chances {
                Chances::Same(chance) => stream.sample(law.of([chance])) as f64,
                Chances::ByElement(_) => stream.sample(law.of([by_element[i]])) as f64,
                Chances::ByTrial(each) => each.iter().filter(|&&chance| stream.random::<f64>() < chance).count() as f64,
            };
        }
    });
}

/// The first trial of element i takes the unit value at i + 1, as in nd4j-native. Each later trial has a range of
/// positions to itself, so that no two elements share a draw.
fn count<T: Working>(generator: Generator, trials: usize, chances: Chances, tiles: &Tiles) {
    tiles.fill(2 * trials, &|start, counts: &mut [T], [by_element, _]| {
        let [mut drawn, mut repeated] = [[T::zero(); RUN]; 2];
        let (drawn, repeated) = (&mut drawn[..counts.len()], &mut repeated[..counts.len()]);
        counts.fill(T::zero());
        for trial in 0..trials {
            units::fill(generator, trial * Generator::FAR as usize + start + 1, drawn);
            match chances {
                Chances::Same(chance) if trial == 0 => repeated.fill(chance.convert()),
                Chances::ByTrial(each) => repeated.fill(each[trial].convert()),
                _ => {}
            }
            let each = if by_element.is_empty() { &*repeated } else { by_element };
            update(counts, [drawn, each], |count, [unit, chance]| {
                count + if unit < chance { T::one() } else { T::zero() }
            });
        }
    });
}
