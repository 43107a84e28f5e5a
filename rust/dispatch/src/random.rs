//! Random arrays. The CPU's kernels of the same names have the contracts.

use nd4rs_core::{DType, Generator, Order, Output, Result, Tensor, View};
use nd4rs_cpu as cpu;
pub use nd4rs_cpu::random::sampled::MOST_POISSON_RATE;
use nd4rs_cpu::random::{rearranged, sampled};
use nd4rs_cuda as cuda;
use nd4rs_spec::Reduction;
use nd4rs_spec::formulas::comparison::{Condition, MATCHES};
use nd4rs_spec::random::{Distribution, Mask, Probabilities};

use crate::{Context, fetch};

impl Context {
    pub fn draw(
        &self,
        distribution: Distribution,
        generator: Generator,
        inputs: &[View],
        output: Output,
    ) -> Result<()> {
        self.run(
            inputs,
            &[output],
            |gpu| cuda::random::draw(gpu, distribution, generator, inputs, output),
            |host| cpu::random::draw(host, distribution, generator, inputs, output),
        )
    }

    pub fn choose(
        &self,
        generator: Generator,
        values: &[f64],
        probabilities: &[f64],
        output: Output,
    ) -> Result<()> {
        self.run(
            &[],
            &[output],
            |gpu| cuda::random::choose(gpu, generator, values, probabilities, output),
            |host| cpu::random::choose(host, generator, values, probabilities, output),
        )
    }

    pub fn binomial(
        &self,
        generator: Generator,
        trials: u64,
        probabilities: Probabilities,
        output: Output,
    ) -> Result<()> {
        self.run(
            probabilities.inputs(),
            &[output],
            |gpu| cuda::random::binomial(gpu, generator, trials, probabilities, output),
            |host| cpu::random::binomial(host, generator, trials, probabilities, output),
        )
    }

    /// Drops elements of `values`, which may coincide with `output`. Which ones depends on `dtype`
    /// and on the row-major position in the shape `noise`, which broadcasts to theirs.
    pub fn apply_mask(
        &self,
        mask: Mask,
        generator: Generator,
        dtype: DType,
        noise: &[usize],
        values: View,
        output: Output,
    ) -> Result<()> {
        let mut shared = None;
        if noise != values.shape() {
            let units = self.scratch(dtype.real(), noise, Order::RowMajor)?;
            let uniform = Distribution::Uniform { from: 0.0, to: 1.0 };
            self.draw(uniform, generator, &[], units.output())?;
            let spread = self.scratch(dtype.real(), values.shape(), Order::RowMajor)?;
            self.copy(units.view(), shared.insert(spread).output())?;
        }
        let inputs: Vec<View> =
            [values].into_iter().chain(shared.as_ref().map(Tensor::view)).collect();
        self.run(
            &inputs,
            &[output],
            |gpu| cuda::random::apply_mask(gpu, mask, generator, dtype, &inputs, output),
            |host| cpu::random::apply_mask(host, mask, generator, dtype, &inputs, output),
        )
    }

    /// An element that is not between the bounds, which count as inside, or that is NaN.
    pub fn first_outside(
        &self,
        view: View,
        least: f64,
        most: f64,
        allows_nan: bool,
    ) -> Result<Option<f64>> {
        if !view.is_fresh_on_host() && self.count_outside(view, least, most)? == 0 {
            return Ok(None);
        }
        cpu::random::first_outside(self.on_cpu(&[], &[])?, view.fetched()?, least, most, allows_nan)
    }

    /// Counts NaNs too.
    fn count_outside(&self, view: View, low: f64, high: f64) -> Result<i64> {
        let outside = Condition { of_magnitude: false, centre: 0.0, low, high, negated: true };
        let count = self.scratch(DType::I64, &[], Order::RowMajor)?;
        let counting = Reduction { map: Some(&MATCHES), ..Reduction::SUM };
        let all_axes = vec![true; view.rank()];
        self.reduce(counting, &[view], &all_axes, &outside.params(0.0), count.output())?;
        let mut fetched = [0];
        fetch(count.view(), &mut fetched)?;
        Ok(fetched[0])
    }

    pub fn draw_gamma(
        &self,
        generator: Generator,
        shapes: &[f64],
        rates: &[f64],
        output: Output,
    ) -> Result<()> {
        sampled::gamma(self.on_cpu(&[], &[output])?, generator, shapes, rates, output)
    }

    pub fn draw_poisson(&self, generator: Generator, rates: &[f64], output: Output) -> Result<()> {
        sampled::poisson(self.on_cpu(&[], &[output])?, generator, rates, output)
    }

    pub fn draw_integers(
        &self,
        generator: Generator,
        from: i64,
        more: u64,
        output: Output,
    ) -> Result<()> {
        sampled::integers(self.on_cpu(&[], &[output])?, generator, from, more, output)
    }

    pub fn draw_uniform_integers(
        &self,
        generator: Generator,
        from: i64,
        span: u64,
        output: Output,
    ) -> Result<()> {
        sampled::uniform_integers(self.on_cpu(&[], &[output])?, generator, from, span, output)
    }

    pub fn draw_classes(
        &self,
        generator: Generator,
        logits: Vec<f64>,
        output: Output,
    ) -> Result<()> {
        sampled::classes(self.on_cpu(&[], &[output])?, generator, logits, output)
    }

    pub fn shuffle(&self, generator: Generator, input: View, output: Output) -> Result<()> {
        rearranged::shuffle(self.on_cpu(&[input], &[output])?, generator, input, output)
    }

    pub fn random_crop(&self, generator: Generator, input: View, output: Output) -> Result<()> {
        rearranged::crop(self.on_cpu(&[input], &[output])?, generator, input, output)
    }
}
