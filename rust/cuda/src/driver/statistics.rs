//! What has crossed the bus, over all GPUs.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

/// Uploads and their bytes, downloads and their bytes, and kernel launches.
pub type Traffic = [u64; 5];

static COUNTS: [AtomicU64; 5] = [const { AtomicU64::new(0) }; 5];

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

pub fn traffic() -> Traffic {
    COUNTS.each_ref().map(|count| count.load(Relaxed))
}
