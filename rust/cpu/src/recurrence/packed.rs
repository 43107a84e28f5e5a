//! A chain whose weights are packed once for all its steps.
//!
//! Threads take examples of their own through all steps, if there are enough. Otherwise each takes
//! some units of every step, so that its share of the weights stays in its cache.

use std::ops::Range;

use nd4rs_core::walk::{Patch, TileSize};
use nd4rs_core::{Constant, Order, Result, View};
use nd4rs_host::transfer::rearrange;
use nd4rs_host::{Host, parallel};

use super::block::Block;
use super::chain::{CELL_WORK, Chain, Finish};
use super::operands::{Sequence, corner};
use super::tiles::{Kernels, MOST_ROWS, Tile};

/// Packing costs about as much as two products with one example.
const PACKED_FROM_STEPS: usize = 4;
/// The examples that meet a panel while it is in the first-level cache.
const ROWS_AT_ONCE: usize = 8 * MOST_ROWS;
/// Weights of more bytes than this do not stay in one thread's second-level cache.
const CACHED_BYTES: usize = 256 << 10;
/// The least that is worth a thread within one step, in streamed elements: about 1 µs.
const LEAST_SHARE: usize = 8 << 10;

pub(super) struct Packed<'a> {
    chain: Chain<'a>,
    kernels: Kernels,
    /// [band of units, part, depth, unit]. The last band is padded with zeros.
    panels: Constant,
    bands: usize,
    parts: usize,
    depth: usize,
}

impl<'a> Packed<'a> {
    /// The chain has steps, examples and units.
    pub(super) fn if_worthwhile(host: &Host, chain: Chain<'a>) -> Result<Option<Self>> {
        let dtype = chain.weights.dtype();
        let kernels = Kernels::of(dtype, chain.examples());
        let Some(kernels) = kernels.filter(|_| chain.steps >= PACKED_FROM_STEPS) else {
            return Ok(None);
        };
        let (depth, parts) = (chain.weights.shape()[0], chain.weights.shape()[1] / chain.units);
        let bands = chain.units.div_ceil(kernels.width);
        let panels = host.scratch(dtype, &[bands, parts, depth, kernels.width], Order::RowMajor)?;
        let packed = Self { chain, kernels, panels: panels.freeze(), bands, parts, depth };
        host.for_each_range(bands, 2 * chain.weights.len(), &|bands| {
            // SAFETY: nothing reads the panels yet, and tasks have different bands.
            bands.for_each(|band| unsafe { packed.pack(band) });
        });
        Ok(Some(packed))
    }

    fn units_of(&self, bands: &Range<usize>) -> Range<usize> {
        bands.start * self.kernels.width..self.chain.units.min(bands.end * self.kernels.width)
    }

    fn panel(&self, band: usize, part: usize) -> Patch {
        let all = Patch::of_dense(self.panels.view(), self.kernels.width);
        corner(all, (band * self.parts + part) * self.depth, 0)
    }

    /// # Safety
    /// There is such a band, and nothing else touches its panels.
    unsafe fn pack(&self, band: usize) {
        let weights = Sequence::new(self.chain.weights, self.chain.units);
        let units = self.units_of(&(band..band + 1));
        let size = TileSize { rows: self.depth, columns: units.len() };
        for part in 0..self.parts {
            let panel = self.panel(band, part);
            // SAFETY: the weights have these units in each part, and the panel has room for them.
            unsafe {
                if units.len() < self.kernels.width {
                    panel.first.write_bytes(0, self.depth * panel.row_stride as usize);
                }
                rearrange(corner(weights.part(0, part), 0, units.start), panel, size);
            }
        }
    }

    /// # Safety
    /// As for [`Chain::run`].
    pub(super) unsafe fn run(&self, host: &Host, finish: &Finish) -> Result<()> {
        let (steps, examples) = (self.chain.steps, self.chain.examples());
        let spacing = self.bands * self.kernels.width;
        // A spare band keeps rows whose length is a power of two out of each other's cache sets.
        let shape = [examples, self.parts * spacing + self.kernels.width];
        let memory = host.scratch(self.chain.weights.dtype(), &shape, Order::RowMajor)?;
        if self.chain.factors_of(0).is_none() {
            host.copy(View::scalar(&0_u8), memory.output());
        }
        let products = Sequence::new(memory.view(), spacing);
        // SAFETY: tasks at once have different examples, or different bands of one step.
        let take = |step, rows, bands| unsafe { self.step(step, rows, bands, &products, finish) };
        let [by_examples, by_bands] = self.task_counts(host);
        if by_examples >= by_bands {
            host.for_each(by_examples, &|task| {
                let rows = parallel::part(examples, by_examples, task);
                (0..steps).for_each(|step| take(step, rows.clone(), 0..self.bands));
            });
        } else {
            host.for_each_in_steps(steps, by_bands, &|step, task| {
                take(step, 0..examples, parallel::part(self.bands, by_bands, task));
            });
        }
        Ok(())
    }

    /// How many threads could be kept busy with examples of their own, and with bands.
    fn task_counts(&self, host: &Host) -> [usize; 2] {
        let (examples, weights) = (self.chain.examples(), self.chain.weights);
        let bytes = weights.len() * weights.dtype().width();
        // Weights are streamed once, and a multiply-add costs about a sixth of a streamed element.
        let product_work = (bytes / 4).saturating_mul(examples.max(3)) / 6;
        let step_work = product_work.saturating_add(examples * self.chain.units * CELL_WORK);
        let least_rows = if bytes > CACHED_BYTES { 2 * MOST_ROWS } else { MOST_ROWS / 2 };
        let worth = parallel::task_count(step_work.saturating_mul(self.chain.steps));
        let by_examples = (examples / least_rows).min(worth);
        let by_bands = (step_work / LEAST_SHARE).min(self.bands).min(worth);
        [by_examples, by_bands].map(|count| count.clamp(1, host.threads()))
    }

    /// # Safety
    /// As for [`Chain::run`], and nothing else works on these bands of these examples. `products`
    /// has room for whole bands.
    unsafe fn step(
        &self,
        step: usize,
        rows: Range<usize>,
        bands: Range<usize>,
        products: &Sequence,
        finish: &Finish,
    ) {
        let factors = Sequence::new(self.chain.factors, 0);
        for rows in cut(rows, ROWS_AT_ONCE) {
            if let Some(place) = self.chain.factors_of(step) {
                for count in 0..bands.len() {
                    // Turning back meets first the panels that are still in the cache.
                    let is_ascending = step.is_multiple_of(2);
                    let band =
                        if is_ascending { bands.start + count } else { bands.end - 1 - count };
                    // SAFETY: the caller's guarantees.
                    unsafe { self.multiply(factors.at(place), rows.clone(), band, products) };
                }
            }
            let (dtype, units) = (self.chain.weights.dtype(), self.units_of(&bands));
            Block::for_each(dtype, rows, units, |block| finish(step, products, block));
        }
    }

    /// # Safety
    /// As for [`Self::step`], and `factors` are those of a step.
    unsafe fn multiply(
        &self,
        factors: Patch,
        rows: Range<usize>,
        band: usize,
        products: &Sequence,
    ) {
        let (tiles, first_panel) = (cut(rows, MOST_ROWS), self.panel(band, 0));
        for part in 0..self.parts {
            let panel = corner(first_panel, part * self.depth, 0).first;
            for rows in tiles.clone() {
                let tile = Tile {
                    factors: corner(factors, rows.start, 0),
                    panel,
                    products: corner(products.part(0, part), rows.start, band * self.kernels.width),
                    depth: self.depth,
                };
                // SAFETY: the caller's guarantees, and the kernels are those of this type.
                unsafe { self.kernels.multiply(&tile, rows.len()) };
            }
        }
    }
}

/// The fewest nearly equal pieces that are no longer than `longest`. The range is not empty.
#[inline(always)]
fn cut(range: Range<usize>, longest: usize) -> impl Iterator<Item = Range<usize>> + Clone {
    let count = range.len().div_ceil(longest);
    let (len, longer) = (range.len() / count, range.len() % count);
    let boundary = move |number: usize| range.start + number * len + number.min(longer);
    (0..count).map(move |number| boundary(number)..boundary(number + 1))
}
