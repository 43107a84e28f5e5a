//! Each array comes as four words: a storage, an offset and a length in bytes, and a shape.

use std::fs::File;
use std::io::BufWriter;

use jni::EnvUnowned;
use jni::objects::{JLongArray, JString};
use nd4rs_core::memory::{Intent, Pin, Storage};
use nd4rs_core::shape_cache::Shape;
use nd4rs_core::{DType, Layout, Order, Result, Tensor, View, ensure, invalid};
use nd4rs_formats::{npy, npz, utf8};
use nd4rs_host::Host;

use super::reading::filled;
use super::{io_error, string};
use crate::boundary::{natives, size, with_env};
use crate::handle::{Handle, into_handle};

/// An array whose memory cannot be reused before this is dropped.
struct Held<'call> {
    pin: Pin<'call>,
    offset: i64,
    bytes: Layout,
    shape: &'call Shape,
}

impl Held<'_> {
    /// # Safety
    /// Java passed `arrays` to the current call, with live handles.
    unsafe fn all(env: &mut EnvUnowned, arrays: &JLongArray) -> Result<Vec<Self>> {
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

    fn view<'a>(&'a self, dtype: DType, layout: &'a Layout) -> Result<View<'a>> {
        // SAFETY: the view borrows `self`, and so the pin.
        let (view, bytes) = unsafe { self.pin.view(self.offset, dtype, layout) }?;
        ensure!(bytes.len() <= self.bytes.len(), "the array no longer fits its buffer");
        self.pin.storage().acquire_host(bytes, Intent::Read).map(|()| view)
    }

    fn with_array<T>(&self, action: impl FnOnce(&npy::Array) -> Result<T>) -> Result<T> {
        let layout = self.shape.layout();
        let Ok(dtype) = self.shape.dtype() else {
            let bytes = self.view(DType::U8, &self.bytes)?;
            // SAFETY: the view is this many packed bytes.
            let bytes = unsafe { std::slice::from_raw_parts(bytes.first(), bytes.len()) };
            let strings = strings_in(bytes, layout.len())
                .ok_or_else(|| invalid!("the strings are not valid UTF-8"))?;
            return action(&npy::Array::strings(layout.shape(), &strings)?);
        };
        let view = self.view(dtype, layout)?;
        // nd4j-native would misread a file in Fortran order.
        let packed = (!view.is_dense(Order::RowMajor))
            .then(|| Host::default().duplicate(view, dtype, Order::RowMajor))
            .transpose()?;
        action(&npy::Array::numbers(packed.as_ref().map_or(view, Tensor::view))?)
    }
}

/// Splits the bytes of a UTF8 buffer.
fn strings_in(laid_out: &[u8], count: usize) -> Option<Vec<&str>> {
    let buffer = utf8::Buffer::new(laid_out, count)?;
    buffer.strings().map(|string| str::from_utf8(string?).ok()).collect()
}

fn writing(
    path: &str,
    action: impl FnOnce(BufWriter<File>) -> Result<BufWriter<File>>,
) -> Result<()> {
    let written = File::create(path).map_err(io_error).map(BufWriter::new).and_then(action);
    let flushed =
        written.and_then(|sink| sink.into_inner().map_err(|cause| io_error(cause.into_error())));
    flushed.map(drop).map_err(|error| error.within(format_args!("Cannot write {path}")))
}

natives! {
    /// Returns a new storage with the npy file of an array. An array is a storage, an offset and a
    /// length in bytes, and a shape. Strings must be in row-major order.
    fn npyWriteMemory(env, array: JLongArray<'local>) -> i64 {
        // SAFETY: this method's contract.
        let held = unsafe { Held::all(env, &array) }?;
        let file = held[0].with_array(|array| filled(array.file_len(), |bytes| array.write(bytes)));
        file.map(into_handle)
    }

    /// Writes an npy file. The array is as for npyWriteMemory.
    fn npyWriteFile(env, path: JString<'local>, array: JLongArray<'local>) -> () {
        let path = string(env, &path)?;
        // SAFETY: this method's contract.
        let held = unsafe { Held::all(env, &array) }?;
        held[0].with_array(|array| writing(&path, |mut sink| array.write(&mut sink).map(|()| sink)))
    }

    /// Writes an npz file. Each name ends with a zero character, and the arrays follow one another.
    fn npzWrite(
        env, path: JString<'local>, names: JString<'local>, arrays: JLongArray<'local>,
        compressed: bool,
    ) -> () {
        let names = string(env, &names)?;
        // SAFETY: this method's contract.
        let arrays = unsafe { Held::all(env, &arrays) }?;
        writing(&string(env, &path)?, |sink| {
            let mut archive = npz::Writer::new(sink, compressed);
            for (name, held) in names.split('\0').zip(&arrays) {
                held.with_array(|array| archive.add(name, array))?;
            }
            archive.finish()
        })
    }
}
