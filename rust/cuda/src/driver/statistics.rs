//! What has crossed the bus, and how often the host has waited, over all GPUs.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

/// Uploads and their bytes, downloads and their bytes, kernel launches, and waits.
pub type Traffic = [u64; 6];

static COUNTS: [AtomicU64; 6] = [const { AtomicU64::new(0) }; 6];

fn count_copy(at: usize, bytes: usize) {
    COUNTS[at].fetch_add(1, Relaxed);
    COUNTS[at + 1].fetch_add(bytes as u64, Relaxed);
}

pub(super) fn count_upload(bytes: usize) {
    log::trace!("uploading {bytes} bytes");
    count_copy(0, bytes);
}

pub(super) fn count_download(bytes: usize) {
    log::trace!("downloading {bytes} bytes");
    count_copy(2, bytes);
}

pub(super) fn count_launch() {
    COUNTS[4].fetch_add(1, Relaxed);
}

pub(super) fn count_wait() {
    log::trace!("waiting for a GPU");
    COUNTS[5].fetch_add(1, Relaxed);
}

pub fn traffic() -> Traffic {
    COUNTS.each_ref().map(|count| count.load(Relaxed))
}
