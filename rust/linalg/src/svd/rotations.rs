//! Plane rotations of a matrix's neighbouring columns. Rows are independent under them, so they are
//! saved up, and threads then take panels of rows through many sweeps at once.

use std::ops::Range;
use std::sync::Mutex;

use faer::MatMut;
use nd4rs_core::Result;
use nd4rs_core::memory::scratch;
use nd4rs_host::{Host, simd};

use crate::stack::column_of;

/// Rows in a panel. They are enough independent vectors to hide a rotation's latency.
const ROWS: usize = 32;
/// The sweeps that are saved up.
const SWEEPS: usize = 32;
/// All saved sweeps pass over so many of a panel's columns while those are in the first-level cache.
const COLUMNS: usize = 64;

#[derive(Clone, Copy)]
pub struct Rotation {
    pub cos: f64,
    pub sin: f64,
}

impl Rotation {
    pub const NONE: Self = Self { cos: 1.0, sin: 0.0 };

    /// The one that turns a pair into its length and zero, and that length.
    #[inline]
    pub fn clearing(x: f64, y: f64) -> (Self, f64) {
        /// Between this and its reciprocal, a sum of squares has all its bits.
        const LEAST_SQUARE: f64 = f64::MIN_POSITIVE / f64::EPSILON;
        let square = x * x + y * y;
        if (LEAST_SQUARE..LEAST_SQUARE.recip()).contains(&square) {
            let length = square.sqrt();
            return (Self { cos: x / length, sin: y / length }, length);
        }
        let scale = x.abs().max(y.abs());
        if scale == 0.0 {
            return (Self::NONE, 0.0);
        }
        let [x, y] = [x / scale, y / scale];
        let length = x.hypot(y);
        (Self { cos: x / length, sin: y / length }, length * scale)
    }

    #[inline(always)]
    pub fn of(self, [x, y]: [f64; 2]) -> [f64; 2] {
        [self.cos * x + self.sin * y, self.cos * y - self.sin * x]
    }
}

/// One column of a panel.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Column([f64; ROWS]);

/// Its rotations turn `column` and the next, then that and the next, and so on.
struct Sweep {
    column: usize,
    rotations: Range<usize>,
}

/// A matrix that is being rotated. If it has no columns, rotations are dropped.
pub struct Rotated<'a> {
    host: &'a Host,
    matrix: MatMut<'a, f64>,
    /// The matrix meanwhile, one panel after another.
    panels: Vec<Column>,
    sweeps: Vec<Sweep>,
    rotations: Vec<Rotation>,
}

impl<'a> Rotated<'a> {
    pub fn new(host: &'a Host, mut matrix: MatMut<'a, f64>) -> Result<Self> {
        let (rows, columns) = matrix.shape();
        let mut panels = scratch::filled(Column([0.0; ROWS]), rows.div_ceil(ROWS) * columns)?;
        for column in 0..columns {
            for (panel, run) in column_of(matrix.as_mut(), column).chunks(ROWS).enumerate() {
                panels[panel * columns + column].0[..run.len()].copy_from_slice(run);
            }
        }
        let rotations = scratch::with_capacity(SWEEPS * columns)?;
        Ok(Self { host, matrix, panels, sweeps: Vec::with_capacity(SWEEPS), rotations })
    }

    pub fn begin_sweep(&mut self, column: usize) {
        if self.sweeps.len() == SWEEPS {
            self.catch_up();
        }
        if !self.panels.is_empty() {
            let start = self.rotations.len();
            self.sweeps.push(Sweep { column, rotations: start..start });
        }
    }

    #[inline]
    pub fn push(&mut self, rotation: Rotation) {
        if let Some(sweep) = self.sweeps.last_mut() {
            self.rotations.push(rotation);
            sweep.rotations.end += 1;
        }
    }

    /// Writes the rotated columns back in this order, each times its sign.
    pub fn finish(mut self, order: impl Iterator<Item = (usize, f64)>) {
        self.catch_up();
        let columns = self.matrix.ncols();
        for (target, (source, sign)) in order.take(columns).enumerate() {
            let runs = column_of(self.matrix.as_mut(), target).chunks_mut(ROWS);
            for (run, panel) in runs.zip(self.panels.chunks(columns)) {
                run.iter_mut().zip(panel[source].0).for_each(|(to, from)| *to = sign * from);
            }
        }
    }

    fn catch_up(&mut self) {
        if self.sweeps.is_empty() {
            return;
        }
        let panels: Vec<_> = self.panels.chunks_mut(self.matrix.ncols()).map(Mutex::new).collect();
        let work = self.rotations.len() * self.matrix.nrows();
        self.host.for_each_range(panels.len(), work, &|numbers| {
            for panel in &panels[numbers] {
                let mut panel = panel.lock().expect("each panel is locked once");
                rotate_panel(&mut panel, &self.sweeps, &self.rotations);
            }
        });
        self.sweeps.clear();
        self.rotations.clear();
    }
}

/// Each sweep stays a column behind the one before it, whose results it needs.
fn rotate_panel(panel: &mut [Column], sweeps: &[Sweep], rotations: &[Rotation]) {
    for front in (0..panel.len() + sweeps.len()).step_by(COLUMNS) {
        for (lag, sweep) in sweeps.iter().enumerate() {
            let own = &rotations[sweep.rotations.clone()];
            let [start, end] = [front, front + COLUMNS]
                .map(|edge| edge.saturating_sub(lag + sweep.column).min(own.len()));
            if start < end {
                let columns = &mut panel[sweep.column + start..=sweep.column + end];
                simd::dispatch(
                    #[inline(always)]
                    || rotate_columns(columns, &own[start..end]),
                );
            }
        }
    }
}

/// There is one more column than there are rotations.
#[inline(always)]
fn rotate_columns(columns: &mut [Column], rotations: &[Rotation]) {
    let mut carried = columns[0].0;
    for (place, rotation) in rotations.iter().enumerate() {
        simd::keep_loop_whole();
        let (next, mut done) = (columns[place + 1].0, [0.0; ROWS]);
        for row in 0..ROWS {
            [done[row], carried[row]] = rotation.of([carried[row], next[row]]);
        }
        columns[place].0 = done;
    }
    columns[rotations.len()].0 = carried;
}
