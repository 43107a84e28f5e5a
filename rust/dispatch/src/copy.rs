//! Copies between any layouts and types.

use nd4rs_core::memory::scratch;
use nd4rs_core::{DType, Element, Layout, Order, Output, Result, Subview, Tensor, View, Write};
use nd4rs_host::Host;

use crate::Context;

/// What it costs to start a copy, in streamed elements.
const WORK_PER_COPY: usize = 400;

impl Context {
    /// Copies `source`, broadcast and converted as needed. The two coincide or do not overlap.
    #[inline]
    pub fn copy(&self, source: View, target: Output) -> Result<()> {
        if source.is_placed() || target.is_placed() {
            return self.copy_placed(source, target);
        }
        self.on_cpu(&[], &[])?.copy(source, target);
        Ok(())
    }

    #[cold]
    fn copy_placed(&self, source: View, target: Output) -> Result<()> {
        if target.is_empty() || source.coincides(&target) {
            return Ok(());
        }
        assert!(!source.overlaps(&target), "a copy's operands overlap");
        // Reading into plain memory leaves the rest of an op on its GPU.
        let source = if target.is_placed() { source } else { source.fetched()? };
        self.run(
            &[source],
            &[target],
            |gpu| gpu.copy(source, target),
            |host| {
                host.copy(source, target);
                Ok(())
            },
        )
    }

    /// A dense copy.
    pub fn duplicate(&self, source: View, dtype: DType, order: Order) -> Result<Tensor> {
        let tensor = self.scratch(dtype, source.shape(), order)?;
        self.copy(source, tensor.output())?;
        Ok(tensor)
    }

    pub fn zero(&self, output: Output) -> Result<()> {
        self.copy(View::scalar(&0_u8), output)
    }

    /// Writes `values` in row-major order.
    pub fn write_values<T: Element>(&self, values: &[T], output: Output) -> Result<()> {
        self.copy(View::of_slice(values, &Layout::dense(output.shape(), Order::RowMajor)?), output)
    }

    /// Copies each pair's source to its target. No two targets share an element, and no target
    /// overlaps a source.
    pub fn copy_each(&self, pairs: &[(Subview, Subview<Write>)]) -> Result<()> {
        if nd4rs_core::device::has_gpu() {
            return pairs.iter().try_for_each(|(from, to)| self.copy(from.view(), to.output()));
        }
        let views: Vec<[View; 2]> =
            scratch::collect(pairs.iter().map(|(from, to)| [from.view(), to.view()]))?;
        let work = views.iter().map(|[_, target]| 2 * target.len() + WORK_PER_COPY).sum();
        let host = self.on_cpu(&[], &[])?;
        host.for_each_range(pairs.len(), work, &|range| {
            for [source, target] in &views[range] {
                // SAFETY: this is a view of an output, whose elements no other task touches.
                host.copy(*source, unsafe { View::as_outputs(std::slice::from_ref(target)) }[0]);
            }
        });
        Ok(())
    }
}

/// Reads an array into a slice of its length, in row-major order. That is how an op reads the
/// inputs that stand for arguments, such as axes, and it does not take the op off its GPU.
pub fn fetch<T: Element>(view: View, elements: &mut [T]) -> Result<()> {
    let layout = Layout::dense(view.shape(), Order::RowMajor)?;
    Host::default().copy(view.fetched()?, Output::of_slice(elements, &layout));
    Ok(())
}

/// As [`fetch`], into a new vector.
pub fn elements_of<T: Element>(view: View) -> Result<Vec<T>> {
    let mut elements = scratch::zeros(view.len())?;
    fetch(view, &mut elements)?;
    Ok(elements)
}
