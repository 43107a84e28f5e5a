//! Counts of successes.

use nd4rs_core::{Element, Generator, Order, Result, View};
use rand::RngExt;
use rand_distr::Binomial;

use super::sampled::{Remembered, Stream};
use super::tiles::{RUN, Tiles};
use super::{Working, drawing_order, offload, with_working_type};

/// nd4j-native makes every trial. Past this many for an element or in all, which would take it from many seconds to
/// years, the count is sampled directly.
const MOST_TRIALS_EACH: u64 = 1 << 24;
const MOST_TRIALS_IN_ALL: u64 = 1 << 34;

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
    let is_long = trials > MOST_TRIALS_EACH || trials.saturating_mul(output.len() as u64) > MOST_TRIALS_IN_ALL;
    if generator.is_philox() || is_long {
        sample(generator, trials, chances, &Tiles::new(inputs, output, Order::RowMajor)?);
    } else {
        let order = drawing_order(inputs, output);
        with_working_type!(generator, output.dtype(), T => if !offload::binomial::<T>(generator, trials, chances, order, output) {
            count::<T>(generator, trials as u32, chances, &Tiles::new(inputs, output, order)?);
        });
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

/// Trial t of element i takes the unit value at (i + 1)·t, counting trials from 1.
fn count<T: Working>(generator: Generator, trials: u32, chances: Chances, tiles: &Tiles) {
    tiles.fill(2 * trials as usize, &|start, results: &mut [T], [by_element, _]| {
        let mut counts = [0_i32; RUN];
        // Until the end, the results hold each element's probability.
        match chances {
            Chances::Same(chance) => results.fill(T::parameter(chance)),
            Chances::ByElement(_) => results.copy_from_slice(by_element),
            Chances::ByTrial(_) => {}
        }
        T::vectorised(
            #[inline(always)]
            || {
                for trial in 1..=trials {
                    if let Chances::ByTrial(each) = chances {
                        results.fill(each[trial as usize - 1].convert());
                    }
                    add_trial(generator, start, trial, results, &mut counts);
                }
            },
        );
        results.iter_mut().zip(counts).for_each(|(result, count)| *result = count.convert());
    });
}

#[inline(always)]
fn add_trial<T: Working>(generator: Generator, start: usize, trial: u32, chances: &[T], counts: &mut [i32]) {
    for (i, (count, &chance)) in counts.iter_mut().zip(chances).enumerate() {
        let index = (start as u32).wrapping_add(i as u32 + 1).wrapping_mul(trial);
        *count += i32::from(generator.unit(index).convert::<T>() < chance);
    }
}
