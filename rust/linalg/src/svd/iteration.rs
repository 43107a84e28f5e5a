//! Diagonalises a bidiagonal matrix by Golub and Kahan's implicit QR sweeps, and by Demmel and Kahan's
//! sweeps without a shift where one would be lost.

use std::ops::Range;

use nd4rs_core::{Result, ensure};

use super::rotations::{Rotated, Rotation};

/// The matrix's largest element is near 1. A bulge is about the cube of the elements that it passes,
/// and must not vanish among small ones.
const NEGLIGIBLE: f64 = 1e-75;
/// Two are usual.
const MOST_SWEEPS_PER_VALUE: usize = 30;

pub struct Bidiagonal {
    pub diagonal: Vec<f64>,
    pub above: Vec<f64>,
}

impl Bidiagonal {
    /// Leaves the singular values on the diagonal, with either sign and in no order.
    pub fn diagonalise(&mut self, sides: &mut [Rotated; 2]) -> Result<()> {
        let (mut last, mut sweeps) = (self.above.len(), 0);
        while last > 0 {
            let split = (0..last).rev().find(|&place| self.splits_after(place));
            let first = split.map_or(0, |place| place + 1);
            split.into_iter().for_each(|place| self.above[place] = 0.0);
            if first == last {
                last -= 1;
                continue;
            }
            sweeps += 1;
            let is_in_time = sweeps <= MOST_SWEEPS_PER_VALUE * self.diagonal.len();
            ensure!(is_in_time, "the singular values did not converge");
            sides.iter_mut().for_each(|side| side.begin_sweep(first));
            match self.shift(first..last) {
                Some(shift) => self.sweep(first..last, shift, sides),
                None => self.sweep_unshifted(first..last, sides),
            }
        }
        Ok(())
    }

    fn splits_after(&self, place: usize) -> bool {
        let beside = self.diagonal[place].abs() + self.diagonal[place + 1].abs();
        self.above[place].abs() <= f64::EPSILON * beside + NEGLIGIBLE
    }

    /// The lesser singular value of the block's last corner. There is none if the block is singular
    /// to rounding: a shifted sweep would stall at its zero, and a plain one splits that off.
    fn shift(&self, block: Range<usize>) -> Option<f64> {
        let is_lost = |place: usize| {
            self.diagonal[place].abs() <= f64::EPSILON * self.above[place].abs() + NEGLIGIBLE
        };
        let [upper, corner, lower] =
            [self.diagonal[block.end - 1], self.above[block.end - 1], self.diagonal[block.end]]
                .map(f64::abs);
        let greater = ((upper + lower).hypot(corner) + (upper - lower).hypot(corner)) / 2.0;
        let lesser = upper * (lower / greater);
        let shows = (lesser / self.diagonal[block.start]).powi(2) > f64::EPSILON;
        (shows && !block.into_iter().any(is_lost)).then_some(lesser)
    }

    /// Chases a bulge down the block, whose elements above the diagonal have these places.
    fn sweep(&mut self, block: Range<usize>, shift: f64, [left, right]: &mut [Rotated; 2]) {
        let Self { diagonal, above } = self;
        let top = diagonal[block.start];
        let mut kept = (top.abs() - shift) * (top.signum() + shift / top);
        let mut bulge = above[block.start];
        for place in block.clone() {
            let (of_columns, length) = Rotation::clearing(kept, bulge);
            if place > block.start {
                above[place - 1] = length;
            }
            let upper = of_columns.of([diagonal[place], above[place]]);
            let lower = of_columns.of([0.0, diagonal[place + 1]]);
            let (of_rows, length) = Rotation::clearing(upper[0], lower[0]);
            diagonal[place] = length;
            [kept, diagonal[place + 1]] = of_rows.of([upper[1], lower[1]]);
            if place + 1 < block.end {
                [bulge, above[place + 1]] = of_rows.of([0.0, above[place + 1]]);
            }
            right.push(of_columns);
            left.push(of_rows);
        }
        above[block.end - 1] = kept;
    }

    /// With no shift, each rotation of columns clears two elements, so nothing is subtracted.
    fn sweep_unshifted(&mut self, block: Range<usize>, [left, right]: &mut [Rotated; 2]) {
        let Self { diagonal, above } = self;
        let (mut of_columns, mut of_rows) = (Rotation::NONE, Rotation::NONE);
        for place in block.clone() {
            let length;
            (of_columns, length) =
                Rotation::clearing(diagonal[place] * of_columns.cos, above[place]);
            if place > block.start {
                above[place - 1] = of_rows.sin * length;
            }
            (of_rows, diagonal[place]) =
                Rotation::clearing(of_rows.cos * length, diagonal[place + 1] * of_columns.sin);
            right.push(of_columns);
            left.push(of_rows);
        }
        let last = diagonal[block.end] * of_columns.cos;
        (above[block.end - 1], diagonal[block.end]) = (last * of_rows.sin, last * of_rows.cos);
    }
}
