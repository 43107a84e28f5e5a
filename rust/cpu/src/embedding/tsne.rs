//! The steps of Barnes–Hut t-SNE that go over its sparse matrix of affinities.

use std::collections::HashMap;
use std::sync::Mutex;

use nd4rs_core::Result;
use nd4rs_core::memory::scratch;
use nd4rs_host::{Host, parallel};

/// What one entry costs for each dimension, in streamed elements.
const WORK_PER_ENTRY: usize = 8;

/// A square matrix in compressed rows.
pub struct Affinities {
    /// Where each row starts, and where the last ends.
    pub starts: Vec<i64>,
    pub columns: Vec<i64>,
    pub values: Vec<f64>,
}

impl Affinities {
    fn rows(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline(always)]
    fn row(&self, row: usize) -> impl Iterator<Item = (usize, f64)> {
        let entries = self.starts[row] as usize..self.starts[row + 1] as usize;
        self.columns[entries.clone()]
            .iter()
            .map(|&column| column as usize)
            .zip(self.values[entries].iter().copied())
    }

    /// The mean of this and its transpose. Entries stand in the order in which a pass over this one
    /// meets them.
    pub fn symmetrised(&self) -> Result<Self> {
        let entries =
            || (0..self.rows()).flat_map(|i| self.row(i).map(move |(j, value)| ((i, j), value)));
        let count = (self.starts[self.rows()] - self.starts[0]) as usize;
        let mut by_place = HashMap::new();
        scratch::reserve_entries(&mut by_place, count)?;
        entries().for_each(|(place, value)| _ = by_place.insert(place, value));
        // Each stands for its mirror image too.
        let mut means = scratch::with_capacity(count)?;
        let mut starts = scratch::zeros::<i64>(self.starts.len())?;
        for ((i, j), value) in entries() {
            let mirrored = by_place.get(&(j, i));
            if mirrored.is_none() || i <= j {
                means.push((i, j, (value + mirrored.unwrap_or(&0.0)) / 2.0));
                starts[i] += 1;
                starts[j] += i64::from(i != j);
            }
        }
        drop(by_place);
        // Each row is filled backwards, which moves its end to its start.
        (1..starts.len()).for_each(|row| starts[row] += starts[row - 1]);
        let len = starts[self.rows()] as usize;
        let (mut columns, mut values) = (scratch::zeros(len)?, scratch::zeros(len)?);
        for (i, j, mean) in means.into_iter().rev() {
            for (row, column) in [(i, j)].into_iter().chain((i != j).then_some((j, i))) {
                starts[row] -= 1;
                let place = starts[row] as usize;
                (columns[place], values[place]) = (column as i64, mean);
            }
        }
        Ok(Self { starts, columns, values })
    }

    /// The pull of its neighbours on each point. Points are rows of `width` coordinates; those past
    /// the matrix's rows feel none.
    pub fn forces(&self, host: &Host, points: &[f64], width: usize) -> Result<Vec<f64>> {
        let mut forces = scratch::zeros(points.len())?;
        if width == 0 || self.rows() == 0 {
            return Ok(forces);
        }
        let each =
            self.rows().div_ceil(parallel::task_count(self.columns.len() * width * WORK_PER_ENTRY));
        let tasks: Vec<_> = scratch::collect(
            forces[..self.rows() * width].chunks_mut(each * width).map(Mutex::new),
        )?;
        host.for_each(tasks.len(), &|task| {
            let mut forces = tasks[task].lock().expect("each task has its own lock");
            for (force, i) in forces.chunks_mut(width).zip(task * each..) {
                // Maps have two or three dimensions, and loops that short pay only once they are
                // unrolled.
                match width {
                    2 => self.add_pulls(i, points, &mut force[..2]),
                    3 => self.add_pulls(i, points, &mut force[..3]),
                    _ => self.add_pulls(i, points, force),
                }
            }
        });
        Ok(forces)
    }

    #[inline(always)]
    fn add_pulls(&self, i: usize, points: &[f64], force: &mut [f64]) {
        let width = force.len();
        let own = &points[i * width..][..width];
        for (j, affinity) in self.row(i) {
            let (other, mut spread) = (&points[j * width..][..width], 1.0);
            for k in 0..width {
                spread += (own[k] - other[k]) * (own[k] - other[k]);
            }
            let pull = affinity / spread;
            for k in 0..width {
                force[k] += pull * (own[k] - other[k]);
            }
        }
    }
}
