//! Says to the GPU's kernel what a distribution is.

use nd4rs_core::{DType, Element, Generator, Layout, Order, Result, Tensor, View, device};
use nd4rs_cuda::random::{Draw, Drawing};

use super::normal::{Pairing, TRUNCATION};
use super::pointwise::running_sums;
use super::{Chances, Distribution, Mask, NormalKind, bounds};
use crate::elementwise::Params;
use crate::formulas::comparison::{Condition, MATCHES};
use crate::reduce::{Fold, Reduction, reduce};

fn params(leading: &[f64]) -> Params {
    std::array::from_fn(|i| leading.get(i).copied().unwrap_or_default())
}

/// The kernel's case and its params. Philox's truncated draws come from a sampler that only the CPU has.
fn describe(distribution: Distribution, generator: Generator, output: View) -> Option<(Draw, Params)> {
    Some(match distribution {
        Distribution::Uniform { from, to } => {
            let [least, greatest] = bounds::half_open(from, to, output.dtype());
            (Draw::Uniform, params(&[from, to, least, greatest]))
        }
        Distribution::Bernoulli { probability } => (Draw::Bernoulli, params(&[probability])),
        Distribution::Dropout { keep } => (Draw::Dropout, params(&[keep, 1.0])),
        Distribution::InvertedDropout { keep } => (Draw::Dropout, params(&[keep, keep])),
        Distribution::AlphaDropout { keep, scale, shift, dropped } => {
            (Draw::AlphaDropout, params(&[keep, scale, shift, dropped]))
        }
        Distribution::Merge { probability } => (Draw::Merge, params(&[probability])),
        Distribution::Exponential { rate, is_mirrored } => {
            (Draw::Exponential, params(&[rate, (is_mirrored || generator.is_philox()).into()]))
        }
        Distribution::Linspace { from, to, step } => (Draw::Linspace, params(&[from, to, step])),
        Distribution::Normal { kind, mean, deviation } => {
            let draw = match kind {
                NormalKind::Plain => Draw::Normal,
                NormalKind::Log => Draw::LogNormal,
                NormalKind::Truncated if generator.is_philox() => return None,
                NormalKind::Truncated => Draw::TruncatedNormal,
            };
            let [least, greatest] = bounds::around(mean, TRUNCATION * deviation, output.dtype());
            let Pairing { lag, has_tail, .. } = Pairing::new(generator, output.len());
            (draw, [mean, deviation, least, greatest, lag as f64, has_tail.into()])
        }
    })
}

pub fn draw(
    distribution: Distribution,
    generator: Generator,
    working: DType,
    order: Order,
    inputs: &[View],
    output: View,
) -> bool {
    describe(distribution, generator, output).is_some_and(|(draw, params)| {
        nd4rs_cuda::random::draw(&Drawing { draw, params, working, order, generator }, inputs, output)
    })
}

pub fn apply_mask(mask: Mask, generator: Generator, dtype: DType, inputs: &[View], output: View) -> bool {
    let working = dtype.real();
    let params = params(&[mask.keep, mask.factor, mask.divisor]);
    nd4rs_cuda::random::draw(
        &Drawing { draw: Draw::Mask, params, working, order: Order::RowMajor, generator },
        inputs,
        output,
    )
}

fn with_vector<T: Element, R>(mut values: Vec<T>, action: impl FnOnce(View) -> R) -> R {
    let layout = Layout::dense(&[values.len()], Order::RowMajor).expect("a vector in memory has a layout");
    action(View::of_slice(&mut values, &layout))
}

/// For the default algorithm, which makes every trial.
pub fn binomial(generator: Generator, trials: u64, chances: Chances, order: Order, output: View) -> bool {
    let run = |draw, chance: f64, inputs: &[View]| {
        let params = params(&[chance, trials as f64]);
        let working = output.dtype().real();
        nd4rs_cuda::random::draw(&Drawing { draw, params, working, order, generator }, inputs, output)
    };
    output.can_be_on_device()
        && match chances {
            Chances::Same(chance) => run(Draw::Binomial, chance, &[]),
            Chances::ByElement(chances) => run(Draw::Binomial, 0.0, &[chances]),
            Chances::ByTrial(each) => {
                with_vector(each[..trials as usize].to_vec(), |each| run(Draw::BinomialByTrial, 0.0, &[each]))
            }
        }
}

pub fn choose(generator: Generator, values: &[f64], probabilities: &[f64], output: View) -> bool {
    let drawing = Drawing {
        draw: Draw::Choice,
        params: Params::default(),
        working: DType::F64,
        order: output.order(),
        generator,
    };
    output.can_be_on_device()
        && with_vector(values.to_vec(), |values| {
            with_vector(running_sums(probabilities), |sums| nd4rs_cuda::random::draw(&drawing, &[values, sums], output))
        })
}

/// Whether the GPU, which has the array, finds every element between the bounds.
pub fn lies_between(view: View, low: f64, high: f64) -> Result<bool> {
    if view.is_fresh_on_host() || device::engaged().is_none() {
        return Ok(false);
    }
    let outside = Condition { of_magnitude: false, centre: 0.0, low, high, negated: true }.params(0.0);
    let (count, counting) = (
        Tensor::new(DType::I64, &[], Order::RowMajor)?,
        Reduction { map: Some(&MATCHES), fold: Fold::Sum, finish: None },
    );
    reduce(counting, &[view], &vec![true; view.rank()], &outside, count.view())?;
    // SAFETY: the tensor is one LONG.
    Ok(unsafe { *count.view().fetched()?.typed::<i64>() } == 0)
}
