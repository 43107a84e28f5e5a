//! Per-thread scratch tiles, in which operands become packed runs of the type that a kernel works
//! in.

use std::cell::{RefCell, UnsafeCell};

use nd4rs_core::DType;
use nd4rs_core::walk::{MAX_OPERANDS, Patch, TileSize};

use crate::transfer::{Slot, transfer};

pub struct Stage {
    /// Kernels hold addresses in these from one borrow of the stage to the next, so they are cells,
    /// and lie outside it. All are on the heap, since a JVM guarantees native code little stack.
    slots: Vec<UnsafeCell<Slot>>,
    spare: Box<[Slot; 2]>,
    /// What each slot holds, so that a broadcast operand is staged once and not for every tile.
    held: [Option<(Patch, TileSize)>; MAX_OPERANDS],
}

thread_local! {
    static STAGE: RefCell<Stage> = RefCell::new(Stage::new());
}

impl Stage {
    #[cold]
    fn new() -> Self {
        let slots = (0..MAX_OPERANDS).map(|_| UnsafeCell::new(Slot::ZEROS)).collect();
        let spare =
            vec![Slot::ZEROS; 2].try_into().unwrap_or_else(|_| unreachable!("there are two"));
        Self { slots, spare, held: [None; MAX_OPERANDS] }
    }

    /// Lends this thread's stage to one task of one kernel.
    #[inline]
    pub fn with<R>(task: impl FnOnce(&mut Self) -> R) -> R {
        STAGE.with_borrow_mut(|stage| {
            stage.held = [None; MAX_OPERANDS];
            task(stage)
        })
    }

    /// The start of `source`'s elements as packed `dtype`s: its own memory if that will do, and
    /// else a slot.
    ///
    /// # Safety
    /// `source` is valid for `size`, which fits a tile. Within one task a slot serves one operand,
    /// whose elements do not change between visits.
    #[inline]
    pub unsafe fn read(
        &mut self,
        slot: usize,
        source: Patch,
        size: TileSize,
        dtype: DType,
    ) -> *mut u8 {
        if source.dtype == dtype && source.is_packed(size) {
            return source.first;
        }
        let staged = self.slot(slot, dtype, size);
        if self.held[slot] != Some((source, size)) {
            // SAFETY: the caller vouches for `source`, and the slot is ours.
            unsafe { transfer(source, staged, size, &mut self.spare) };
            self.held[slot] = Some((source, size));
        }
        staged.first
    }

    /// A slot for a kernel to write into.
    #[inline]
    pub fn slot(&mut self, slot: usize, dtype: DType, size: TileSize) -> Patch {
        Slot::patch(self.slots[slot].get(), dtype, size)
    }

    /// # Safety
    /// As for [`transfer`].
    #[inline]
    pub unsafe fn transfer(&mut self, from: Patch, to: Patch, size: TileSize) {
        // SAFETY: the caller's guarantees; no patch of a spare slot ever leaves this type.
        unsafe { transfer(from, to, size, &mut self.spare) }
    }
}
