//! Products into a batch whose planes are runs. A position counts through the examples and then
//! through a plane, so that small planes fill tiles together.

use std::ops::Range;

use nd4rs_host::simd::prefetch;
use nd4rs_host::transfer::copy_short;
use nd4rs_spec::number::Number;

use super::super::jobs::{CACHE_LINE, steps};
use super::super::problem::Images;
use super::super::tile::{self, Addend, Ahead, Tile, UNROLLED, WIDEST, strips};
use super::super::vector::RealVector;
use crate::gemm::product::Matrix;

/// Columns that are packed at once, so that whole cache lines are read.
const PACKED_COLUMNS: usize = 8 * WIDEST;

#[derive(Clone, Copy)]
pub struct Planes<T> {
    /// As [place in the plane, channel], with a row stride of 1.
    pub of_first_example: Matrix<T>,
    pub example_stride: isize,
    pub len: usize,
}

impl<T: Number> Planes<T> {
    /// Each plane of `images` is one row.
    pub fn of(images: Images<T>) -> Self {
        let [example_stride, column_stride, ..] = images.strides;
        let of_first_example = Matrix { first: images.first, row_stride: 1, column_stride };
        Self { of_first_example, example_stride, len: images.sides[1] }
    }

    /// One example, whose planes are the columns.
    pub fn of_matrix(matrix: Matrix<T>, len: usize) -> Self {
        Self { of_first_example: matrix, example_stride: 0, len }
    }

    #[inline(always)]
    pub fn after_channels(self, count: usize) -> Self {
        Self { of_first_example: self.of_first_example.from(0, count), ..self }
    }

    #[inline(always)]
    pub fn at(self, example: usize, place: usize) -> Matrix<T> {
        let in_first = self.of_first_example.from(place, 0);
        let first = in_first.first.wrapping_offset(example as isize * self.example_stride);
        Matrix { first, ..in_first }
    }

    /// Gives each example's share of the positions, and which of them those are, counted from 0.
    #[inline(always)]
    pub fn runs(self, positions: Range<usize>) -> impl Iterator<Item = (Matrix<T>, Range<usize>)> {
        let (mut example, mut place) = (positions.start / self.len, positions.start % self.len);
        let mut done = 0;
        std::iter::from_fn(move || {
            let len = (positions.len() - done).min(self.len - place);
            let run = (self.at(example, place), done..done + len);
            (example, place, done) = (example + 1, 0, done + len);
            (len > 0).then_some(run)
        })
    }

    /// # Safety
    /// The planes and `target` have these positions and channels.
    pub unsafe fn read(self, positions: Range<usize>, channels: usize, target: Matrix<T>) {
        for (run, rows) in self.runs(positions) {
            // SAFETY: the caller's guarantee.
            unsafe { run.copy_to(target.from(rows.start, 0), rows.len(), channels) }
        }
    }

    /// # Safety
    /// As for [`Self::read`], and the planes are writable.
    unsafe fn write(self, positions: Range<usize>, channels: usize, source: Matrix<T>) {
        for (run, rows) in self.runs(positions) {
            // SAFETY: the caller's guarantee.
            unsafe { source.from(rows.start, 0).copy_to(run, rows.len(), channels) }
        }
    }
}

/// The right-hand factor of a row of tiles.
#[derive(Clone)]
pub struct Strip<T> {
    pub b: Matrix<T>,
    pub depth: usize,
    /// Which columns of the whole factor these are.
    pub columns: Range<usize>,
    /// The next strip's. Its columns are prefetched as if they were runs.
    pub next: Matrix<T>,
}

/// Runs of the planes that are to be gathered next. Tiles that have nothing else to prefetch take
/// them one by one, so that memory is read while the processor multiplies.
pub struct Upcoming<T> {
    runs: Matrix<T>,
    channels: Range<usize>,
    len: usize,
}

impl<T: Number> Upcoming<T> {
    /// The planes need not have these positions. Only those in one example are taken.
    pub fn new(planes: Planes<T>, positions: Range<usize>, channels: Range<usize>) -> Self {
        let (example, place) = (positions.start / planes.len, positions.start % planes.len);
        Self {
            runs: planes.at(example, place),
            channels,
            len: positions.len().min(planes.len - place),
        }
    }

    #[inline(always)]
    fn take(&mut self, depth: usize) -> Ahead<T> {
        match self.channels.next() {
            Some(channel) => {
                let pace = (self.len * UNROLLED).div_ceil(depth).min(CACHE_LINE / size_of::<T>());
                Ahead { first: self.runs.from(0, channel).first, pace }
            }
            None => Ahead { first: self.runs.first, pace: 0 },
        }
    }
}

/// The length of the buffer that [`for_each_strip`] needs.
pub fn packing_len(depth: usize) -> usize {
    depth * (PACKED_COLUMNS + WIDEST)
}

/// Visits the strips of some columns of `b`. They are packed first if the rows are the runs.
///
/// # Safety
/// `b` has these columns and `depth` rows, and `packed` has [`packing_len`].
#[inline(always)]
pub unsafe fn for_each_strip<T: Number>(
    b: Matrix<T>,
    depth: usize,
    columns: Range<usize>,
    packed: *mut T,
    mut visit: impl FnMut(Strip<T>),
) {
    let is_packed = b.column_stride == 1 && b.row_stride > 2 * WIDEST as isize;
    let at_once = if is_packed { PACKED_COLUMNS } else { columns.len() };
    for some in steps(columns, at_once) {
        if is_packed {
            // SAFETY: the caller's guarantees.
            unsafe { pack(b.from(0, some.start), depth, some.len(), packed) };
        }
        for (number, columns) in strips(some).enumerate() {
            let (b, next) = if is_packed {
                let first = packed.wrapping_add(number * depth * WIDEST);
                let b = Matrix { first, row_stride: WIDEST as isize, column_stride: 1 };
                (b, Matrix { column_stride: depth as isize, ..b.from(depth, 0) })
            } else {
                (b.from(0, columns.start), b.from(0, columns.end))
            };
            visit(Strip { b, depth, columns, next });
        }
    }
}

/// Lays each strip out by rows.
///
/// # Safety
/// `b` has these sides and a column stride of 1, and `packed` has room.
unsafe fn pack<T: Number>(b: Matrix<T>, depth: usize, columns: usize, packed: *mut T) {
    const ROWS_AHEAD: usize = 8;
    let whole_strips = if columns.is_multiple_of(WIDEST) { columns / WIDEST } else { 0 };
    for row in 0..depth {
        let source = b.from(row, 0).first;
        for line in (0..PACKED_COLUMNS * size_of::<T>()).step_by(CACHE_LINE) {
            prefetch(b.from(row + ROWS_AHEAD, 0).first.wrapping_byte_add(line));
        }
        // SAFETY: the caller's guarantees.
        unsafe {
            let target = |strip: usize| packed.add((strip * depth + row) * WIDEST);
            for strip in 0..whole_strips {
                *target(strip).cast::<[T; WIDEST]>() = *source.add(strip * WIDEST).cast();
            }
            for (strip, columns) in strips(whole_strips * WIDEST..columns).enumerate() {
                copy_short(source.add(columns.start), target(strip), columns.len());
            }
        }
    }
}

#[repr(align(64))]
struct SpareTile([u8; 4 * 64 * WIDEST]);

/// Multiplies panels by a strip, into these positions of the target's first channels. A few that
/// follow the last whole vector round differently, so callers cut positions at whole vectors.
///
/// # Safety
/// The processor has `V`. There is a panel of the strip's depth for every `V::PANEL` positions,
/// filled in whole vectors. The target is writable, and it and any addend have the strip's columns.
#[inline(always)]
pub unsafe fn multiply_strip<V: RealVector>(
    panels: *const V::Element,
    strip: &Strip<V::Element>,
    addend: Addend<V::Element>,
    target: Planes<V::Element>,
    positions: Range<usize>,
    upcoming: &mut Upcoming<V::Element>,
) {
    let (&Strip { b, depth, next, .. }, columns) = (strip, strip.columns.len());
    let (mut example, mut place) = (positions.start / target.len, positions.start % target.len);
    let mut spare = std::mem::MaybeUninit::<SpareTile>::uninit();
    let odd = positions.len() % V::LANES;
    let tiled = positions.len() - if 4 * odd <= V::LANES && b.row_stride == 1 { odd } else { 0 };
    for lane in tiled..positions.len() {
        let (position, panel) =
            (positions.start + lane, panels.wrapping_add(lane / V::PANEL * depth * V::PANEL));
        let c = target.at(position / target.len, position % target.len);
        // SAFETY: the caller's guarantees.
        unsafe { multiply_lane::<V>(panel.add(lane % V::PANEL), strip, addend, c) };
    }
    for (number, positions) in steps(positions.start..positions.start + tiled, V::PANEL).enumerate()
    {
        let mut ahead = |column: usize| match column {
            0..WIDEST => Ahead { first: next.from(0, column).first, pace: UNROLLED },
            _ => upcoming.take(depth),
        };
        let tile = Tile {
            a: panels.wrapping_add(number * depth * V::PANEL),
            b,
            c: target.at(example, place),
            vectors: positions.len().div_ceil(V::LANES),
            columns,
            depth,
            addend,
            ahead: [ahead(2 * number), ahead(2 * number + 1)],
        };
        place += positions.len();
        // SAFETY: the caller's guarantees. Only whole vectors of one example are written in place.
        unsafe {
            if place <= target.len && positions.len().is_multiple_of(V::LANES) {
                tile::multiply::<V>(&tile);
            } else {
                let first: *mut V::Element = (&raw mut (*spare.as_mut_ptr()).0).cast();
                let c = Matrix { first, row_stride: 1, column_stride: V::PANEL as isize };
                if let Addend::Target = addend {
                    first.write_bytes(0, V::PANEL * WIDEST);
                    target.read(positions.clone(), columns, c);
                }
                tile::multiply::<V>(&Tile { c, ..tile });
                target.write(positions, columns, c);
            }
        }
        while place >= target.len {
            (example, place) = (example + 1, place - target.len);
        }
    }
}

/// Multiplies one lane of a panel by dot products, since a vector for it alone would cost as much
/// as a full one.
///
/// # Safety
/// As for [`multiply_strip`], and the strip's columns are runs. `c` is the lane's row of the target.
#[allow(clippy::needless_range_loop)] // Constant indices keep the sums in registers.
unsafe fn multiply_lane<V: RealVector>(
    lane: *const V::Element,
    strip: &Strip<V::Element>,
    addend: Addend<V::Element>,
    c: Matrix<V::Element>,
) {
    const AT_ONCE: usize = 128;
    let columns = strip.columns.len();
    // SAFETY: the caller's guarantees. Masks end each run at the strip's depth.
    unsafe {
        V::enabled(
            #[inline(always)]
            || {
                let mut sums = [V::zero(); WIDEST];
                let mut run = [V::Element::ZERO; AT_ONCE];
                for rows in steps(0..strip.depth, AT_ONCE) {
                    for row in 0..rows.len() {
                        run[row] = *lane.add((rows.start + row) * V::PANEL);
                    }
                    for at in (0..rows.len()).step_by(V::LANES) {
                        let mask = V::first_lanes(V::LANES.min(rows.len() - at));
                        let left = V::load_masked(run.as_ptr().add(at), mask);
                        for column in 0..WIDEST {
                            let right = strip.b.from(rows.start + at, column.min(columns - 1));
                            sums[column] =
                                left.times_plus(V::load_masked(right.first, mask), sums[column]);
                        }
                    }
                }
                for column in 0..columns {
                    let (sum, target) = (sums[column].sum(), c.from(0, column).first);
                    *target = match addend {
                        Addend::Nothing => sum,
                        Addend::Target => sum.plus(*target),
                        Addend::ByColumn(terms) => sum.plus(*terms.add(column)),
                    };
                }
            },
        );
    }
}
