//! Per-thread scratch tiles, in which operands become packed runs of the type that a kernel works
//! in.

use std::cell::RefCell;

use nd4rs_core::DType;
use nd4rs_core::walk::{MAX_OPERANDS, Patch, TileSize};

use crate::transfer::{Slot, transfer};

pub struct Stage {
    slots: [Slot; MAX_OPERANDS],
    spare: [Slot; 2],
    /// What each slot holds, so that a broadcast operand is staged once and not for every tile.
    held: [Option<(Patch, TileSize)>; MAX_OPERANDS],
}

thread_local! {
    // On the heap, because a JVM guarantees native code less stack than this.
    static STAGE: RefCell<Box<Stage>> = RefCell::new(Stage::boxed());
}

impl Stage {
    #[cold]
    fn boxed() -> Box<Self> {
        let mut stage = Box::<Self>::new_uninit();
        // SAFETY: zeros are valid slots, and `held` is written before the box counts as
        // initialised.
        unsafe {
            stage.as_mut_ptr().write_bytes(0, 1);
            (&raw mut (*stage.as_mut_ptr()).held).write([None; MAX_OPERANDS]);
            stage.assume_init()
        }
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
        let staged = self.slots[slot].patch(dtype, size);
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
        self.slots[slot].patch(dtype, size)
    }

    /// # Safety
    /// As for [`transfer`].
    #[inline]
    pub unsafe fn transfer(&mut self, from: Patch, to: Patch, size: TileSize) {
        // SAFETY: the caller's guarantees; no patch of a spare slot ever leaves this type.
        unsafe { transfer(from, to, size, &mut self.spare) }
    }
}
