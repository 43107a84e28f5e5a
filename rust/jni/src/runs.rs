//! Bulk copies of runs of elements, between storages and to and from Java's arrays.

use std::ops::Range;

use jni::EnvUnowned;
use jni::objects::JObject;
use jni::sys::jobject;
use nd4rs_core::memory::{Contents, Intent, Pin, Residence, Storage};
use nd4rs_core::{
    Access, DType, Error, ErrorKind, Layout, Order, Output, Result, Strided, Tensor, View, device,
    ensure,
};
use nd4rs_dispatch::Context;
use nd4rs_host::Host;

use crate::boundary::{natives, size};
use crate::devices::context;
use crate::handle::Handle;

/// Consecutive elements of a storage, whose memory cannot be reused before this is dropped.
pub struct Run<'a> {
    pin: Pin<'a>,
    offset: i64,
    dtype: DType,
    layout: Layout,
}

impl<'a> Run<'a> {
    /// `offset` counts bytes.
    #[inline]
    pub fn new(storage: &'a Storage, offset: i64, dtype: DType, count: i64) -> Result<Self> {
        let layout = Layout::dense(&[size(count)?], Order::RowMajor)?;
        Ok(Self { pin: storage.pin()?, offset, dtype, layout })
    }

    /// The elements, and the bytes that they span.
    #[inline]
    fn elements<A: Access>(&self) -> Result<(Strided<'_, A>, Range<usize>)> {
        // SAFETY: the view borrows the pin, and the methods below announce its use.
        unsafe { self.pin.view(self.offset, self.dtype, &self.layout) }
    }

    #[inline]
    fn on_host<A: Access>(&self, intent: Intent) -> Result<Strided<'_, A>> {
        let (elements, bytes) = self.elements()?;
        self.pin.storage().acquire_host(bytes, intent).map(|()| elements)
    }

    pub fn read_on_host(&self) -> Result<View<'_>> {
        self.on_host(Intent::Read)
    }

    /// Lends the elements, leaving it to the kernels which side they use.
    fn with_placed<A: Access>(
        &self,
        intent: Intent,
        action: impl FnOnce(Strided<A>) -> Result<()>,
    ) -> Result<()> {
        if !device::has_gpu() || self.layout.is_empty() {
            return action(self.on_host(intent)?);
        }
        let (elements, bytes) = self.elements::<A>()?;
        let residence = Residence::new(self.pin.storage(), bytes, intent)?;
        action(elements.residing(&residence)).and(residence.settle())
    }
}

/// Lends the first elements of a Java array, without a copy. The action must not call into Java.
///
/// # Safety
/// `array` is a primitive array whose elements are as wide as `dtype`'s.
unsafe fn with_java_array(
    env: &EnvUnowned,
    array: jobject,
    dtype: DType,
    layout: &Layout,
    action: impl FnOnce(Output),
) -> Result<()> {
    struct Release(*mut jni::sys::JNIEnv, jobject, *mut std::ffi::c_void);

    impl Drop for Release {
        fn drop(&mut self) {
            // SAFETY: ends the critical section that gave this pointer, also when the action
            // panics.
            unsafe { ((**self.0).v1_2.ReleasePrimitiveArrayCritical)(self.0, self.1, self.2, 0) };
        }
    }

    let env = env.as_raw();
    ensure!(!array.is_null(), "the Java array is null");
    // SAFETY: `env` is this call's, and the caller vouches for the array; the view ends before the
    // critical section.
    unsafe {
        let len = ((**env).v1_1.GetArrayLength)(env, array) as usize;
        ensure!(
            layout.len() <= len,
            "a Java array of {len} elements does not hold {}",
            layout.len()
        );
        let elements = ((**env).v1_2.GetPrimitiveArrayCritical)(env, array, std::ptr::null_mut());
        if elements.is_null() {
            return Err(Error::new(ErrorKind::OutOfMemory, "cannot pin a Java array"));
        }
        let _release = Release(env, array, elements);
        action(Output::from_raw(elements.cast(), dtype, layout));
    }
    Ok(())
}

natives! {
    /// Sets a range of bytes to zero.
    fn storageZero(_, storage: Handle<'local, Storage>, offset: i64, bytes: i64) -> () {
        let range = size(offset)?..size(offset)? + size(bytes)?;
        if device::has_gpu() && !storage.is_on_loan(&range) {
            return storage.pin()?.storage().blank(range, Contents::Zeros);
        }
        let run = Run::new(&storage, offset, DType::U8, bytes)?;
        let run: Output = run.on_host(Intent::Overwrite)?;
        let shared = run.view();
        Host::default().for_each_range(run.len(), run.len() / 2, &|part| {
            // SAFETY: the run is this many packed, writable bytes, and tasks have different parts.
            unsafe { shared.first().cast_mut().add(part.start).write_bytes(0, part.len()) }
        });
        Ok(())
    }

    /// Copies between a storage and the first elements of a primitive array, converting them. The
    /// intent is the storage's: READ fills the array, and OVERWRITE fills the storage. arrayType
    /// must describe the array.
    fn storageExchange(
        env, storage: Handle<'local, Storage>, offset: i64, dataType: i32, count: i32, intent: i32,
        array: JObject<'local>, arrayType: i32,
    ) -> () {
        let intent = Intent::from_code(intent.into())?;
        let array_type = DType::from_code(arrayType.into())?;
        let run = Run::new(&storage, offset, DType::from_code(dataType.into())?, count.into())?;
        let stored: Output = run.on_host(intent)?;
        let exchange = |elements: Output| match intent {
            Intent::Read => Host::default().copy(stored.view(), elements),
            _ => Host::default().copy(elements.view(), stored),
        };
        // SAFETY: this method's contract.
        unsafe { with_java_array(env, array.as_raw(), array_type, stored.layout(), exchange) }
    }

    /// Copies and converts elements between two storages, which may overlap. A source count of 1
    /// fills the target. A GPU does the work unless the host has the source.
    fn storageCopy(
        _, id: i32,
        source: Handle<'local, Storage>, sourceOffset: i64, sourceType: i32, sourceCount: i64,
        target: Handle<'local, Storage>, targetOffset: i64, targetType: i32, targetCount: i64,
    ) -> () {
        let counts_fit = sourceCount == targetCount || sourceCount == 1;
        ensure!(counts_fit, "cannot copy {sourceCount} elements to {targetCount}");
        let [source_type, target_type] = [sourceType, targetType].map(i64::from);
        let from = Run::new(&source, sourceOffset, DType::from_code(source_type)?, sourceCount)?;
        let to = Run::new(&target, targetOffset, DType::from_code(target_type)?, targetCount)?;
        // An overwrite would drop what the source has yet to give.
        let is_within_one = std::ptr::eq(source.get(), target.get());
        let intent = if is_within_one { Intent::Write } else { Intent::Overwrite };
        from.with_placed(Intent::Read, |from: View| {
            let is_for_host = sourceCount == targetCount && from.is_fresh_on_host();
            let cx = if is_for_host { Context::default() } else { context(id.into())? };
            to.with_placed(intent, |to: Output| {
                let duplicate = || cx.duplicate(from, from.dtype(), Order::RowMajor);
                let apart = from.overlaps(&to).then(duplicate).transpose()?;
                cx.copy(apart.as_ref().map_or(from, Tensor::view), to)
            })
        })
    }
}
