//! Handles to storage, and bulk copies to and from Java's arrays.

use std::path::Path;

use jni::EnvUnowned;
use jni::objects::{JByteBuffer, JObject, JString};
use jni::sys::jobject;
use nd4rs_core::memory::{self, Contents, Intent, Residence, Storage};
use nd4rs_core::{DType, Error, ErrorKind, Layout, Order, Result, Tensor, View, device, ensure};
use nd4rs_cpu::copy::{copy, duplicate};

use crate::boundary::{natives, size, with_env};

pub fn into_handle(storage: Storage) -> i64 {
    Box::into_raw(Box::new(storage)) as i64
}

#[inline]
pub fn storage<'call>(handle: i64) -> &'call Storage {
    // SAFETY: Java passes only live handles, as the crate's documentation says.
    unsafe { &*(handle as *const Storage) }
}

/// Lends `count` elements from `offset` bytes into a storage.
pub fn with_run(
    handle: i64,
    offset: i64,
    dtype: DType,
    count: usize,
    intent: Intent,
    action: impl FnOnce(View) -> Result<()>,
) -> Result<()> {
    let (pin, layout) = (storage(handle).pin()?, Layout::dense(&[count], Order::RowMajor)?);
    // SAFETY: the pin outlives the action.
    let (view, bytes) = unsafe { pin.view(offset, dtype, &layout) }?;
    pin.storage().acquire_host(bytes, intent)?;
    action(view)
}

/// As [`with_run`], leaving it to the kernels which side they use.
fn with_placed_run(
    handle: i64,
    offset: i64,
    dtype: DType,
    count: usize,
    intent: Intent,
    action: impl FnOnce(View) -> Result<()>,
) -> Result<()> {
    if !device::has_gpu() || count == 0 {
        return with_run(handle, offset, dtype, count, intent, action);
    }
    let (pin, layout) = (storage(handle).pin()?, Layout::dense(&[count], Order::RowMajor)?);
    // SAFETY: the pin outlives the action.
    let (view, bytes) = unsafe { pin.view(offset, dtype, &layout) }?;
    let residence = Residence::new(pin.storage(), bytes, intent)?;
    action(view.residing(&residence)).and(residence.settle())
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
    action: impl FnOnce(View),
) -> Result<()> {
    struct Release(*mut jni::sys::JNIEnv, jobject, *mut std::ffi::c_void);

    impl Drop for Release {
        fn drop(&mut self) {
            // SAFETY: ends the critical section that gave this pointer, also when the action panics.
            unsafe { ((**self.0).v1_2.ReleasePrimitiveArrayCritical)(self.0, self.1, self.2, 0) };
        }
    }

    let env = env.as_raw();
    ensure!(!array.is_null(), "the Java array is null");
    // SAFETY: `env` is this call's, and the caller vouches for the array; the view ends before the critical section.
    unsafe {
        let len = ((**env).v1_1.GetArrayLength)(env, array) as usize;
        ensure!(layout.len() <= len, "a Java array of {len} elements does not hold {}", layout.len());
        let elements = ((**env).v1_2.GetPrimitiveArrayCritical)(env, array, std::ptr::null_mut());
        if elements.is_null() {
            return Err(Error::new(ErrorKind::OutOfMemory, "cannot pin a Java array"));
        }
        let _release = Release(env, array, elements);
        action(View::from_raw(elements.cast(), dtype, layout));
    }
    Ok(())
}

natives! {
    /// Returns a handle to new memory, which must go back through storageRelease.
    fn storageAllocate(_, bytes: i64, zeroed: bool) -> i64 {
        Storage::allocate_blank(size(bytes)?, if zeroed { Contents::Zeros } else { Contents::Any }).map(into_handle)
    }

    /// As storageAllocate, for zeroed memory that small arrays share and that is never closed.
    fn storageAllocateSlab(_, bytes: i64) -> i64 {
        Storage::allocate_slab(size(bytes)?).map(into_handle)
    }

    /// Returns a handle to memory that the caller owns, and keeps valid while the handle is used.
    fn storageBorrow(_, address: i64, bytes: i64) -> i64 {
        // SAFETY: this method's contract, which is that of the JavaCPP pointer that the address came from.
        Ok(into_handle(unsafe { Storage::borrow(address as *mut u8, size(bytes)?) }))
    }

    /// Returns a handle to a whole file, mapped for reading and writing.
    fn storageMapFile(env, path: JString<'local>) -> i64 {
        let path = with_env(env, |env| path.try_to_string(env))?;
        Storage::map_file(Path::new(&path)).map(into_handle)
    }

    /// Returns the host address of a storage.
    fn storageAddress(_, handle: i64) -> i64 {
        Ok(storage(handle).host() as i64)
    }

    /// Returns the bytes in a storage.
    fn storageSize(_, handle: i64) -> i64 {
        Ok(storage(handle).byte_len() as i64)
    }

    /// Gives up the contents. The addresses stay mapped until storageRelease.
    fn storageClose(_, handle: i64) -> () {
        storage(handle).close();
        Ok(())
    }

    /// Notes that a raw pointer into the storage has been handed out.
    fn storageMarkExported(_, handle: i64) -> () {
        storage(handle).mark_exported();
        Ok(())
    }

    /// Frees a storage whose owner has been collected.
    fn storageRelease(_, handle: i64) -> () {
        // SAFETY: a handle from `into_handle`, released this once.
        drop(unsafe { Box::from_raw(handle as *mut Storage) });
        Ok(())
    }

    /// Brings a range up to date on the host, and records what Java is about to do to it.
    fn storageAcquireHost(_, handle: i64, offset: i64, bytes: i64, intent: i32) -> () {
        let start = size(offset)?;
        storage(handle).acquire_host(start..start + size(bytes)?, Intent::from_code(intent.into())?)
    }

    /// Sets a range of bytes to zero.
    fn storageZero(_, handle: i64, offset: i64, bytes: i64) -> () {
        let range = size(offset)?..size(offset)? + size(bytes)?;
        if device::has_gpu() && !storage(handle).is_on_loan(&range) {
            return storage(handle).pin()?.storage().blank(range, Contents::Zeros);
        }
        with_run(handle, offset, DType::U8, size(bytes)?, Intent::Overwrite, |run| {
            // SAFETY: the run is this many packed bytes.
            unsafe { run.first().write_bytes(0, run.len()) };
            Ok(())
        })
    }

    /// Copies between a storage and the first elements of a primitive array, converting them. The intent is the
    /// storage's: READ fills the array, and OVERWRITE fills the storage. arrayType must describe the array.
    fn storageExchange(env, handle: i64, offset: i64, dataType: i32, count: i32, intent: i32, array: JObject<'local>, arrayType: i32) -> () {
        let (intent, array_type) = (Intent::from_code(intent.into())?, DType::from_code(arrayType.into())?);
        with_run(handle, offset, DType::from_code(dataType.into())?, size(count)?, intent, |run| {
            let exchange = |elements: View| if intent == Intent::Read { copy(run, elements) } else { copy(elements, run) };
            // SAFETY: this method's contract.
            unsafe { with_java_array(env, array.as_raw(), array_type, run.layout(), exchange) }
        })
    }

    /// Copies and converts elements between two storages, which may overlap. A source count of 1 fills the target.
    /// A GPU does the work unless the host has the source.
    fn storageCopy(_, id: i32, source: i64, sourceOffset: i64, sourceType: i32, sourceCount: i64, target: i64, targetOffset: i64, targetType: i32, targetCount: i64) -> () {
        ensure!(sourceCount == targetCount || sourceCount == 1, "cannot copy {sourceCount} elements to {targetCount}");
        with_placed_run(source, sourceOffset, DType::from_code(sourceType.into())?, size(sourceCount)?, Intent::Read, |from| {
            let is_for_host = from.len() == size(targetCount)? && from.is_fresh_on_host();
            let _engagement = if is_for_host { None } else { crate::devices::engage(id.into())? };
            // An overwrite would drop what the source has yet to give.
            let intent = if source == target { Intent::Write } else { Intent::Overwrite };
            with_placed_run(target, targetOffset, DType::from_code(targetType.into())?, size(targetCount)?, intent, |to| {
                let apart = from.overlaps(&to).then(|| duplicate(from, from.dtype(), Order::RowMajor)).transpose()?;
                copy(apart.as_ref().map_or(from, Tensor::view), to);
                Ok(())
            })
        })
    }

    /// Returns a buffer over an address range. It owns nothing, and checks nothing but its capacity.
    fn directBuffer(env, address: i64, bytes: i32) -> JByteBuffer<'local> {
        let bytes = size(bytes)?;
        // SAFETY: making the buffer touches no memory, and Java reads only inside storages that it keeps alive.
        with_env(env, |env| unsafe { env.new_direct_byte_buffer(address as *mut u8, bytes) })
    }

    /// Returns the host bytes that are allocated and not waiting in the pool.
    fn bytesInUse(_) -> i64 {
        Ok(memory::bytes_in_use() as i64)
    }

    /// Returns the host bytes that wait in the pool.
    fn bytesPooled(_) -> i64 {
        Ok(memory::bytes_pooled() as i64)
    }

    /// Returns every pooled block to the system, those of the GPUs too.
    fn trimPool(_) -> () {
        memory::trim_pool();
        nd4rs_cuda::gpus().iter().try_for_each(|gpu| gpu.trim())
    }
}
