//! Gathers, scatters and swaps.

use nd4rs_core::{Output, Result, View};
use nd4rs_cpu as cpu;
use nd4rs_cuda as cuda;
use nd4rs_spec::{Combine, PickedSlices, Picks};

use crate::Context;

impl Context {
    /// Copies the picked slices of `source` to those of `target` along `axis`.
    pub fn gather(&self, source: View, picks: &Picks, target: Output, axis: usize) -> Result<()> {
        if picks.is_empty() {
            return Ok(());
        }
        if source.dtype() != target.dtype() && self.gpu_for(&[target]).is_some() {
            let gathered = self.scratch(source.dtype(), target.shape(), target.order())?;
            self.gather(source, picks, gathered.output(), axis)?;
            return self.copy(gathered.view(), target);
        }
        let on_gpu = |gpu: &_| {
            let each = picks.slices_of(&target, axis)?;
            let slices = PickedSlices::gather(source, picks, target, axis, &each);
            cuda::picks::combine(gpu, Combine::Replace, &slices)
        };
        self.run(&[source], &[target], on_gpu, |host| {
            cpu::picks::gather(host, source, picks, target, axis)
        })
    }

    /// Combines the slices of `updates` along `axis` into the picked ones of `target`, first to
    /// last.
    pub fn scatter(
        &self,
        combine: Combine,
        updates: View,
        axis: usize,
        target: Output,
        picks: &Picks,
    ) -> Result<()> {
        if picks.is_empty() {
            return Ok(());
        }
        if updates.dtype() != target.dtype() {
            let converted = self.duplicate(updates, target.dtype(), updates.order())?;
            return self.scatter(combine, converted.view(), axis, target, picks);
        }
        let on_gpu = |gpu: &_| {
            let each = picks.slices_of(&updates, axis)?;
            let slices = PickedSlices::scatter(updates, axis, &each, target, picks);
            cuda::picks::combine(gpu, combine, &slices)
        };
        self.run(&[updates], &[target], on_gpu, |host| {
            cpu::picks::scatter(host, combine, updates, axis, target, picks)
        })
    }

    /// Swaps the first picked slice with the second, the third with the fourth, and so on. No slice
    /// is picked twice. `step` is the distance between neighbouring slices of the array.
    pub fn swap(&self, array: Output, picks: &Picks, step: isize) -> Result<()> {
        if !picks.is_empty() {
            cpu::picks::swap(self.on_host(&[], &[array])?, array, picks, step);
        }
        Ok(())
    }
}
