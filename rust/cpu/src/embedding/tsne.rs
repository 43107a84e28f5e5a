//! The steps of Barnes–Hut t-SNE that go over its sparse matrix of affinities.

use std::collections::HashMap;
use std::sync::Mutex;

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
    pub fn symmetrised(&self) -> Self {
        let entries =
            || (0..self.rows()).flat_map(|i| self.row(i).map(move |(j, value)| ((i, j), value)));
        let by_place: HashMap<(usize, usize), f64> = entries().collect();
        let mut rows = vec![Vec::new(); self.rows()];
        for ((i, j), value) in entries() {
            let mirrored = by_place.get(&(j, i));
            if mirrored.is_none() || i <= j {
                let mean = (value + mirrored.unwrap_or(&0.0)) / 2.0;
                rows[i].push((j as i64, mean));
                rows[j].extend((i != j).then_some((i as i64, mean)));
            }
        }
        let ends = rows.iter().scan(0, |end, row| {
            *end += row.len() as i64;
            Some(*end)
        });
        let (columns, values) = rows.iter().flatten().copied().unzip();
        Self { starts: [0].into_iter().chain(ends).collect(), columns, values }
    }

    /// The pull of its neighbours on each point. Points are rows of `width` coordinates; those past
    /// the matrix's rows feel none.
    pub fn forces(&self, host: &Host, points: &[f64], width: usize) -> Vec<f64> {
        let mut forces = vec![0.0; points.len()];
        if width == 0 || self.rows() == 0 {
            return forces;
        }
        let each =
            self.rows().div_ceil(parallel::task_count(self.columns.len() * width * WORK_PER_ENTRY));
        let tasks: Vec<_> =
            forces[..self.rows() * width].chunks_mut(each * width).map(Mutex::new).collect();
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
        forces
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
