//! Handles to storage.

use std::path::Path;

use jni::objects::{JByteBuffer, JString};
use nd4rs_core::memory::{self, Contents, Intent, Storage};

use crate::boundary::{natives, size, with_env};
use crate::handle::{Handle, Released, into_handle};
use crate::jvm::Jvm;

natives! {
    /// Returns a handle to new memory, which must go back through storageRelease.
    fn storageAllocate(_, bytes: i64, zeroed: bool) -> i64 {
        let contents = if zeroed { Contents::Zeros } else { Contents::Any };
        Storage::allocate_blank(size(bytes)?, contents).map(into_handle)
    }

    /// As storageAllocate, for zeroed memory that small arrays share and that is never closed.
    fn storageAllocateSlab(_, bytes: i64) -> i64 {
        Storage::allocate_slab(size(bytes)?).map(into_handle)
    }

    /// Returns a handle to memory that the caller owns, and keeps valid while the handle is used.
    fn storageBorrow(_, address: i64, bytes: i64) -> i64 {
        // SAFETY: this method's contract, which is that of the JavaCPP pointer that the address
        // came from.
        Ok(into_handle(unsafe { Storage::borrow(address as *mut u8, size(bytes)?) }))
    }

    /// Returns a handle to a whole file, mapped for reading and writing.
    fn storageMapFile(env, path: JString<'local>) -> i64 {
        let path = with_env(env, |env| path.try_to_string(env))?;
        Storage::map_file(Path::new(&path)).map(into_handle)
    }

    /// Returns the host address of a storage.
    fn storageAddress(_, storage: Handle<'local, Storage>) -> i64 {
        Ok(storage.host() as i64)
    }

    /// Returns the bytes in a storage.
    fn storageSize(_, storage: Handle<'local, Storage>) -> i64 {
        Ok(storage.byte_len() as i64)
    }

    /// Gives up the contents. The addresses stay mapped until storageRelease.
    fn storageClose(_, storage: Handle<'local, Storage>) -> () {
        storage.close();
        Ok(())
    }

    /// As storageClose, while another thread may be writing an element directly.
    fn storageCloseContested(_, storage: Handle<'local, Storage>) -> () {
        storage.close_contested();
        Ok(())
    }

    /// Notes that a raw pointer into the storage has been handed out.
    fn storageMarkExported(_, storage: Handle<'local, Storage>) -> () {
        storage.mark_exported();
        Ok(())
    }

    /// Frees a storage whose owner has been collected.
    fn storageRelease(_, storage: Released<Storage>) -> () {
        storage.free();
        Ok(())
    }

    /// Returns a number that differs after any later write, or -1 if the memory can be written
    /// unseen.
    fn storageWriteCount(_, storage: Handle<'local, Storage>) -> i64 {
        Ok(storage.write_count().map_or(-1, u64::cast_signed))
    }

    /// Brings a range up to date on the host, and records what Java is about to do to it.
    fn storageAcquireHost(
        _, storage: Handle<'local, Storage>, offset: i64, bytes: i64, intent: i32,
    ) -> () {
        let start = size(offset)?;
        storage.acquire_host(start..start + size(bytes)?, Intent::from_code(intent.into())?)
    }

    /// Returns a buffer over an address range. It owns nothing, and checks nothing but its
    /// capacity.
    fn directBuffer(env, address: i64, bytes: i32) -> JByteBuffer<'local> {
        let bytes = size(bytes)? as i64;
        // SAFETY: making the buffer touches no memory, and Java reads only inside storages that it
        // keeps alive.
        let buffer = unsafe { Jvm::of(env).direct_buffer(address as *mut _, bytes) }?;
        // SAFETY: a new local reference to a `ByteBuffer`.
        with_env(env, |env| Ok(unsafe { JByteBuffer::from_raw(env, buffer) }))
    }

    /// Returns the host bytes that are allocated and not waiting in the pool.
    fn bytesInUse(_) -> i64 {
        Ok(memory::bytes_in_use() as i64)
    }

    /// Returns the bytes that a collection could lower: those in use, and an allowance for addresses
    /// that closed arrays still hold.
    fn memoryPressure(_) -> i64 {
        Ok(memory::pressure() as i64)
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
