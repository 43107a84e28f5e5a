//! Rust objects that Java holds by address.
//!
//! Safe code cannot make a handle. One arrives only as a parameter of a native method, whose caller
//! vouches for it: Java keeps a handle's owner reachable for the length of a call, and releases
//! each handle once, after its owner has been collected.

use std::marker::PhantomData;
use std::ops::Deref;

/// A `long` that is the address of a live `T`.
#[repr(transparent)]
pub struct Handle<'call, T>(i64, PhantomData<&'call T>);

/// As [`Handle`], for a `T` that no other thread uses during the call.
#[repr(transparent)]
pub struct HandleMut<'call, T>(i64, PhantomData<&'call mut T>);

/// A `long` from [`into_handle`] that Java gives up.
#[repr(transparent)]
pub struct Released<T>(i64, PhantomData<Box<T>>);

pub fn into_handle<T>(object: T) -> i64 {
    Box::into_raw(Box::new(object)) as i64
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
        drop(unsafe { Box::from_raw(self.0 as *mut T) });
    }
}
