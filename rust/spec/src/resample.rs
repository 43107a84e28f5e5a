//! Resizing of images, as weighted sums of rows and then of columns.

use std::ops::Range;

use nd4rs_core::Result;
use nd4rs_core::memory::scratch;

/// A place along a side of the image, and its weight.
pub type Tap = (usize, f64);

/// For each place along a side of the output, the taps that it sums.
pub struct Taps {
    all: Vec<Tap>,
    each: Vec<Range<usize>>,
}

impl Taps {
    /// Taps of no weight are dropped, so that an infinity does not spread to where it has no share.
    pub fn of(len: usize, mut taps_at: impl FnMut(usize) -> Result<Vec<Tap>>) -> Result<Self> {
        let (mut all, mut each) = (Vec::new(), scratch::with_capacity(len)?);
        for place in 0..len {
            let (start, taps) = (all.len(), taps_at(place)?);
            scratch::reserve(&mut all, taps.len())?;
            all.extend(taps.into_iter().filter(|tap| tap.1 != 0.0));
            each.push(start..all.len());
        }
        Ok(Self { all, each })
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
