//! The strided iterator. It walks several operands of one shape together, fuses the axes that all
//! strides allow, and hands out two-dimensional tiles that fit in the first-level cache.

use std::marker::PhantomData;
use std::ops::Range;

use smallvec::SmallVec;

use crate::{DType, View, broadcasts_to};

pub const MAX_OPERANDS: usize = 8;

/// The most elements in one tile.
pub const TILE_LEN: usize = 1024;

/// The side of a tile when operands disagree about the innermost axis.
const TRANSPOSING_SIDE: usize = 32;

/// Runs shorter than this are stacked, to spread the cost of visiting a tile.
const SHORT_RUN: usize = 128;

/// One fused axis, with each operand's stride in bytes.
#[derive(Clone, Copy, Debug)]
pub struct Axis {
    pub len: usize,
    pub strides: [isize; MAX_OPERANDS],
}

const UNIT_AXIS: Axis = Axis { len: 1, strides: [0; MAX_OPERANDS] };

/// One operand's part of a tile, with strides in bytes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Patch {
    pub first: *mut u8,
    pub dtype: DType,
    pub row_stride: isize,
    pub column_stride: isize,
}

// SAFETY: a patch is only an address. Whoever dereferences it answers for that.
unsafe impl Sync for Patch {}

impl Patch {
    /// A dense array, as rows of `columns` elements. Only the patch of an output may be written.
    #[inline]
    pub fn of_dense(array: View, columns: usize) -> Self {
        Self::packed(array.first().cast_mut(), array.dtype(), columns)
    }

    /// Rows of `columns` elements, one after another.
    #[inline]
    pub fn packed(first: *mut u8, dtype: DType, columns: usize) -> Self {
        let width = dtype.width() as isize;
        Self { first, dtype, row_stride: width * columns as isize, column_stride: width }
    }

    #[inline]
    pub fn is_packed(&self, size: TileSize) -> bool {
        let width = self.dtype.width() as isize;
        (self.column_stride == width || size.columns == 1)
            && (size.rows == 1 || self.row_stride == width * size.columns as isize)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TileSize {
    pub rows: usize,
    pub columns: usize,
}

impl TileSize {
    #[inline]
    pub fn elements(self) -> usize {
        self.rows * self.columns
    }
}

/// A plan for visiting every index of a shape once, in the memory order of the first operand.
#[derive(Clone)]
pub struct Walk<'a> {
    /// Columns, rows, then the outer axes; always at least two.
    axes: SmallVec<[Axis; 4]>,
    patches: [Patch; MAX_OPERANDS],
    operands: usize,
    tile: TileSize,
    memory: PhantomData<View<'a>>,
}

// SAFETY: a walk holds the addresses of views, which are `Sync`, and dereferences none.
unsafe impl Sync for Walk<'_> {}

impl<'a> Walk<'a> {
    /// A kernel writes only the patches of the operands that are views of its outputs.
    ///
    /// # Panics
    /// If an operand does not broadcast to the first one's shape, or there are more than
    /// [`MAX_OPERANDS`].
    pub fn new(operands: &[View<'a>]) -> Self {
        let shape = operands[0].shape();
        assert!(
            operands.iter().all(|operand| broadcasts_to(operand.shape(), shape)),
            "{operands:?} do not broadcast"
        );
        let mut axes = fused_axes(shape, operands);
        let transposing = bring_crossing_axis_in(&mut axes, operands);
        let mut patches = [Patch::packed(std::ptr::null_mut(), DType::U8, 0); MAX_OPERANDS];
        for (i, operand) in operands.iter().enumerate() {
            let (column_stride, row_stride) = (axes[0].strides[i], axes[1].strides[i]);
            patches[i] = Patch {
                first: operand.first().cast_mut(),
                dtype: operand.dtype(),
                row_stride,
                column_stride,
            };
        }
        let tile = tile_size(axes[0].len.max(1), axes[1].len.max(1), transposing);
        Self { axes, patches, operands: operands.len(), tile, memory: PhantomData }
    }

    pub fn axes(&self) -> &[Axis] {
        &self.axes
    }

    /// The part of this walk that lies in `range` along one of [`Self::axes`].
    #[must_use]
    pub fn narrowed(&self, axis: usize, range: Range<usize>) -> Self {
        assert!(range.end <= self.axes[axis].len);
        let mut part = self.clone();
        part.axes[axis].len = range.len();
        for (patch, stride) in part.patches.iter_mut().zip(self.axes[axis].strides) {
            patch.first = patch.first.wrapping_offset(stride * range.start as isize);
        }
        part
    }

    /// Makes tiles of up to `len` elements in up to `columns` columns. A kernel that stages needs
    /// `len` within [`TILE_LEN`].
    pub fn widen_tiles(&mut self, len: usize, columns: usize) {
        let columns = columns.min(self.axes[0].len).max(1);
        self.tile = TileSize { rows: (len / columns).min(self.axes[1].len).max(1), columns };
    }

    /// Moves an operand to another array of the same layout. Whoever dereferences the patches
    /// answers for it.
    pub fn rebase(&mut self, operand: usize, first: *mut u8) {
        self.patches[operand].first = first;
    }

    /// The elements that one step along an axis covers.
    #[inline]
    fn step(&self, axis: usize) -> usize {
        [self.tile.columns, self.tile.rows].get(axis).copied().unwrap_or(1)
    }

    #[inline]
    fn steps(&self, axis: usize) -> usize {
        let (len, step) = (self.axes[axis].len, self.step(axis));
        if len <= step { len.min(1) } else { len.div_ceil(step) }
    }

    pub fn tile_count(&self) -> usize {
        (0..self.axes.len()).map(|axis| self.steps(axis)).product()
    }

    pub fn full_tile_columns(&self) -> usize {
        self.tile.columns
    }

    /// Visits the tiles numbered `tiles`, each as one patch for every operand.
    #[inline]
    pub fn for_each_tile(&self, tiles: Range<usize>, mut visit: impl FnMut(&[Patch], TileSize)) {
        let mut patches = self.patches;
        let patches = &mut patches[..self.operands];
        let advance = |patches: &mut [Patch], axis: &Axis, elements: isize| {
            for (patch, stride) in patches.iter_mut().zip(axis.strides) {
                patch.first = patch.first.wrapping_offset(stride * elements);
            }
        };
        let mut index: SmallVec<[usize; 6]> = smallvec::smallvec![0; self.axes.len()];
        let mut rest = if tiles.is_empty() { 0 } else { tiles.start };
        for (number, axis) in self.axes.iter().enumerate() {
            if rest == 0 {
                break;
            }
            index[number] = rest % self.steps(number) * self.step(number);
            rest /= self.steps(number);
            advance(patches, axis, index[number] as isize);
        }
        let (axes, index) = (self.axes.as_slice(), index.as_mut_slice());
        for _ in tiles {
            let columns = self.tile.columns.min(axes[0].len - index[0]);
            visit(patches, TileSize { rows: self.tile.rows.min(axes[1].len - index[1]), columns });
            for (number, axis) in axes.iter().enumerate() {
                let step = self.step(number);
                if index[number] + step < axis.len {
                    index[number] += step;
                    advance(patches, axis, step as isize);
                    break;
                }
                advance(patches, axis, -(std::mem::take(&mut index[number]) as isize));
            }
        }
    }
}

/// The axes of `shape`, innermost first by the first operand's strides, with neighbours joined
/// where every operand steps evenly across both.
fn fused_axes(shape: &[usize], operands: &[View]) -> SmallVec<[Axis; 4]> {
    let mut order: SmallVec<[usize; 6]> =
        (0..shape.len()).rev().filter(|&axis| shape[axis] != 1).collect();
    order.sort_by_key(|&axis| operands[0].strides()[axis].unsigned_abs());
    let mut axes: SmallVec<[Axis; 4]> = SmallVec::new();
    for number in order {
        let mut axis = Axis { len: shape[number], ..UNIT_AXIS };
        for (i, operand) in operands.iter().enumerate() {
            axis.strides[i] =
                operand.broadcast_stride(number, shape.len()) * operand.dtype().width() as isize;
        }
        match axes.last_mut() {
            Some(inner)
                if inner
                    .strides
                    .iter()
                    .zip(axis.strides)
                    .all(|(a, b)| a * inner.len as isize == b) =>
            {
                inner.len *= axis.len;
            }
            _ => axes.push(axis),
        }
    }
    while axes.len() < 2 {
        axes.push(UNIT_AXIS);
    }
    axes
}

/// If some operand lies in memory along another axis than the columns, makes that axis the rows.
fn bring_crossing_axis_in(axes: &mut [Axis], operands: &[View]) -> bool {
    let crossing = (0..operands.len()).find_map(|operand| {
        let stride = |axis: usize| axes[axis].strides[operand].unsigned_abs();
        (1..axes.len())
            .filter(|&axis| stride(axis) != 0 && stride(axis) < stride(0))
            .min_by_key(|&axis| stride(axis))
    });
    if let Some(axis) = crossing {
        axes[1..=axis].rotate_right(1);
    }
    crossing.is_some()
}

fn tile_size(columns: usize, rows: usize, transposing: bool) -> TileSize {
    if transposing {
        let columns = columns.min(TILE_LEN / rows.min(TRANSPOSING_SIDE));
        TileSize { rows: rows.min(TILE_LEN / columns), columns }
    } else if columns < SHORT_RUN && rows > 1 {
        TileSize { rows: rows.min(TILE_LEN / columns), columns }
    } else {
        TileSize { rows: 1, columns: columns.min(TILE_LEN) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Layout, Order};

    #[test]
    fn operands_in_any_order_meet_at_every_index_once() {
        let mut random = fastrand::Rng::with_seed(2);
        let (rounds, sides) =
            if cfg!(miri) { (10, [1, 2, 3, 5, 9]) } else { (200, [1, 2, 5, 33, 40]) };
        for _ in 0..rounds {
            let shape: Vec<usize> =
                (0..random.usize(0..4)).map(|_| random.choice(sides).unwrap()).collect();
            let mut layout = || {
                let mut axes: Vec<usize> = (0..shape.len()).collect();
                random.shuffle(&mut axes);
                Layout::dense_along(&shape, axes.into_iter()).unwrap()
            };
            let (a, b) = (layout(), layout());
            let (a_data, b_data) = (vec![0_u8; a.len()], vec![0_u8; a.len()]);
            let views = [View::of_slice(&a_data, &a), View::of_slice(&b_data, &b)];
            let index_of =
                |operand: usize, patch: &Patch, row: isize, column: isize| -> Vec<usize> {
                    let address = patch
                        .first
                        .wrapping_offset(row * patch.row_stride + column * patch.column_stride);
                    let offset = address.addr() - views[operand].first().addr();
                    shape
                        .iter()
                        .zip(views[operand].strides())
                        .map(|(size, &s)| offset / s as usize % size)
                        .collect()
                };

            let walk = Walk::new(&views);
            let split = random.usize(0..=walk.tile_count());
            let mut seen = std::collections::HashSet::new();
            for tiles in [0..split, split..walk.tile_count()] {
                walk.for_each_tile(tiles, |patches, size| {
                    assert!(size.elements() <= TILE_LEN);
                    for at in 0..size.elements() {
                        let row = (at / size.columns) as isize;
                        let column = (at % size.columns) as isize;
                        let index = index_of(0, &patches[0], row, column);
                        assert_eq!(index, index_of(1, &patches[1], row, column));
                        assert!(seen.insert(index));
                    }
                });
            }
            assert_eq!(seen.len(), a.len());
        }
    }

    #[test]
    fn dense_operands_fuse_into_one_run() {
        let layout = Layout::dense(&[3, 4, 5], Order::ColumnMajor).unwrap();
        let data = [0_f32; 60];
        let walk = Walk::new(&[View::of_slice(&data, &layout), View::scalar(&1.0)]);
        assert_eq!((walk.axes()[0].len, walk.tile_count()), (60, 1));
    }

    #[test]
    fn an_empty_shape_has_no_tiles() {
        let layout = Layout::dense(&[3, 0, 5], Order::RowMajor).unwrap();
        assert_eq!(Walk::new(&[View::of_slice::<f32>(&[], &layout)]).tile_count(), 0);
    }
}
