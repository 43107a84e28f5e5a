//! Pages from the operating system. Whatever is done to a mapping, its addresses stay readable and
//! writable until it is dropped, so that a thread that races with a close meets no fault.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows/mod.rs")]
mod own;

pub(super) use own::{FileMapping, Mapping, page_size};

pub(super) const HUGE_PAGE: usize = 2 << 20;
