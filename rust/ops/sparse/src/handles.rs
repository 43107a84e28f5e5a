//! The sparse arrays that callers hold. A handle is a serial number and not an address, because it
//! travels as an op's integer argument, where anybody can put anything.

use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};

use dashmap::DashMap;
use nd4rs_core::{Result, invalid};
use nd4rs_dispatch::Host;
use nd4rs_sparse::{Entries, SparseArray};

static ARRAYS: LazyLock<DashMap<i64, Arc<SparseArray>>> = LazyLock::new(DashMap::new);
static NEXT: AtomicI64 = AtomicI64::new(1);

pub fn hold(array: SparseArray) -> i64 {
    let handle = NEXT.fetch_add(1, Relaxed);
    ARRAYS.insert(handle, Arc::new(array));
    handle
}

pub fn hold_new(entries: Entries) -> i64 {
    hold(SparseArray::new(entries))
}

pub fn array(handle: i64) -> Result<Arc<SparseArray>> {
    ARRAYS
        .get(&handle)
        .map(|array| Arc::clone(&array))
        .ok_or_else(|| invalid!("a sparse array was closed"))
}

pub fn entries(host: &Host, handle: i64) -> Result<Arc<Entries>> {
    array(handle)?.entries(host)
}

/// Gives a handle up, and returns its array unless it was given up before.
pub fn release(handle: i64) -> Option<Arc<SparseArray>> {
    ARRAYS.remove(&handle).map(|pair| pair.1)
}

pub fn release_all() {
    ARRAYS.clear();
    ARRAYS.shrink_to_fit();
}
