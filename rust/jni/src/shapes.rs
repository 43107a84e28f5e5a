//! Handles to interned shapes.

use std::sync::Arc;

use jni::objects::JLongArray;
use nd4rs_core::shape_cache::{self, Shape};

use crate::boundary::{natives, with_env};
use crate::handle::Handle;

natives! {
    /// Returns a handle to the shape with this shape information. It must go back through
    /// shapeRelease.
    fn shapeIntern(env, information: JLongArray<'local>) -> i64 {
        let words = with_env(env, |env| {
            let mut words = vec![0; information.len(env)?];
            information.get_region(env, 0, &mut words).map(|()| words)
        })?;
        Ok(Arc::into_raw(shape_cache::intern(&words)?) as i64)
    }

    /// Returns the storage that holds a shape's words. It lives as long as the shape, and must not
    /// be released.
    fn shapeStorage(_, shape: Handle<'local, Shape>) -> i64 {
        Ok(std::ptr::from_ref(shape.published()) as i64)
    }

    /// Gives up a handle to a shape.
    fn shapeRelease(_, shape: i64) -> () {
        // SAFETY: a handle from `shapeIntern`, released this once.
        shape_cache::release(unsafe { Arc::from_raw(shape as *const Shape) });
        Ok(())
    }

    /// Returns the number of distinct shapes that are held.
    fn shapeCount(_) -> i64 {
        Ok(shape_cache::live_count() as i64)
    }
}
