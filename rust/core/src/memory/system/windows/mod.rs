//! Mappings on Windows.

mod file;

use std::ptr::null;

use windows_sys::Win32::System::Memory::{
    MEM_COMMIT, MEM_RELEASE, MEM_RESERVE, MEM_RESET, PAGE_READWRITE, VirtualAlloc, VirtualFree,
    VirtualUnlock,
};

pub use self::file::FileMapping;

pub fn page_size() -> usize {
    4096
}

/// Private pages, which start as zeros. They all count against the system's commit limit.
pub struct Mapping(*mut u8);

impl Mapping {
    /// Large pages need a privilege, and could not go back, so their size is ignored.
    pub fn new(len: usize, _page: usize) -> Option<Self> {
        // SAFETY: the system chooses addresses that nothing uses.
        let start = unsafe { VirtualAlloc(null(), len, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE) };
        (!start.is_null()).then(|| Self(start.cast()))
    }

    /// Windows promises no more than it has.
    pub fn overcommitted(_len: usize, _page: usize) -> Option<Self> {
        None
    }

    pub fn start(&self) -> *mut u8 {
        self.0
    }

    /// Gives pages back. Returns whether they now read as zeros, which Windows does not promise.
    ///
    /// # Safety
    /// They are whole pages of this mapping, and no Rust reference to their contents exists.
    pub unsafe fn discard(&self, first: *mut u8, len: usize) -> bool {
        // SAFETY: the caller's guarantees. The pages stay committed, so no access faults.
        unsafe {
            VirtualAlloc(first.cast(), len, MEM_RESET, PAGE_READWRITE);
            // For pages that are not locked, this takes them out of the working set.
            VirtualUnlock(first.cast(), len);
        }
        false
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: this is the start of an allocation that nothing uses any more.
        unsafe { VirtualFree(self.0.cast(), 0, MEM_RELEASE) };
    }
}
