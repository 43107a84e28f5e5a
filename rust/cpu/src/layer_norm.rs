//! Layer normalisation, a lane at a time while that is in the cache.

use nd4rs_core::memory::scratch;
use nd4rs_core::{Layout, Order, Output, Result, View};
use nd4rs_host::{Host, simd};
use nd4rs_spec::number::Real;
use nd4rs_spec::{LayerNorm, with_real};

use crate::items::for_each_item;
use crate::lanes::sum_of;

/// The work of one element, in streamed elements.
const WORK: usize = 4;

pub fn layer_norm(host: &Host, norm: &LayerNorm, output: Output) -> Result<()> {
    with_real!(norm.x.dtype().real(), T => run::<T>(host, norm, output))
}

fn run<T: Real>(host: &Host, norm: &LayerNorm, output: Output) -> Result<()> {
    let lane = Layout::dense(&norm.x.shape()[norm.batch_rank..], Order::RowMajor)?;
    let read = |terms: Option<View>, default: T| -> Result<Vec<T>> {
        let mut values = scratch::filled(default, lane.len())?;
        terms.into_iter().for_each(|terms| host.copy(terms, Output::of_slice(&mut values, &lane)));
        Ok(values)
    };
    let (gains, shifts) = (read(norm.gain, T::ONE)?, read(norm.shift, T::ZERO)?);
    let (count, work) = (lane.len() as f64, WORK * norm.x.len());
    for_each_item(
        host,
        norm.batch_rank,
        [norm.x],
        output,
        work,
        |[x]: [&[T]; 1], output: &mut [T]| {
            simd::dispatch(
                #[inline(always)]
                || {
                    let mean =
                        T::of(if norm.is_centred { sum_of(x, x, |x, _| x) / count } else { 0.0 });
                    let mut squares = sum_of(x, x, |x, _| (x - mean) * (x - mean));
                    if !squares.is_finite() {
                        squares = x.iter().map(|&x| (x - mean).convert::<f64>().powi(2)).sum();
                    }
                    let factor = T::of((squares / count + norm.epsilon).sqrt().recip());
                    let terms = x.iter().zip(gains.iter().zip(&shifts));
                    for (result, (&x, (&gain, &shift))) in output.iter_mut().zip(terms) {
                        *result = (x - mean) * factor * gain + shift;
                    }
                },
            );
        },
    )
}
