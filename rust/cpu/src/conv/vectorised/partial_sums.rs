//! The gradient at few weights offers threads little to share but the windows. So parts of those
//! are summed apart, and then added in order.

use nd4rs_core::Result;
use nd4rs_host::simd;
use nd4rs_spec::number::Number;

use super::jobs::Buffer;
use super::problem::{Problem, Weights};
use crate::gemm::product::Matrix;

/// Of all the parts' gradients together.
const MOST_ELEMENTS: usize = 512 << 10;
const MOST_PARTS: usize = 32;
/// In each part.
const FEWEST_WINDOWS: usize = 1024;

/// Where each part's gradient goes. The first part's is the whole's place.
#[derive(Clone, Copy)]
pub struct PartialSums<T> {
    pub parts: usize,
    whole: Weights<T>,
    second: Weights<T>,
    len: usize,
}

impl<T: Number> PartialSums<T> {
    pub fn of(self, part: usize, group: usize) -> Matrix<T> {
        match part {
            0 => self.whole.of(group),
            _ => self.second.of(group).from((part - 1) * self.len, 0),
        }
    }
}

/// `write` fills every part. Their number depends only on the sizes, and is at most `grains`.
///
/// # Safety
/// The problem is valid, and seeks the weights.
pub unsafe fn add_up<T: Number>(
    problem: &Problem<T>,
    grains: usize,
    write: &dyn Fn(PartialSums<T>) -> Result<()>,
) -> Result<()> {
    let Problem { host, sizes, .. } = problem;
    let depth = sizes.channels * sizes.taps();
    let len = sizes.groups * sizes.filters * depth;
    let by_windows = sizes.examples * sizes.windows() / FEWEST_WINDOWS;
    let parts = 1 << by_windows.min(MOST_ELEMENTS / len).min(grains).clamp(1, MOST_PARTS).ilog2();
    let memory = Buffer::<T>::new(host, (parts - 1) * len)?;
    let second = Weights {
        of_first_group: Matrix { column_stride: depth as isize, ..memory.start() },
        group_stride: (sizes.filters * depth) as isize,
    };
    let sums = PartialSums { parts, whole: problem.weights, second, len };
    write(sums)?;
    if parts > 1 {
        host.for_each_range(sizes.groups * sizes.filters, parts * len, &|filters| {
            for (group, filter) in filters.map(|it| (it / sizes.filters, it % sizes.filters)) {
                let run = |part| sums.of(part, group).from(0, filter).first;
                // SAFETY: each filter's weights are a run, and this task has those of its filters.
                (1..parts).for_each(|part| unsafe { add_run(run(part), run(0), depth) });
            }
        });
    }
    Ok(())
}

/// # Safety
/// Both runs have this length, and they are apart.
unsafe fn add_run<T: Number>(terms: *const T, totals: *mut T, len: usize) {
    simd::dispatch(
        #[inline(always)]
        // SAFETY: the caller's guarantees.
        || unsafe { simd::map([terms, totals], [totals], len, |[x, y]: [T; 2]| [x.plus(y)]) },
    );
}
