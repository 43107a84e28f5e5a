//! Resizing of images, as weighted sums of rows and then of columns.

use std::ops::Range;

/// A place along a side of the image, and its weight.
pub type Tap = (usize, f64);

/// For each place along a side of the output, the taps that it sums.
#[derive(Default)]
pub struct Taps {
    all: Vec<Tap>,
    each: Vec<Range<usize>>,
}

impl Taps {
    /// Taps of no weight are dropped, so that an infinity does not spread to where it has no share.
    pub fn of(len: usize, mut taps_at: impl FnMut(usize) -> Vec<Tap>) -> Self {
        let mut taps = Self::default();
        for place in 0..len {
            let start = taps.all.len();
            taps.all.extend(taps_at(place).into_iter().filter(|tap| tap.1 != 0.0));
            taps.each.push(start..taps.all.len());
        }
        taps
    }

    pub fn iter(&self) -> impl Iterator<Item = &[Tap]> {
        self.each.iter().map(|range| &self.all[range.clone()])
    }

    /// The places along the side of the output.
    pub fn side(&self) -> usize {
        self.each.len()
    }

    /// The places that have any share.
    pub fn reach(&self) -> Range<usize> {
        let places = || self.all.iter().map(|tap| tap.0);
        places().min().unwrap_or(0)..places().max().map_or(0, |last| last + 1)
    }
}
