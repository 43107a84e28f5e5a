//! A mapped file that can be deleted before its addresses are given up.
//!
//! Windows deletes no file that has a view, and cannot put other pages in a view's place in one step.
//! So the view is unmapped and its addresses are reserved again. A thread that still touches them
//! faults into [`supply_page`], which waits for those two steps and gives it a page of zeros.

use std::ffi::c_void;
use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::ptr::{null, null_mut};
use std::sync::{Mutex, MutexGuard, PoisonError};

use windows_sys::Win32::Foundation::EXCEPTION_ACCESS_VIOLATION;
use windows_sys::Win32::System::Diagnostics::Debug::{
    AddVectoredExceptionHandler, EXCEPTION_CONTINUE_EXECUTION, EXCEPTION_CONTINUE_SEARCH,
    EXCEPTION_POINTERS, RemoveVectoredExceptionHandler,
};
use windows_sys::Win32::System::Memory::{
    CreateFileMappingW, FILE_MAP_WRITE, MEM_COMMIT, MEM_RELEASE, MEM_RESERVE,
    MEMORY_MAPPED_VIEW_ADDRESS, MapViewOfFileEx, PAGE_READWRITE, UnmapViewOfFile, VirtualAlloc,
    VirtualFree,
};
use windows_sys::Win32::System::SystemServices::MEM_TOP_DOWN;

/// The mappings whose files have been released.
struct Vacated {
    places: Vec<Place>,
    /// Installed only while there are any, since the JVM faults on purpose.
    handler: *mut c_void,
}

struct Place {
    addresses: Range<usize>,
    /// False if somebody else took them between the two steps.
    is_reserved: bool,
}

// SAFETY: the handler's token may be given back from any thread.
unsafe impl Send for Vacated {}

static VACATED: Mutex<Vacated> = Mutex::new(Vacated { places: Vec::new(), handler: null_mut() });

fn vacated() -> MutexGuard<'static, Vacated> {
    VACATED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// All of a file, which writes reach.
pub struct FileMapping {
    start: *mut u8,
    len: usize,
}

impl FileMapping {
    pub fn new(file: &File) -> io::Result<Self> {
        let len = usize::try_from(file.metadata()?.len()).map_err(io::Error::other)?;
        // SAFETY: the file is open, and a section that is made is ours to close.
        let section = unsafe {
            let made =
                CreateFileMappingW(file.as_raw_handle(), null(), PAGE_READWRITE, 0, 0, null());
            OwnedHandle::from_raw_handle(succeeded(made)?)
        };
        // Other allocations come from the bottom, so they will not take addresses from the top in
        // the moment for which those are free. Ours wait for the lock.
        let _turn = vacated();
        // SAFETY: the system chooses addresses that nothing uses, and maps only onto free ones.
        let start = unsafe {
            let top =
                succeeded(VirtualAlloc(null(), len, MEM_RESERVE | MEM_TOP_DOWN, PAGE_READWRITE))?;
            VirtualFree(top, 0, MEM_RELEASE);
            MapViewOfFileEx(section.as_raw_handle(), FILE_MAP_WRITE, 0, 0, len, top).Value
        };
        Ok(Self { start: succeeded(start)?.cast(), len })
    }

    pub fn start(&self) -> *mut u8 {
        self.start
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// Lets the file be deleted. The addresses then hold zeros.
    ///
    /// # Safety
    /// No Rust reference to the contents exists, and this is the only call.
    pub unsafe fn release_file(&self) {
        let mut vacated = vacated();
        // SAFETY: the caller's guarantees. The handler is there before any access can fault.
        let reserved = unsafe {
            if vacated.places.is_empty() {
                vacated.handler = AddVectoredExceptionHandler(1, Some(supply_page));
            }
            self.unmap();
            VirtualAlloc(self.start.cast(), self.len, MEM_RESERVE, PAGE_READWRITE)
        };
        let addresses = self.start.addr()..self.start.addr() + self.len;
        vacated.places.push(Place { addresses, is_reserved: !reserved.is_null() });
    }

    /// # Safety
    /// The view is still mapped, and no Rust reference to its contents exists.
    unsafe fn unmap(&self) {
        // SAFETY: the caller's guarantees.
        unsafe { UnmapViewOfFile(MEMORY_MAPPED_VIEW_ADDRESS { Value: self.start.cast() }) };
    }
}

impl Drop for FileMapping {
    fn drop(&mut self) {
        let mut vacated = vacated();
        let own = vacated.places.iter().position(|it| it.addresses.start == self.start.addr());
        // SAFETY: nothing uses the addresses any more, and they are either a view or reserved.
        unsafe {
            let Some(own) = own else { return self.unmap() };
            if vacated.places.swap_remove(own).is_reserved {
                VirtualFree(self.start.cast(), 0, MEM_RELEASE);
            }
            if vacated.places.is_empty() {
                RemoveVectoredExceptionHandler(vacated.handler);
            }
        }
    }
}

fn succeeded(result: *mut c_void) -> io::Result<*mut c_void> {
    if result.is_null() { Err(io::Error::last_os_error()) } else { Ok(result) }
}

unsafe extern "system" fn supply_page(fault: *mut EXCEPTION_POINTERS) -> i32 {
    // SAFETY: the system describes the exception.
    let record = unsafe { &*(*fault).ExceptionRecord };
    if record.ExceptionCode != EXCEPTION_ACCESS_VIOLATION {
        return EXCEPTION_CONTINUE_SEARCH;
    }
    let (address, vacated) = (record.ExceptionInformation[1], vacated());
    let is_ours = vacated.places.iter().any(|it| it.is_reserved && it.addresses.contains(&address));
    // SAFETY: the page is part of a reservation of ours, which the lock keeps.
    let commit = || unsafe { VirtualAlloc(address as _, 1, MEM_COMMIT, PAGE_READWRITE) };
    if is_ours && !commit().is_null() {
        EXCEPTION_CONTINUE_EXECUTION
    } else {
        EXCEPTION_CONTINUE_SEARCH
    }
}
