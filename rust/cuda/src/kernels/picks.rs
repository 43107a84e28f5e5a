//! Gathers and scatters.

use nd4rs_core::View;

use super::launcher::{Operand, as_bits, offload, or_decline, suffix, widened};
use super::space::{Space, axes_of};
use crate::driver::Kernel;

/// How an update changes the value that is there.
#[repr(i64)]
#[derive(Clone, Copy, PartialEq)]
pub enum Combine {
    Replace,
    Add,
    Subtract,
    Multiply,
    Divide,
    ReverseSubtract,
    ReverseDivide,
    Max,
    Min,
}

#[repr(C)]
struct PickArguments {
    combine: Combine,
    groups: usize,
    table: u64,
    target: Operand,
    source: Operand,
    slice: Space<2>,
}

/// Combines slices into others of their shape and type, first to last. Each pair is the distance in elements of a
/// slice from `target`, and of one from `source`.
///
/// # Safety
/// All the slices lie in the arrays that the two views are part of. Two targets are the same or do not overlap.
pub unsafe fn combine(
    combine: Combine,
    target: View,
    source: View,
    pairs: impl Iterator<Item = (isize, isize)>,
) -> bool {
    // A source in plain host memory would be uploaded only as far as its one slice reaches.
    source.can_be_on_device()
        && offload(&[target], |launcher| {
            let dtype = if combine == Combine::Replace { as_bits(target.dtype()) } else { target.dtype() };
            let views = [target.reinterpreted(dtype), source.reinterpreted(dtype)];
            let slice = or_decline!(Space::in_memory_order(axes_of(target.shape(), &views)));
            let mut pairs: Vec<(isize, isize)> = pairs.collect();
            pairs.sort_by_key(|pair| pair.0);
            let groups = || pairs.chunk_by(|a, b| a.0 == b.0);
            let mut table: Vec<i64> = groups().map(|group| group[0].0 as i64).collect();
            let count = table.len();
            table.extend(groups().scan(0, |end, group| {
                *end += group.len() as i64;
                Some(*end)
            }));
            table.extend(pairs.iter().map(|pair| pair.1 as i64));
            let (table, source) = (launcher.upload(&mut table)?, Operand::at(launcher.address(source)?, views[1]));
            let arguments =
                PickArguments { combine, groups: count, table, target: launcher.output(views[0])?, source, slice };
            let kernel = Kernel { module: "picks", name: ["picks", suffix(widened(dtype.computed_as()))] };
            // SAFETY: the caller's guarantee, and both whole arrays are on the GPU.
            unsafe { launcher.over_indices(kernel, count * slice.count, &arguments) }
        })
}
