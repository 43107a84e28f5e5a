//! Copies areas of a few channels between a batch and a band: a buffer with a vector for each
//! pixel, and a channel in each lane. Work on a band is the same for any layout, size or padding.

use std::ops::Range;

use nd4rs_host::simd::prefetch;
use nd4rs_spec::number::Number;

use super::jobs::CACHE_LINE;
use super::problem::Images;
use super::vector::RealVector;
use crate::gemm::product::Matrix;

/// A rectangle of one example, which may reach outside its image.
#[derive(Clone)]
pub struct Area {
    pub example: usize,
    pub rows: Range<isize>,
    pub columns: Range<isize>,
}

impl Area {
    pub fn pixels(&self) -> usize {
        self.rows.len() * self.columns.len()
    }
}

pub fn signed(range: &Range<usize>) -> Range<isize> {
    range.start as isize..range.end as isize
}

impl<T: Number> Images<T> {
    /// Every `step`th channel, from `first`.
    pub fn stepped(self, first: usize, step: usize) -> Self {
        let [example, channel, row, column] = self.strides;
        Self {
            first: self.first.wrapping_offset(first as isize * channel),
            strides: [example, channel * step as isize, row, column],
            sides: self.sides,
        }
    }

    fn inside(&self, area: &Area) -> Area {
        let clipped =
            |range: &Range<isize>, side: usize| range.start.max(0)..range.end.min(side as isize);
        Area {
            example: area.example,
            rows: clipped(&area.rows, self.sides[0]),
            columns: clipped(&area.columns, self.sides[1]),
        }
    }

    /// Visits runs of pixels that cover `part`, as matrices of [channel, pixel] in the batch and in
    /// a band that holds `area`.
    #[inline(always)]
    fn for_each_run(
        &self,
        part: &Area,
        first_channel: usize,
        area: &Area,
        band: Matrix<T>,
        mut visit: impl FnMut(Matrix<T>, Matrix<T>, usize),
    ) {
        let [example_stride, channel_stride, row_stride, column_stride] = self.strides;
        let (width, band_width) = (part.columns.len(), area.columns.len());
        let is_one_run = width == band_width && row_stride == width as isize * column_stride;
        let (runs, len) = if is_one_run { (1, part.pixels()) } else { (part.rows.len(), width) };
        for row in part.rows.clone().take(if len == 0 { 0 } else { runs }) {
            let offset = part.example as isize * example_stride
                + first_channel as isize * channel_stride
                + row * row_stride
                + part.columns.start * column_stride;
            let first = self.first.wrapping_offset(offset);
            let in_band = (row - area.rows.start) as usize * band_width
                + (part.columns.start - area.columns.start) as usize;
            visit(
                Matrix { first, row_stride: channel_stride, column_stride },
                band.from(0, in_band),
                len,
            );
        }
    }

    /// Fills a band with an area of some channels, and zeros elsewhere. `is_zeroed` says that the
    /// band last held this same area, so that only its other lanes can be stale.
    ///
    /// # Safety
    /// The batch has the example and the channels, which are at most a vector's worth, and the band
    /// has room.
    pub unsafe fn load_band<V: RealVector<Element = T>>(
        &self,
        area: &Area,
        channels: Range<usize>,
        band: *mut T,
        is_zeroed: bool,
    ) {
        let part = self.inside(area);
        // SAFETY: the caller's guarantees, and the part is inside both.
        unsafe {
            if channels.len() < V::LANES || (!is_zeroed && part.pixels() < area.pixels()) {
                band.write_bytes(0, area.pixels() * V::LANES);
            }
            self.for_each_run(
                &part,
                channels.start,
                area,
                lanes::<V>(band),
                |pixels, lanes, len| {
                    prefetch_next::<V>(pixels, len);
                    pixels.copy_to(lanes, channels.len(), len)
                },
            );
        }
    }

    /// Writes what is inside the image of `part`, from a band that holds `area` around it.
    ///
    /// # Safety
    /// As for [`Self::load_band`], and that part of the batch is writable.
    pub unsafe fn store_band<V: RealVector<Element = T>>(
        &self,
        part: &Area,
        channels: Range<usize>,
        area: &Area,
        band: *mut T,
    ) {
        let part = self.inside(part);
        self.for_each_run(&part, channels.start, area, lanes::<V>(band), |pixels, lanes, len| {
            prefetch_next::<V>(pixels, len);
            // SAFETY: the caller's guarantees, and the part is inside both.
            unsafe { lanes.copy_to(pixels, channels.len(), len) }
        });
    }
}

fn lanes<V: RealVector>(band: *mut V::Element) -> Matrix<V::Element> {
    Matrix { first: band, row_stride: 1, column_stride: V::LANES as isize }
}

/// Asks for the same pixels of the next channels. Their runs are too short for the processor to
/// find by itself.
#[inline(always)]
fn prefetch_next<V: RealVector>(pixels: Matrix<V::Element>, len: usize) {
    if pixels.column_stride == 1 {
        for pixel in (0..len).step_by(CACHE_LINE / size_of::<V::Element>()) {
            (V::LANES..2 * V::LANES)
                .for_each(|channel| prefetch(pixels.from(channel, pixel).first));
        }
    }
}
