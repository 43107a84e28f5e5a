//! A formula at every index, and elements that follow from their indices.

use nd4rs_core::{DType, Output, Result, View};
use nd4rs_cpu as cpu;
use nd4rs_cuda as cuda;
use nd4rs_spec::{Formula, Map, Params, shared_type};

use crate::Context;

impl Context {
    /// Writes `formula` of the inputs, which broadcast to the outputs' common shape, working in
    /// their [`shared_type`]. An output may coincide with an input.
    #[inline]
    pub fn map(
        &self,
        formula: &Formula,
        inputs: &[View],
        outputs: &[Output],
        params: &Params,
    ) -> Result<()> {
        self.map_as(shared_type(inputs), formula, inputs, outputs, params)
    }

    /// As [`Self::map`], working in `shared`.
    #[inline]
    pub fn map_as(
        &self,
        shared: DType,
        formula: &Formula,
        inputs: &[View],
        outputs: &[Output],
        params: &Params,
    ) -> Result<()> {
        self.run_map(Map::new(formula, shared, params), inputs, outputs)
    }

    #[inline]
    pub(crate) fn run_map(&self, map: Map, inputs: &[View], outputs: &[Output]) -> Result<()> {
        if outputs[0].is_empty() {
            return Ok(());
        }
        self.run(
            inputs,
            outputs,
            |gpu| cuda::map::map(gpu, map, inputs, outputs),
            |host| {
                cpu::map::map(host, map, inputs, outputs);
                Ok(())
            },
        )
    }

    /// start, start + step, and so on, in row-major order.
    pub fn count_floats(&self, start: f64, step: f64, output: Output) -> Result<()> {
        self.run(
            &[],
            &[output],
            |gpu| cuda::indices::count_floats(gpu, start, step, output),
            |host| cpu::sequence::count_floats(host, start, step, output),
        )
    }

    /// Sets the element at each index to `start` plus the sum of the index times `steps`, wrapping.
    pub fn count_integers(&self, start: i64, steps: &[i64], output: Output) -> Result<()> {
        self.run(
            &[],
            &[output],
            |gpu| cuda::indices::count_integers(gpu, start, steps, output),
            |host| cpu::sequence::count_integers(host, start, steps, output),
        )
    }
}
