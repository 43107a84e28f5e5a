//! Mappings on Linux, Android and macOS.

use std::fs::File;
use std::io;

use memmap2::{MmapOptions, MmapRaw};

pub fn page_size() -> usize {
    // SAFETY: the call has no preconditions, and every system knows this name.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

/// Private pages, which start as zeros.
pub struct Mapping(MmapRaw);

impl Mapping {
    /// It is used in pages of this size.
    pub fn new(len: usize, page: usize) -> Option<Self> {
        Self::with(&mut MmapOptions::new(), len, page)
    }

    /// As [`Self::new`], for more addresses than there may be memory.
    pub fn overcommitted(len: usize, page: usize) -> Option<Self> {
        let mapping = Self::with(MmapOptions::new().no_reserve_swap(), len, page)?;
        #[cfg(target_os = "linux")]
        if page < super::HUGE_PAGE {
            // Or one array's page would bring in those of its neighbours, uncounted.
            let _ = mapping.0.advise(memmap2::Advice::NoHugePage);
        }
        Some(mapping)
    }

    #[cfg_attr(not(target_os = "linux"), expect(unused_variables, reason = "no huge pages"))]
    fn with(options: &mut MmapOptions, len: usize, page: usize) -> Option<Self> {
        let mapping = MmapRaw::from(options.len(len).map_anon().ok()?);
        #[cfg(target_os = "linux")]
        if page >= super::HUGE_PAGE {
            // Only a hint: a kernel without huge pages refuses it, and all works the same.
            let _ = mapping.advise(memmap2::Advice::HugePage);
        }
        Some(Self(mapping))
    }

    pub fn start(&self) -> *mut u8 {
        self.0.as_mut_ptr()
    }

    /// Gives pages back. Returns whether they now read as zeros.
    ///
    /// # Safety
    /// They are whole pages of this mapping, and no Rust reference to their contents exists.
    pub unsafe fn discard(&self, first: *mut u8, len: usize) -> bool {
        // SAFETY: the caller's guarantees.
        unsafe {
            if cfg!(any(target_os = "linux", target_os = "android")) {
                libc::madvise(first.cast(), len, libc::MADV_DONTNEED) == 0
            } else {
                replace(first, len)
            }
        }
    }
}

/// Maps new pages over old ones, in one step. On macOS `MADV_DONTNEED` frees nothing, and `MADV_FREE`
/// only under pressure.
///
/// # Safety
/// As for [`Mapping::discard`].
unsafe fn replace(first: *mut u8, len: usize) -> bool {
    let flags = libc::MAP_FIXED | libc::MAP_PRIVATE | libc::MAP_ANON;
    // SAFETY: the caller's guarantees, and the new pages are of the old ones' kind.
    let placed =
        unsafe { libc::mmap(first.cast(), len, libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0) };
    placed != libc::MAP_FAILED
}

/// All of a file, which writes reach.
pub struct FileMapping(MmapRaw);

impl FileMapping {
    pub fn new(file: &File) -> io::Result<Self> {
        MmapRaw::map_raw(file).map(Self)
    }

    pub fn start(&self) -> *mut u8 {
        self.0.as_mut_ptr()
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Lets the file be deleted, which here it always can be.
    ///
    /// # Safety
    /// No Rust reference to the contents exists.
    pub unsafe fn release_file(&self) {}
}

#[cfg(all(test, not(miri)))]
mod tests {
    use super::*;

    #[test]
    fn replaced_pages_are_zeros_and_their_neighbours_stay() {
        let page = page_size();
        let mapping = Mapping::new(3 * page, page).unwrap();
        // SAFETY: all is inside the mapping, and the slice comes last.
        let bytes = unsafe {
            mapping.start().write_bytes(7, 3 * page);
            assert!(replace(mapping.start().add(page), page));
            std::slice::from_raw_parts(mapping.start(), 3 * page)
        };
        assert!(bytes == [vec![7; page], vec![0; page], vec![7; page]].concat());
    }
}
