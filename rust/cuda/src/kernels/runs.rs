//! Arrays as the quick kernels read and write them: four places at a time, with 32-bit offsets.

use nd4rs_core::DType;
use smallvec::SmallVec;

use super::launcher::{MOST_THREADS, Operand, WARP};
use super::space::{Axis, Space};

pub const RUN: usize = 4;
/// The runs that a thread of a folding kernel reads at once.
pub const RUNS_HELD: usize = 4;

/// The kernels' indices may pass the end by a grid's width, and must not wrap.
const MOST_PLACES: usize = i32::MAX as usize;
const WIDEST_LOAD: usize = 16;

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Divisor {
    multiplier: u32,
    shift: u32,
}

impl Divisor {
    /// The divisor is from 1 to 2^31.
    pub fn new(divisor: usize) -> Self {
        let (divisor, power) = (divisor as u64, divisor.next_power_of_two() as u64);
        Self { multiplier: (((power - divisor) << 32) / divisor + 1) as u32, shift: power.ilog2() }
    }
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Walk<const N: usize, const AXES: usize = 4> {
    sides: [Divisor; AXES],
    steps: [[u32; N]; AXES],
}

impl<const N: usize, const AXES: usize> Default for Walk<N, AXES> {
    fn default() -> Self {
        Self { sides: [Divisor::default(); AXES], steps: [[0; N]; AXES] }
    }
}

impl<const N: usize, const AXES: usize> Walk<N, AXES> {
    /// There is none if the space is empty, has too many axes, or passes 32 bits.
    pub fn of(space: &Space<N>) -> Option<Self> {
        let reach = |i: usize| {
            let along =
                |(side, strides): Axis<N>| strides[i].unsigned_abs().saturating_mul(side - 1);
            space.axes().map(along).fold(0, usize::saturating_add)
        };
        let fits = space.rank <= AXES
            && (1..=MOST_PLACES).contains(&space.count)
            && (0..N).all(|i| reach(i) <= MOST_PLACES);
        if !fits {
            return None;
        }
        let (mut walk, mut covered) = (Self::default(), [0_u32; N]);
        for axis in 0..AXES {
            let (side, strides) = (space.sides[axis], space.strides[axis].map(|it| it as u32));
            walk.sides[axis] = Divisor::new(side);
            walk.steps[axis] = std::array::from_fn(|i| strides[i].wrapping_sub(covered[i]));
            covered = strides.map(|stride| stride.wrapping_mul(side as u32));
        }
        Some(walk)
    }
}

#[repr(u32)]
#[derive(Clone, Copy, Default, PartialEq)]
enum Access {
    Packed,
    Repeated,
    Strided,
    #[default]
    Immediate,
    PackedHalf,
    PackedBfloat16,
    PackedShort,
    PackedBool,
    Converted,
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Runs {
    operand: Operand,
    whole: Access,
    cut_short: Access,
    walk: Walk<1>,
}

/// How an array's runs lie, which is known before it is brought to the GPU.
#[derive(Clone, Copy)]
pub struct RunsLayout {
    walk: Walk<1>,
    /// The stride within a run, if no run leaves its row.
    inner_stride: Option<isize>,
    rows_start_on_runs: bool,
    has_whole_runs: bool,
}

impl RunsLayout {
    /// The axes are outermost first. Runs start afresh after each `period` places.
    pub fn new(
        axes: impl DoubleEndedIterator<Item = (usize, isize)>,
        period: usize,
    ) -> Option<Self> {
        let space = Space::in_order(axes.map(|(side, stride)| (side, [stride])))?;
        let has_whole_runs = period.is_multiple_of(RUN);
        let is_in_step = has_whole_runs || period == space.count;
        let stays_in_row = space.rank <= 1 || space.sides[0].is_multiple_of(RUN);
        let mut outer = space.axes().rev().skip(1);
        Some(Self {
            walk: Walk::of(&space)?,
            inner_stride: (is_in_step && stays_in_row).then_some(space.strides[0][0]),
            rows_start_on_runs: outer.all(|(_, [stride])| stride % RUN as isize == 0),
            has_whole_runs,
        })
    }

    /// For an array of type `stored`, in a kernel that works in FLOAT or DOUBLE.
    pub fn of(self, operand: Operand, stored: DType, computed: DType) -> Runs {
        let load_bytes = (RUN * stored.width()).min(WIDEST_LOAD) as u64;
        let is_packed = self.inner_stride == Some(1)
            && self.rows_start_on_runs
            && operand.first.is_multiple_of(load_bytes);
        let singly = match operand.first {
            0 => Access::Immediate,
            _ if stored == computed => Access::Strided,
            _ => Access::Converted,
        };
        let whole = match (singly, stored) {
            (Access::Strided, _) if is_packed => Access::Packed,
            (Access::Strided, _) if self.inner_stride == Some(0) => Access::Repeated,
            (Access::Converted, _) if !is_packed || computed != DType::F32 => singly,
            (Access::Converted, DType::F16) => Access::PackedHalf,
            (Access::Converted, DType::BF16) => Access::PackedBfloat16,
            (Access::Converted, DType::I16) => Access::PackedShort,
            (Access::Converted, DType::Bool) => Access::PackedBool,
            _ => singly,
        };
        let cut_short = if self.has_whole_runs { whole } else { singly };
        Runs { operand, whole, cut_short, walk: self.walk }
    }
}

/// How blocks share out the folding of lanes.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Shares {
    pub results: u32,
    lane: u32,
    width: u32,
    pub splits: u32,
}

/// The lanes of some arrays, as `shares.cuh` folds them.
pub struct Folding<const N: usize> {
    pub shares: Shares,
    pub blocks: usize,
    /// The end of the kernel's name.
    pub direction: &'static str,
    pub layouts: [RunsLayout; N],
}

impl<const N: usize> Folding<N> {
    /// Whole waves, whether two, three or four blocks fit at once.
    const BLOCKS_PER_MULTIPROCESSOR: usize = 24;
    /// A thread's share of a lane must pay for the fold that follows it.
    const LEAST_BATCHES: usize = 4;

    /// The totals of a split lie in the order of `results`.
    pub fn new(results: &Space<N>, lane: &Space<N>, multiprocessors: usize) -> Option<Self> {
        let is_across = results.closest() < lane.closest() && results.count >= RUN;
        let (outer, inner) = if is_across { (lane, results) } else { (results, lane) };
        let layout = |i: usize| {
            let axes = outer.axes().chain(inner.axes());
            RunsLayout::new(axes.map(|(side, strides)| (side, strides[i])), inner.count)
        };
        let layouts = (0..N).map(layout).collect::<Option<SmallVec<[_; 3]>>>()?;
        let layouts = std::array::from_fn(|i| layouts[i]);
        // The runs that a thread reads past the last row must not wrap around.
        if is_across && results.count * (lane.count + MOST_THREADS * RUNS_HELD) > 2 * MOST_PLACES {
            return None;
        }
        let (width, results_per_block, places_at_once) = if is_across {
            let width = results.count.div_ceil(RUN).next_power_of_two().min(WARP);
            (width, width * RUN, MOST_THREADS / width * RUNS_HELD)
        } else {
            let batches = lane.count.div_ceil(RUN * RUNS_HELD);
            // Eight threads read whole cache lines.
            let width = (batches / Self::LEAST_BATCHES).max(batches.min(8));
            let width = width.next_power_of_two().min(MOST_THREADS);
            (width, MOST_THREADS / width, width * RUN * RUNS_HELD)
        };
        let groups = results.count.div_ceil(results_per_block);
        let most_splits = lane.count / (places_at_once * Self::LEAST_BATCHES);
        let wanted_splits = multiprocessors * Self::BLOCKS_PER_MULTIPROCESSOR / groups;
        let splits = wanted_splits.min(most_splits).max(1);
        let [results, lane, width, splits_32] =
            [results.count, lane.count, width, splits].map(|count| count as u32);
        Some(Self {
            shares: Shares { results, lane, width, splits: splits_32 },
            blocks: groups * splits,
            direction: if is_across { "across" } else { "along" },
            layouts,
        })
    }

    pub fn is_along(&self) -> bool {
        self.direction == "along"
    }

    /// Leaves each lane whole, if the lanes alone keep the GPU busy.
    pub fn prefer_whole_lanes(&mut self, multiprocessors: usize) {
        let groups = self.blocks / self.shares.splits as usize;
        if 2 * groups >= 3 * multiprocessors {
            (self.blocks, self.shares.splits) = (groups, 1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_divisor_is_exact_up_to_the_last_index() {
        let edges = [1, 2, 3, 7, 49, 641, 65_535, 65_537, (1 << 30) + 1, MOST_PLACES];
        for divisor in edges {
            let Divisor { multiplier, shift } = Divisor::new(divisor);
            let last_multiple = MOST_PLACES / divisor * divisor;
            for number in edges.into_iter().chain([0, last_multiple - 1, last_multiple]) {
                let high = ((number as u64 * u64::from(multiplier)) >> 32) as u32;
                assert_eq!(((high + number as u32) >> shift) as usize, number / divisor);
            }
        }
    }
}
