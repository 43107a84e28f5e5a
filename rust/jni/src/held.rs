//! Arrays that Java lends for a call, each as four words: a storage, an offset and a length in
//! bytes, and a shape.

use std::ops::Range;

use jni::EnvUnowned;
use jni::objects::JLongArray;
use nd4rs_core::memory::{Intent, Pin, Residence, Storage};
use nd4rs_core::shape_cache::Shape;
use nd4rs_core::{DType, Layout, Order, Result, View, ensure};

use crate::boundary::{size, with_env};
use crate::handle::Handle;

/// An array whose memory cannot be reused before this is dropped.
pub struct Held<'call> {
    pin: Pin<'call>,
    offset: i64,
    pub bytes: Layout,
    pub shape: &'call Shape,
}

impl Held<'_> {
    /// # Safety
    /// Java passed `arrays` to the current call, with live handles.
    pub unsafe fn all(env: &mut EnvUnowned, arrays: &JLongArray) -> Result<Vec<Self>> {
        let words = with_env(env, |env| {
            let mut words = vec![0; arrays.len(env)?];
            arrays.get_region(env, 0, &mut words).map(|()| words)
        })?;
        let hold = |&[handle, offset, bytes, shape]: &[i64; 4]| {
            // SAFETY: the caller's guarantee.
            let (storage, shape) = unsafe {
                (Handle::<Storage>::from_raw(handle).get(), Handle::<Shape>::from_raw(shape).get())
            };
            Ok(Self {
                pin: storage.pin()?,
                offset,
                bytes: Layout::dense(&[size(bytes)?], Order::RowMajor)?,
                shape,
            })
        };
        words.as_chunks().0.iter().map(hold).collect()
    }

    /// The elements and the bytes that they span, before any side has been asked for them.
    fn unclaimed<'a>(
        &'a self,
        dtype: DType,
        layout: &'a Layout,
    ) -> Result<(View<'a>, Range<usize>)> {
        // SAFETY: the view borrows `self`, and so the pin.
        let (view, bytes) = unsafe { self.pin.view(self.offset, dtype, layout) }?;
        ensure!(bytes.len() <= self.bytes.len(), "the array no longer fits its buffer");
        Ok((view, bytes))
    }

    /// On the host.
    pub fn view<'a>(&'a self, dtype: DType, layout: &'a Layout) -> Result<View<'a>> {
        let (view, bytes) = self.unclaimed(dtype, layout)?;
        self.pin.storage().acquire_host(bytes, Intent::Read).map(|()| view)
    }

    /// Strings are refused.
    pub fn numbers(&self) -> Result<View<'_>> {
        self.view(self.shape.dtype()?, self.shape.layout())
    }

    /// As [`Self::numbers`], on whichever side they are. The view must be made to reside there.
    pub fn numbers_with_residence(&self) -> Result<(View<'_>, Residence<'_>)> {
        let (view, bytes) = self.unclaimed(self.shape.dtype()?, self.shape.layout())?;
        Ok((view, Residence::new(self.pin.storage(), bytes, Intent::Read)?))
    }
}
