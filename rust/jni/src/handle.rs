//! Rust objects that Java holds by address.
//!
//! Safe code cannot make a handle. One arrives only as a parameter of a native method, whose caller
//! vouches for it: Java keeps a handle's owner reachable for the length of a call, and releases
//! each handle once, after its owner has been collected.

use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::{Mutex, MutexGuard, PoisonError};

use slab::Slab;

/// A `long` that is the address of a live `T`.
#[repr(transparent)]
pub struct Handle<'call, T>(i64, PhantomData<&'call T>);

/// As [`Handle`], for a `T` that no other thread uses during the call.
#[repr(transparent)]
pub struct HandleMut<'call, T>(i64, PhantomData<&'call mut T>);

/// A `long` from [`into_handle`] that Java gives up.
#[repr(transparent)]
pub struct Released<T>(i64, PhantomData<Box<T>>);

/// The object comes first, so that a handle is its address too.
#[repr(C)]
struct Listed<T> {
    object: T,
    key: usize,
}

/// A handle, and the function that frees it.
type Entry = (i64, unsafe fn(i64));

/// All that Java holds, for the day that its class loader goes.
static HELD: Mutex<Slab<Entry>> = Mutex::new(Slab::new());

fn held() -> MutexGuard<'static, Slab<Entry>> {
    HELD.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn into_handle<T>(object: T) -> i64 {
    let listed = Box::into_raw(Box::new(Listed { object, key: 0 }));
    let key = held().insert((listed as i64, free::<T>));
    // SAFETY: nobody else has the box yet.
    unsafe { (*listed).key = key };
    listed as i64
}

/// # Safety
/// The handle is from [`into_handle`] for a `T`, and is never used again.
unsafe fn free<T>(handle: i64) {
    // SAFETY: the caller's guarantee.
    let listed = unsafe { Box::from_raw(handle as *mut Listed<T>) };
    held().remove(listed.key);
}

/// # Safety
/// No handle is ever used again.
pub unsafe fn free_all() {
    let entries: Vec<Entry> = held().iter().map(|(_, &entry)| entry).collect();
    // SAFETY: each function is that of its handle's type, and the caller vouches for the rest.
    entries.into_iter().for_each(|(handle, free)| unsafe { free(handle) });
    held().shrink_to_fit();
}

impl<'call, T> Handle<'call, T> {
    /// # Safety
    /// `address` is a handle that Java passed to the current call.
    pub unsafe fn from_raw(address: i64) -> Self {
        Self(address, PhantomData)
    }

    #[inline]
    pub fn get(&self) -> &'call T {
        // SAFETY: the module's invariant.
        unsafe { &*(self.0 as *const T) }
    }
}

impl<T> Deref for Handle<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        self.get()
    }
}

impl<'call, T> HandleMut<'call, T> {
    pub fn get(self) -> &'call mut T {
        // SAFETY: the module's invariant, and the type's.
        unsafe { &mut *(self.0 as *mut T) }
    }
}

impl<T> Released<T> {
    pub fn free(self) {
        // SAFETY: the module's invariant, and the type's.
        unsafe { free::<T>(self.0) };
    }
}
