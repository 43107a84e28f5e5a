//! Moves the patches of some windows between an image and vectors, with a window in each lane.
//!
//! Where each vector's pixels lie is worked out once, as [`Piece`]s, and serves every channel.

use std::ops::Range;

use nd4rs_core::Result;
use nd4rs_core::memory::scratch;
use nd4rs_spec::Slide;
use nd4rs_spec::number::Number;

use super::super::jobs::steps;
use super::super::vector::RealVector;
use super::planes::Planes;

/// So many planes are read side by side. Prefetchers follow no more, and the ways of a cache set
/// hold no more.
const STREAMS: usize = 8;

/// How windows lie on the planes of a batch.
pub struct Sliding {
    slides: [Slide; 3],
    /// For each tap across, the windows in which it is inside the image.
    inside: Vec<Range<usize>>,
}

impl Sliding {
    pub fn new(slides: [Slide; 3]) -> Result<Self> {
        if slides.iter().all(Slide::is_identity) {
            let pixels = slides.iter().map(|slide| slide.input).product();
            let slides = [1, 1, pixels].map(Slide::identity);
            return Ok(Self { slides, inside: slides[2].windows_inside()? });
        }
        Ok(Self { slides, inside: slides[2].windows_inside()? })
    }

    /// Each window is one pixel of a plane of so many.
    pub fn pointwise(pixels: usize) -> Result<Self> {
        Self::new([1, 1, pixels].map(Slide::identity))
    }

    /// Cuts positions of windows wherever a vector or a row ends.
    fn stretches(&self, positions: Range<usize>, lanes: usize) -> Result<Vec<Stretch>> {
        let [layers, rows, columns] = self.slides.map(|slide| slide.output);
        let (first_row, mut column) = (positions.start / columns, positions.start % columns);
        let (first_layer, mut row) = (first_row / rows, first_row % rows);
        let (mut example, mut layer) = (first_layer / layers, first_layer % layers);
        let mut stretches =
            scratch::with_capacity(positions.len() / lanes + positions.len() / columns + 2)?;
        let mut done = 0;
        while done < positions.len() {
            let len = (positions.len() - done).min(columns - column).min(lanes - done % lanes);
            stretches.push(Stretch { example, window: [layer, row, column], start: done, len });
            (done, column) = (done + len, column + len);
            if column == columns {
                (row, column) = (row + 1, 0);
            }
            if row == rows {
                (layer, row) = (layer + 1, 0);
            }
            if layer == layers {
                (example, layer) = (example + 1, 0);
            }
        }
        Ok(stretches)
    }

    /// Of a pixel in its plane. It may wrap if the pixel is outside.
    #[inline(always)]
    fn offset(&self, [layer, row, column]: [isize; 3]) -> isize {
        let [_, height, width] = self.slides.map(|slide| slide.input as isize);
        layer.wrapping_mul(height).wrapping_add(row).wrapping_mul(width).wrapping_add(column)
    }

    #[inline(always)]
    fn piece(
        &self,
        stretch: &Stretch,
        tap: [usize; 3],
        lanes: usize,
        example_stride: isize,
    ) -> Piece {
        let [through, down, across] = &self.slides;
        let Stretch { example, window: [layer, row, column], start, len } = *stretch;
        let (vector, lane) = ((start >> lanes.ilog2()) as u32, start & (lanes - 1));
        let empty = Piece { offset: 0, vector, first_lane: 0, end_lane: 0, is_opening: lane == 0 };
        let (layer, row) = (through.place(layer, tap[0]), down.place(row, tap[1]));
        let inside = &self.inside[tap[2]];
        let windows = column.max(inside.start)..(column + len).min(inside.end);
        if layer as usize >= through.input || row as usize >= down.input || windows.is_empty() {
            return empty;
        }
        let first_lane = lane + windows.start - column;
        let first_pixel = example as isize * example_stride
            + self.offset([layer, row, across.place(windows.start, tap[2])]);
        Piece {
            offset: first_pixel.wrapping_sub(first_lane.wrapping_mul(across.stride) as isize),
            first_lane: first_lane as u8,
            end_lane: (first_lane + windows.len()) as u8,
            ..empty
        }
    }
}

/// Neighbouring windows of one row, in one vector.
struct Stretch {
    example: usize,
    /// The first.
    window: [usize; 3],
    /// Among the positions.
    start: usize,
    len: usize,
}

/// The lanes of one vector whose pixels, for one tap, are in one row of the image.
#[derive(Clone, Copy)]
struct Piece {
    /// From the first example's plane to where lane 0's pixel would be.
    offset: isize,
    vector: u32,
    first_lane: u8,
    end_lane: u8,
    /// Every vector has one piece that opens it, and which may have no lanes.
    is_opening: bool,
}

impl Piece {
    #[inline(always)]
    fn lanes(self) -> Range<usize> {
        self.first_lane.into()..self.end_lane.into()
    }
}

/// Where vectors go in a buffer. Those of one channel and tap are a row.
#[derive(Clone, Copy)]
pub struct Rows {
    pub row_stride: usize,
    /// From one run of `V::PANEL` lanes to the next.
    pub panel_stride: usize,
}

impl Rows {
    pub fn panels<V: RealVector>(depth: usize) -> Self {
        Self { row_stride: V::PANEL, panel_stride: depth * V::PANEL }
    }
}

pub struct Patches {
    /// Tap by tap.
    pieces: Vec<Piece>,
    /// Where each tap's pieces start, and where the last one's end.
    starts: Vec<usize>,
    stride: usize,
}

impl Patches {
    /// For vectors of so many lanes, and a batch whose examples are `example_stride` apart.
    pub fn new(
        sliding: &Sliding,
        positions: Range<usize>,
        lanes: usize,
        example_stride: isize,
    ) -> Result<Self> {
        let [through, down, across] = sliding.slides;
        let stretches = sliding.stretches(positions, lanes)?;
        let piece_of = |stretch, tap| sliding.piece(stretch, tap, lanes, example_stride);
        // Away from the padding, a stretch's pieces differ only in their offsets.
        let unclipped = scratch::collect(stretches.iter().map(|stretch| {
            let last_tap = sliding.slides.map(|slide| slide.kernel - 1);
            let [first, last] = [[0; 3], last_tap].map(|tap| piece_of(stretch, tap));
            let is_whole = |piece: Piece| piece.lanes().len() == stretch.len;
            (is_whole(first) && is_whole(last)).then_some(first)
        }))?;
        let taps = through.kernel * down.kernel * across.kernel;
        let mut pieces = scratch::with_capacity(taps.saturating_mul(stretches.len()))?;
        let mut starts = scratch::with_capacity(taps + 1)?;
        for number in 0..taps {
            starts.push(pieces.len());
            let rows = number / across.kernel;
            let tap = [rows / down.kernel, rows % down.kernel, number % across.kernel];
            let shift = sliding
                .offset([0, 1, 2].map(|axis| (tap[axis] * sliding.slides[axis].dilation) as isize));
            for (stretch, unclipped) in stretches.iter().zip(&unclipped) {
                let piece = match *unclipped {
                    Some(first) => Piece { offset: first.offset.wrapping_add(shift), ..first },
                    None => piece_of(stretch, tap),
                };
                if piece.is_opening || !piece.lanes().is_empty() {
                    pieces.push(piece);
                }
            }
        }
        starts.push(pieces.len());
        Ok(Self { pieces, starts, stride: across.stride })
    }

    #[inline(always)]
    fn of_tap(&self, tap: usize) -> &[Piece] {
        &self.pieces[self.starts[tap]..self.starts[tap + 1]]
    }

    /// Writes a row for each tap of each of the image's first channels. Padding, and the lanes
    /// after the last window, are zero.
    ///
    /// # Safety
    /// The processor has `V`, for which and for this image the patches were made, and `target` has
    /// room.
    pub unsafe fn gather<V: RealVector>(
        &self,
        image: Planes<V::Element>,
        channels: usize,
        target: *mut V::Element,
        rows: Rows,
    ) {
        let taps = self.starts.len() - 1;
        // SAFETY: the caller's guarantees.
        unsafe {
            V::enabled(
                #[inline(always)]
                || {
                    for channels in steps(0..channels, STREAMS) {
                        let planes = image.after_channels(channels.start).of_first_example;
                        for tap in 0..taps {
                            let row = target.add((channels.start * taps + tap) * rows.row_stride);
                            for &piece in self.of_tap(tap) {
                                let (panel, vector) = (
                                    piece.vector as usize / V::TALLEST,
                                    piece.vector as usize % V::TALLEST,
                                );
                                let copy = Copying {
                                    source: planes.first.wrapping_offset(piece.offset),
                                    source_stride: planes.column_stride,
                                    target: row.add(panel * rows.panel_stride + vector * V::LANES),
                                    target_stride: taps * rows.row_stride,
                                    count: channels.len(),
                                };
                                copy.piece::<V>(piece, self.stride);
                            }
                        }
                    }
                },
            );
        }
    }

    /// Adds one tap's row of values to the pixels of the image's first channel.
    ///
    /// # Safety
    /// As for [`Self::gather`], and that channel is writable.
    pub unsafe fn scatter<V: RealVector>(
        &self,
        tap: usize,
        values: *const V::Element,
        image: Planes<V::Element>,
    ) {
        let (plane, stride) = (image.of_first_example.first, self.stride);
        // SAFETY: the caller's guarantees, and a piece's lanes are pixels of the plane.
        unsafe {
            V::enabled(
                #[inline(always)]
                || {
                    for piece in self.of_tap(tap) {
                        let source = values.add(piece.vector as usize * V::LANES);
                        let target = plane.wrapping_offset(piece.offset);
                        let lanes = piece.lanes();
                        let add = |lane: usize| {
                            let pixel = target.wrapping_add(lane.wrapping_mul(stride));
                            *pixel = (*pixel).plus(*source.add(lane));
                        };
                        match (lanes.len() == V::LANES, stride) {
                            (true, 1) => V::load(target).plus(V::load(source)).store(target),
                            (true, _) => (0..V::LANES).for_each(add),
                            (false, _) => lanes.for_each(add),
                        }
                    }
                },
            );
        }
    }
}

/// One piece of each of some channels.
struct Copying<T> {
    source: *const T,
    source_stride: isize,
    target: *mut T,
    target_stride: usize,
    count: usize,
}

impl<T: Number> Copying<T> {
    /// # Safety
    /// The processor has `V`. Each source has the piece's pixels, and each target a vector.
    #[inline(always)]
    unsafe fn piece<V: RealVector<Element = T>>(&self, piece: Piece, stride: usize) {
        let (first, end) = (i32::from(piece.first_lane), i32::from(piece.end_lane));
        let lanes = V::LANES as i32;
        // SAFETY: the caller's guarantees, and only the piece's pixels and those between are read.
        unsafe {
            match stride {
                1 if end - first == lanes => self.each(
                    true,
                    #[inline(always)]
                    |source| V::load(source),
                ),
                1 => {
                    let mask = V::lanes(first..end);
                    self.each(
                        piece.is_opening,
                        #[inline(always)]
                        |source| V::load_masked(source, mask),
                    );
                }
                2 => {
                    let low = V::lanes(2 * first..2 * end - 1);
                    let high = V::lanes(2 * first - lanes..2 * end - 1 - lanes);
                    self.each(
                        piece.is_opening,
                        #[inline(always)]
                        |source| {
                            let next = V::load_masked(source.wrapping_add(V::LANES), high);
                            V::load_masked(source, low).evens(next)
                        },
                    );
                }
                _ if end - first == lanes => {
                    for channel in 0..self.count {
                        let (source, target) = self.of(channel);
                        for lane in 0..V::LANES {
                            *target.add(lane) = *source.add(lane * stride);
                        }
                    }
                }
                _ => {
                    for channel in 0..self.count {
                        let (source, target) = self.of(channel);
                        if piece.is_opening {
                            V::zero().store(target);
                        }
                        for lane in piece.lanes() {
                            *target.add(lane) = *source.wrapping_add(lane.wrapping_mul(stride));
                        }
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn of(&self, channel: usize) -> (*const T, *mut T) {
        let source = self.source.wrapping_offset(channel as isize * self.source_stride);
        (source, self.target.wrapping_add(channel * self.target_stride))
    }

    /// The pieces of a vector have different lanes, and zeros in the rest, so they are added.
    ///
    /// # Safety
    /// As for [`Self::piece`].
    #[inline(always)]
    unsafe fn each<V: RealVector<Element = T>>(
        &self,
        is_opening: bool,
        load: impl Fn(*const T) -> V,
    ) {
        for channel in 0..self.count {
            let (source, target) = self.of(channel);
            // SAFETY: the caller's guarantees.
            unsafe {
                let loaded = load(source);
                if is_opening { loaded } else { loaded.plus(V::load(target)) }.store(target);
            }
        }
    }
}
