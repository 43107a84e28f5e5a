//! Counts of successes.

use nd4rs_core::{Element, Generator, Order, Output, Result};
use nd4rs_host::Host;
use nd4rs_spec::random::{Probabilities, drawing_order};
use nd4rs_spec::with_real;
use rand::RngExt;
use rand_distr::Binomial;

use super::pointwise::update;
use super::sampled::{Remembered, Stream};
use super::tiles::{RUN, Tiles};
use super::{Working, units};

/// Sets each element of `output`, which has a floating-point type, to the successes in `trials`
/// trials.
pub fn binomial(
    host: &Host,
    generator: Generator,
    trials: u64,
    probabilities: Probabilities,
    output: Output,
) -> Result<()> {
    let inputs = probabilities.inputs();
    if probabilities.are_trials_made(generator, trials) {
        let tiles = Tiles::new(host, inputs, output, drawing_order(inputs, &output))?;
        with_real!(output.dtype().real(), T => {
            count::<T>(generator, trials as usize, probabilities, &tiles);
        });
    } else {
        let tiles = Tiles::new(host, inputs, output, Order::RowMajor)?;
        sample(generator, trials, probabilities, &tiles);
    }
    Ok(())
}

fn sample(generator: Generator, trials: u64, probabilities: Probabilities, tiles: &Tiles) {
    let work = if let Probabilities::ByTrial(each) = probabilities { 16 * each.len() } else { 128 };
    tiles.fill(work, &|start, counts: &mut [f64], [by_element, _]| {
        let mut stream = Stream::new(generator, start);
        let mut law =
            Remembered::new(|[p]| Binomial::new(trials, p).expect("the op checks probabilities"));
        for (i, count) in counts.iter_mut().enumerate() {
            *count = match probabilities {
                Probabilities::Same(p) => stream.sample(law.of([p])) as f64,
                Probabilities::ByElement(_) => stream.sample(law.of([by_element[i]])) as f64,
                Probabilities::ByTrial(each) => {
                    each.iter().filter(|&&p| stream.random::<f64>() < p).count() as f64
                }
            };
        }
    });
}

/// The first trial of element i takes the unit value at i + 1, as in nd4j-native. Each later trial
/// has a range of positions to itself, so that no two elements share a draw.
fn count<T: Working>(
    generator: Generator,
    trials: usize,
    probabilities: Probabilities,
    tiles: &Tiles,
) {
    tiles.fill(2 * trials, &|start, counts: &mut [T], [by_element, _]| {
        let [mut drawn, mut repeated] = [[T::zero(); RUN]; 2];
        let (drawn, repeated) = (&mut drawn[..counts.len()], &mut repeated[..counts.len()]);
        counts.fill(T::zero());
        for trial in 0..trials {
            units::fill(generator, trial * Generator::FAR as usize + start + 1, drawn);
            match probabilities {
                Probabilities::Same(p) if trial == 0 => repeated.fill(p.convert()),
                Probabilities::ByTrial(each) => repeated.fill(each[trial].convert()),
                _ => {}
            }
            let each = if by_element.is_empty() { &*repeated } else { by_element };
            update(counts, [drawn, each], |count, [unit, p]| {
                count + if unit < p { T::one() } else { T::zero() }
            });
        }
    });
}
