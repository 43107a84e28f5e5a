//! Kernels that need a whole lane at once. A lane is all that lies along the marked axes, in
//! row-major order. An output may coincide with an input. One with an element for each lane has
//! size one on the marked axes.

use nd4rs_core::{Output, Result, View};
use nd4rs_cpu as cpu;
use nd4rs_cuda as cuda;
use nd4rs_cuda::lanes::{LaneTask, normalise};
use nd4rs_spec::{Direction, IndexReduction, Scan};

use crate::Context;

impl Context {
    pub fn softmax(&self, x: View, along: &[bool], output: Output) -> Result<()> {
        let inputs = &[x];
        self.run(
            inputs,
            &[output],
            |gpu| normalise(gpu, LaneTask::Softmax, inputs, along, output),
            |host| cpu::lanes::softmax(host, x, along, output),
        )
    }

    pub fn softmax_gradient(
        &self,
        x: View,
        gradient: View,
        along: &[bool],
        output: Output,
    ) -> Result<()> {
        let inputs = &[x, gradient];
        self.run(
            inputs,
            &[output],
            |gpu| normalise(gpu, LaneTask::SoftmaxGradient, inputs, along, output),
            |host| cpu::lanes::softmax_gradient(host, x, gradient, along, output),
        )
    }

    /// Gives each lane mean 0 and (biased) standard deviation 1.
    pub fn standardise(&self, x: View, along: &[bool], output: Output) -> Result<()> {
        let inputs = &[x];
        self.run(
            inputs,
            &[output],
            |gpu| normalise(gpu, LaneTask::Standardise, inputs, along, output),
            |host| cpu::lanes::standardise(host, x, along, output),
        )
    }

    pub fn standardise_gradient(
        &self,
        x: View,
        gradient: View,
        along: &[bool],
        output: Output,
    ) -> Result<()> {
        let inputs = &[x, gradient];
        self.run(
            inputs,
            &[output],
            |gpu| normalise(gpu, LaneTask::StandardiseGradient, inputs, along, output),
            |host| cpu::lanes::standardise_gradient(host, x, gradient, along, output),
        )
    }

    /// Writes the index within each lane that the reduction picks, or -1.
    pub fn index_of(
        &self,
        reduction: IndexReduction,
        x: View,
        along: &[bool],
        output: Output,
    ) -> Result<()> {
        self.run(
            &[x],
            &[output],
            |gpu| cuda::lanes::index_of(gpu, reduction, x, along, output),
            |host| cpu::search::index_of(host, reduction, x, along, output),
        )
    }

    /// Writes 1 at the first largest value of each lane, and 0 elsewhere.
    pub fn mark_largest(&self, x: View, along: &[bool], output: Output) -> Result<()> {
        self.run(
            &[x],
            &[output],
            |gpu| cuda::lanes::mark_largest(gpu, x, along, output),
            |host| cpu::search::mark_largest(host, x, along, output),
        )
    }

    /// Writes the running totals of each lane.
    pub fn scan(&self, scan: Scan, x: View, along: &[bool], output: Output) -> Result<()> {
        cpu::scan::scan(self.on_cpu(&[x], &[output])?, scan, x, along, output)
    }

    /// Writes the gradient of running products.
    pub fn product_gradient(
        &self,
        scan: Scan,
        x: View,
        gradient: View,
        along: &[bool],
        output: Output,
    ) -> Result<()> {
        let host = self.on_cpu(&[x, gradient], &[output])?;
        cpu::scan::product_gradient(host, scan, x, gradient, along, output)
    }

    /// Writes each lane in order, with NaN last.
    pub fn sort(
        &self,
        x: View,
        along: &[bool],
        direction: Direction,
        output: Output,
    ) -> Result<()> {
        cpu::sort::sort(self.on_cpu(&[x], &[output])?, x, along, direction, output)
    }

    /// Writes the places of each lane's first values in that direction, as many as the output's
    /// lanes hold. They are in the order of their values, or else rising.
    pub fn leading_places(
        &self,
        x: View,
        along: &[bool],
        direction: Direction,
        by_value: bool,
        output: Output,
    ) -> Result<()> {
        let host = self.on_cpu(&[x], &[output])?;
        cpu::sort::leading_places(host, x, along, direction, by_value, output)
    }

    /// Writes the value at `position` in each lane as if that were sorted, interpolating.
    pub fn quantile(&self, x: View, along: &[bool], position: f64, output: Output) -> Result<()> {
        cpu::sort::quantile(self.on_cpu(&[x], &[output])?, x, along, position, output)
    }
}
