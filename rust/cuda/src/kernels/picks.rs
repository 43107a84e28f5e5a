//! Gathers and scatters.

use nd4rs_core::Result;
use nd4rs_core::memory::scratch;
use nd4rs_spec::{Combine, PickedSlices};

use super::launcher::{Launcher, Operand, as_bits, or_decline, suffix, widened};
use super::space::{Space, axes_of};
use crate::driver::Kernel;

#[repr(C)]
struct PickArguments {
    combine: Combine,
    groups: usize,
    table: u64,
    target: Operand,
    source: Operand,
    slice: Space<2>,
}

/// Combines each source into its target, first to last. Two targets are the same or do not overlap.
pub fn combine(launcher: &Launcher, combine: Combine, slices: &PickedSlices) -> Result<Option<()>> {
    let (target, source) = slices.origins();
    // A source in plain host memory would be uploaded only as far as its one slice reaches.
    if !source.is_placed() {
        return Ok(None);
    }
    let dtype = if combine == Combine::Replace { as_bits(target.dtype()) } else { target.dtype() };
    let target = target.reinterpreted(dtype);
    let views = [target.view(), source.reinterpreted(dtype)];
    let slice = or_decline!(Space::in_memory_order(axes_of(target.shape(), &views)));
    let mut pairs: Vec<(isize, isize)> = scratch::collect(slices.distances())?;
    scratch::sort_by(&mut pairs, |a, b| a.0.cmp(&b.0))?;
    let groups = || pairs.chunk_by(|a, b| a.0 == b.0);
    let count = groups().count();
    let mut table: Vec<i64> = scratch::with_capacity(2 * count + pairs.len())?;
    table.extend(groups().map(|group| group[0].0 as i64));
    table.extend(groups().scan(0, |end, group| {
        *end += group.len() as i64;
        Some(*end)
    }));
    table.extend(pairs.iter().map(|pair| pair.1 as i64));
    let table = launcher.upload(&table)?;
    let source = Operand::at(launcher.address(source)?, views[1]);
    let arguments = PickArguments {
        combine,
        groups: count,
        table,
        target: launcher.output(target)?,
        source,
        slice,
    };
    let kernel = Kernel { module: "picks", name: ["picks", suffix(widened(dtype.computed_as()))] };
    // SAFETY: the slices lie inside two arrays, which are on the GPU.
    unsafe { launcher.over_indices(kernel, count * slice.count, &arguments) }
}
