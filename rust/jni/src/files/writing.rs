//! Writes arrays, each of which comes as the words of a [`Held`].

use std::fs::File;
use std::io::BufWriter;

use jni::objects::{JLongArray, JString};
use nd4rs_core::{DType, Order, Result, Tensor, invalid};
use nd4rs_formats::{npy, npz, utf8};
use nd4rs_host::Host;

use super::loaded::filled;
use super::{io_error, string};
use crate::boundary::natives;
use crate::handle::into_handle;
use crate::held::Held;

impl Held<'_> {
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
