//! Tiles of 4 × 4 windows, and buffers of their transforms.

use std::ops::Range;

use nd4rs_spec::number::Number;

use super::super::bands::Area;
use super::super::jobs::{CACHE_LINE, steps};
use super::super::problem::Images;
use super::super::vector::RealVector;
use super::transforms::{Square, Transform, transform};

/// The windows along each side of a tile.
pub const SIDE: usize = 4;
/// The values in a transform, each of which has a matrix product of its own.
pub const POINTS: usize = 36;

/// Tiles are numbered through the examples, and then row by row.
#[derive(Clone, Copy)]
pub struct Tiling {
    down: usize,
    across: usize,
}

/// A rectangle of one example's tiles, whose numbers follow each other.
pub struct Rectangle {
    example: usize,
    pub rows: Range<usize>,
    pub columns: Range<usize>,
    /// How many tiles of the run come before it.
    pub start: usize,
}

impl Tiling {
    pub fn of([height, width]: [usize; 2]) -> Self {
        Self { down: height.div_ceil(SIDE), across: width.div_ceil(SIDE) }
    }

    /// In one example.
    pub fn len(self) -> usize {
        self.down * self.across
    }

    pub fn rectangles(self, tiles: Range<usize>) -> impl Iterator<Item = Rectangle> {
        let mut start = 0;
        std::iter::from_fn(move || {
            let (number, left) = (tiles.start + start, tiles.len() - start);
            let (example, place) = (number / self.len(), number % self.len());
            let (row, column) = (place / self.across, place % self.across);
            let width = left.min(self.across - column);
            let height = if width == self.across { (left / width).min(self.down - row) } else { 1 };
            let rectangle = Rectangle {
                example,
                rows: row..row + height,
                columns: column..column + width,
                start,
            };
            start += height * width;
            (left > 0).then_some(rectangle)
        })
    }
}

impl Rectangle {
    /// Where its tiles' squares of this side lie, on planes with this much padding.
    pub fn area(&self, side: usize, padding: [isize; 2]) -> Area {
        let pixels = |tiles: &Range<usize>, padding: isize| {
            (tiles.start * SIDE) as isize - padding
                ..((tiles.end - 1) * SIDE + side) as isize - padding
        };
        Area {
            example: self.example,
            rows: pixels(&self.rows, padding[0]),
            columns: pixels(&self.columns, padding[1]),
        }
    }

    /// Visits each tile's number in the run, and its square in a band of `area`.
    #[inline(always)]
    pub fn for_each_tile<V: RealVector>(
        &self,
        area: &Area,
        band: *mut V::Element,
        mut visit: impl FnMut(usize, Square<V::Element>),
    ) {
        let (width, columns) = (area.columns.len() * V::LANES, self.columns.len());
        for row in 0..self.rows.len() {
            for column in 0..columns {
                let first = band.wrapping_add(SIDE * (row * width + column * V::LANES));
                let square =
                    Square { first, row_stride: width as isize, column_stride: V::LANES as isize };
                visit(self.start + row * columns + column, square);
            }
        }
    }
}

/// The length of a band that holds any rectangle of so many tiles.
pub fn band_len<V: RealVector>(tiles: usize) -> usize {
    tiles * POINTS * V::LANES
}

/// Transforms of items, which are tiles or kernels, as [panel, point, item, lane]. The lanes are
/// channels.
#[derive(Clone, Copy)]
pub struct Spectra<T> {
    pub first: *mut T,
    /// The lanes of a panel.
    pub width: usize,
    pub point_stride: usize,
}

// SAFETY: it is only an address. Whoever dereferences it answers for that.
unsafe impl<T> Sync for Spectra<T> {}

impl<T> Spectra<T> {
    /// Has no memory yet. Points are an odd number of cache lines apart, so in different sets.
    pub fn shaped(items: usize, width: usize) -> Self {
        let line = CACHE_LINE / size_of::<T>();
        let point_stride = ((items * width).div_ceil(line) | 1) * line;
        Self { first: std::ptr::null_mut(), width, point_stride }
    }

    /// The elements that so many lanes take.
    pub fn len(&self, lanes: usize) -> usize {
        lanes.div_ceil(self.width) * POINTS * self.point_stride
    }

    pub fn placed(self, first: *mut T) -> Self {
        Self { first, ..self }
    }

    /// The same spectra, whose lane 0 is this one. They end with its panel, unless it starts one.
    #[inline(always)]
    pub fn after_lanes(&self, count: usize) -> Self {
        let offset = count / self.width * POINTS * self.point_stride + count % self.width;
        Self { first: self.first.wrapping_add(offset), ..*self }
    }

    #[inline(always)]
    pub fn at(&self, point: usize, item: usize) -> *mut T {
        self.first.wrapping_add(point * self.point_stride + item * self.width)
    }

    /// The first vector of an item.
    #[inline(always)]
    pub fn square(&self, item: usize) -> Square<T> {
        Square::evenly(self.at(0, item), 6, self.point_stride as isize)
    }
}

/// Some tiles of some channels of a batch.
pub struct Tiles<T> {
    pub images: Images<T>,
    pub tiling: Tiling,
    pub padding: [isize; 2],
    pub numbers: Range<usize>,
    pub channels: Range<usize>,
}

impl<T: Number> Tiles<T> {
    /// # Safety
    /// The processor has `V`, the batch has these tiles and channels, and `spectra` and the band
    /// have room for them.
    pub unsafe fn transform<V, F, const FROM: usize>(&self, band: *mut T, spectra: Spectra<T>)
    where
        V: RealVector<Element = T>,
        F: Transform<FROM, 6>,
    {
        for rectangle in self.tiling.rectangles(self.numbers.clone()) {
            let area = rectangle.area(FROM, self.padding);
            for channels in steps(self.channels.clone(), V::LANES) {
                let lane = channels.start - self.channels.start;
                let target = spectra.after_lanes(lane);
                // SAFETY: the caller's guarantees.
                unsafe {
                    self.images.load_band::<V>(&area, channels, band, lane > 0);
                    V::enabled(
                        #[inline(always)]
                        || {
                            rectangle.for_each_tile::<V>(
                                &area,
                                band,
                                #[inline(always)]
                                |tile, square| {
                                    transform::<V, F, FROM, 6>(square, target.square(tile))
                                },
                            )
                        },
                    );
                }
            }
        }
    }
}
