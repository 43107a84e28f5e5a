//! Formulas on some units of some examples, few enough that a cell's terms stay in the first-level
//! cache. They run as the loops that elementwise ops use, so a cell compiles no arithmetic.

use std::cell::{Cell, UnsafeCell};
use std::mem::MaybeUninit;
use std::ops::Range;

use nd4rs_core::DType;
use nd4rs_core::walk::{Patch, TileSize};
use nd4rs_host::simd::prefetch;
use nd4rs_host::transfer::rearrange;
use nd4rs_spec::{Formula, Params};

use super::operands::corner;
use crate::loops::{self, Runs};

const SLOT_BYTES: usize = 1024;
/// More than the terms of any cell.
const SLOTS: usize = 64;
/// Rows this long are worked where they lie, one by one, and shorter ones are gathered.
const LONG_ROW: usize = 120;

pub(super) const NO_PARAMS: &Params = &[0.0; _];

#[repr(C, align(64))]
struct Slot([u8; SLOT_BYTES]);

thread_local! {
    static SCRATCH: Box<MaybeUninit<UnsafeCell<[Slot; SLOTS]>>> = Box::new_uninit();
}

/// A packed run with a value for each place of a block. One that lies in a matrix changes if that
/// is written.
#[derive(Clone, Copy)]
pub(super) struct Term(*mut u8);

/// # Safety
/// Of every method: matrices are [example, unit], have the block's type, and are valid throughout
/// the block, where no other thread writes them. Terms are this block's. A formula has as many
/// inputs and outputs as it is given, and yields no BOOL.
pub(super) struct Block {
    row: usize,
    unit: usize,
    size: TileSize,
    /// Whether this is a long row, and the same units of the next are to come.
    has_next_row: bool,
    dtype: DType,
    slots: *mut Slot,
    used: Cell<usize>,
}

impl Block {
    /// Covers a rectangle with blocks. `work` must not call this again.
    pub(super) fn for_each(
        dtype: DType,
        rows: Range<usize>,
        units: Range<usize>,
        work: impl Fn(&Block),
    ) {
        let slots = SCRATCH.with(|scratch| UnsafeCell::raw_get(scratch.as_ptr())).cast();
        let capacity = SLOT_BYTES / dtype.width();
        let width = units.len().div_ceil(units.len().div_ceil(capacity));
        let height = if width >= LONG_ROW { 1 } else { capacity / width };
        for row in rows.clone().step_by(height) {
            for unit in units.clone().step_by(width) {
                let size = TileSize {
                    rows: height.min(rows.end - row),
                    columns: width.min(units.end - unit),
                };
                let has_next_row = height == 1 && row + 1 < rows.end;
                work(&Self { row, unit, size, has_next_row, dtype, slots, used: Cell::new(0) });
            }
        }
    }

    #[inline(always)]
    fn new_term(&self) -> Term {
        let slot = self.used.replace(self.used.get() + 1);
        assert!(slot < SLOTS, "a cell has too many terms");
        Term(self.slots.wrapping_add(slot).cast())
    }

    #[inline(always)]
    fn patch_of(&self, term: Term) -> Patch {
        Patch::packed(term.0, self.dtype, self.size.columns)
    }

    /// The block's part of a matrix, if that is a packed run.
    #[inline(always)]
    fn term_within(&self, matrix: Patch) -> Option<Term> {
        let packed = Patch::packed(matrix.first, self.dtype, self.size.columns);
        let is_packed = matrix.column_stride == packed.column_stride
            && (self.size.rows == 1 || matrix.row_stride == packed.row_stride);
        if is_packed && self.has_next_row && matrix.row_stride != 0 {
            // The product has pushed all else out of the caches, and a row is too short for the
            // processor to learn its way.
            let next = corner(matrix, self.row + 1, self.unit).first;
            (0..packed.row_stride as usize)
                .step_by(64)
                .for_each(|at| prefetch(next.wrapping_add(at)));
        }
        is_packed.then(|| Term(corner(matrix, self.row, self.unit).first))
    }

    #[inline(always)]
    pub(super) unsafe fn read(&self, matrix: Patch) -> Term {
        // SAFETY: the caller's guarantees.
        self.term_within(matrix).unwrap_or_else(|| unsafe { self.gather(matrix) })
    }

    #[inline(never)]
    unsafe fn gather(&self, matrix: Patch) -> Term {
        let term = self.new_term();
        // SAFETY: the caller's guarantees, and a slot holds a block.
        unsafe { rearrange(corner(matrix, self.row, self.unit), self.patch_of(term), self.size) };
        term
    }

    pub(super) fn zeros(&self) -> Term {
        let term = self.new_term();
        // SAFETY: a slot holds a block.
        unsafe { term.0.write_bytes(0, self.size.elements() * self.dtype.width()) };
        term
    }

    /// The matrix is writable, and the term does not lie in it.
    #[inline(never)]
    pub(super) unsafe fn store(&self, matrix: Patch, term: Term) {
        // SAFETY: the caller's guarantees.
        unsafe { rearrange(self.patch_of(term), corner(matrix, self.row, self.unit), self.size) };
    }

    #[inline(always)]
    unsafe fn apply(&self, formula: &Formula, outputs: &[Term], inputs: &[Term], params: &Params) {
        let mut runs: Runs = [std::ptr::null_mut(); _];
        for (run, term) in runs.iter_mut().zip(outputs.iter().chain(inputs)) {
            *run = term.0;
        }
        // SAFETY: the caller's guarantees, and any two terms of a block are the same or apart.
        unsafe { loops::of(formula, self.dtype)(&runs, self.size.elements(), params) }
    }

    #[inline(always)]
    pub(super) unsafe fn map(&self, formula: &Formula, inputs: &[Term]) -> Term {
        // SAFETY: the caller's guarantees.
        let [result] = unsafe { self.map_many(formula, inputs, NO_PARAMS) };
        result
    }

    #[inline(always)]
    pub(super) unsafe fn map_many<const N: usize>(
        &self,
        formula: &Formula,
        inputs: &[Term],
        params: &Params,
    ) -> [Term; N] {
        let results = std::array::from_fn(|_| self.new_term());
        // SAFETY: the caller's guarantees.
        unsafe { self.apply(formula, &results, inputs, params) };
        results
    }

    /// As [`Self::map`], and stores the result in a writable matrix.
    #[inline(always)]
    pub(super) unsafe fn write(
        &self,
        matrix: Patch,
        formula: &Formula,
        inputs: &[Term],
        params: &Params,
    ) -> Term {
        let within = self.term_within(matrix);
        let result = within.unwrap_or_else(|| self.new_term());
        // SAFETY: the caller's guarantees.
        unsafe {
            self.apply(formula, &[result], inputs, params);
            if within.is_none() {
                self.store(matrix, result);
            }
        }
        result
    }
}
