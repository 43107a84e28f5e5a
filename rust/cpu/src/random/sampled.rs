//! Draws that take any number of random words. They use Philox whatever the generator's algorithm,
//! count positions in row-major order, and accept an output of any type.

use std::convert::Infallible;

use nd4rs_core::{DType, Generator, Order, Output, Result};
use nd4rs_host::Host;
use rand::distr::Uniform;
use rand::{RngExt, TryRng};
use rand_distr::{Gamma, Poisson};

use super::tiles::{RUN, Tiles};
use super::units;

/// The work of one draw, in streamed elements.
const WORK: usize = 64;

pub const MOST_POISSON_RATE: f64 = Poisson::<f64>::MAX_LAMBDA;

/// The words of one branch of a generator, in turn.
pub(super) struct Stream {
    branch: Generator,
    block: [u32; 4],
    taken: u64,
}

impl Stream {
    pub(super) fn new(generator: Generator, number: usize) -> Self {
        Self { branch: generator.branch(number as u64), block: [0; 4], taken: 0 }
    }
}

impl TryRng for Stream {
    type Error = Infallible;

    #[inline]
    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        let lane = (self.taken % 4) as usize;
        if lane == 0 {
            self.block = self.branch.block(self.taken / 4);
        }
        self.taken += 1;
        Ok(self.block[lane])
    }

    #[inline]
    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        rand::rand_core::utils::next_u64_via_u32(self)
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        rand::rand_core::utils::fill_bytes_via_next_word(bytes, || self.try_next_u32())
    }
}

/// A distribution that is set up again only when its parameters change.
pub(super) struct Remembered<D, F, const N: usize> {
    make: F,
    last: Option<([f64; N], D)>,
}

impl<D, F: Fn([f64; N]) -> D, const N: usize> Remembered<D, F, N> {
    pub(super) fn new(make: F) -> Self {
        Self { make, last: None }
    }

    pub(super) fn of(&mut self, parameters: [f64; N]) -> &D {
        self.last.take_if(|last| last.0 != parameters);
        &self.last.get_or_insert_with(|| (parameters, (self.make)(parameters))).1
    }
}

/// The lists of parameters have one length, and repeat along the output.
fn fill_cyclically<D, const N: usize>(
    host: &Host,
    generator: Generator,
    parameters: [&[f64]; N],
    output: Output,
    make: fn([f64; N]) -> D,
    sample: fn(&D, &mut Stream) -> f64,
) -> Result<()> {
    Tiles::new(host, &[], output, Order::RowMajor)?.fill(WORK, &|start, values: &mut [f64], _| {
        let mut stream = Stream::new(generator, start);
        let mut law = Remembered::new(make);
        let period = parameters[0].len();
        for (value, at) in
            values.iter_mut().zip((start % period..period).chain((0..period).cycle()))
        {
            *value = sample(law.of(parameters.map(|list| list[at])), &mut stream);
        }
    });
    Ok(())
}

/// `shapes` and `rates` are positive and finite, have one length, and repeat along the output.
pub fn gamma(
    host: &Host,
    generator: Generator,
    shapes: &[f64],
    rates: &[f64],
    output: Output,
) -> Result<()> {
    let make = |[shape, rate]: [f64; 2]| {
        Gamma::new(shape, 1.0 / rate).expect("the op checks the parameters")
    };
    fill_cyclically(host, generator, [shapes, rates], output, make, |law, stream| {
        stream.sample(law)
    })
}

/// `rates` lie from 0 to [`MOST_POISSON_RATE`], and repeat along the output.
pub fn poisson(host: &Host, generator: Generator, rates: &[f64], output: Output) -> Result<()> {
    let make = |[rate]: [f64; 1]| {
        (rate > 0.0).then(|| Poisson::new(rate).expect("the op checks the rates"))
    };
    fill_cyclically(host, generator, [rates], output, make, |law, stream| {
        law.as_ref().map_or(0.0, |law| stream.sample(law))
    })
}

/// Draws each of `from` and the `more` integers after it equally often. The sum wraps, which serves
/// UINT64.
pub fn integers(
    host: &Host,
    generator: Generator,
    from: i64,
    more: u64,
    output: Output,
) -> Result<()> {
    let law = Uniform::new_inclusive(0, more).expect("an inclusive range from 0 is never empty");
    Tiles::new(host, &[], output, Order::RowMajor)?.fill(
        WORK / 4,
        &|start, values: &mut [i64], _| {
            let mut stream = Stream::new(generator, start);
            values.fill_with(|| from.wrapping_add_unsigned(stream.sample(law)));
        },
    );
    Ok(())
}

/// As [`integers`], from `from` to before `from + span`, but with nd4j-native's numbers where it
/// has sensible ones.
pub fn uniform_integers(
    host: &Host,
    generator: Generator,
    from: i64,
    span: u64,
    output: Output,
) -> Result<()> {
    // In a longer span, even 53 bits would favour some values noticeably.
    if generator.is_philox() || !matches!(output.dtype(), DType::I32 | DType::I64) || span > 1 << 32
    {
        return integers(host, generator, from, span.saturating_sub(1), output);
    }
    Tiles::new(host, &[], output, Order::RowMajor)?.fill(
        WORK / 8,
        &|start, values: &mut [i64], _| {
            let mut units = [0.0_f64; RUN];
            units::fill(generator, start, &mut units[..values.len()]);
            values
                .iter_mut()
                .zip(units)
                .for_each(|(value, unit)| *value = from + (unit * span as f64) as i64);
        },
    );
    Ok(())
}

/// Fills each row of the matrix `output` with class numbers, drawn by the softmax of that row of
/// `logits`, in which the largest value is finite.
pub fn classes(
    host: &Host,
    generator: Generator,
    mut logits: Vec<f64>,
    output: Output,
) -> Result<()> {
    if output.is_empty() {
        return Ok(());
    }
    let (classes, samples) = (logits.len() / output.shape()[0], output.shape()[1]);
    for row in logits.chunks_mut(classes) {
        let (largest, mut sum) = (row.iter().copied().fold(f64::NEG_INFINITY, f64::max), 0.0);
        for logit in row.iter_mut() {
            sum += (*logit - largest).exp();
            *logit = sum;
        }
        // The last sums become exactly 1, which no unit value reaches.
        row.iter_mut().for_each(|partial| *partial /= sum);
    }
    Tiles::new(host, &[], output, Order::RowMajor)?.fill(WORK, &|start, values: &mut [i64], _| {
        let mut stream = Stream::new(generator, start);
        for (i, value) in values.iter_mut().enumerate() {
            let sums = &logits[(start + i) / samples * classes..][..classes];
            let unit = stream.random::<f64>();
            *value = sums.partition_point(|&sum| sum <= unit) as i64;
        }
    });
    Ok(())
}
