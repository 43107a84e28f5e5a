//! Named arrays to and from safetensors files.

use std::path::Path;

use jni::objects::{JLongArray, JString};
use nd4rs_core::{Order, Result, Tensor, View};
use nd4rs_formats::safetensors::{self, Array};
use nd4rs_host::Host;

use super::loaded::{Loaded, Named};
use super::reading::reading;
use super::string;
use crate::boundary::{natives, size};
use crate::held::Held;

natives! {
    /// Reads a safetensors file, or the shards of an index. Returns a handle to named arrays, which
    /// must go back through namedClose.
    fn safetensorsRead(env, path: JString<'local>) -> i64 {
        let arrays = reading(&string(env, &path)?, |path| safetensors::read_file(Path::new(path)))?;
        Named::handle_of(arrays.into_iter().map(|Array { name, dtype, shape, bytes }| {
            let (storage, code) = (bytes.into_storage(), dtype.code());
            Ok((name, Loaded { storage, code, order: Order::RowMajor, shape }))
        }))
    }

    /// The names and arrays are as for npzWrite. Unless shardBytes is 0, the path is an index's.
    fn safetensorsWrite(
        env, path: JString<'local>, names: JString<'local>, arrays: JLongArray<'local>,
        shardBytes: i64,
    ) -> () {
        let (path, names) = (string(env, &path)?, string(env, &names)?);
        // SAFETY: this method's contract.
        let held = unsafe { Held::all(env, &arrays) }?;
        let views: Vec<View> = held.iter().map(Held::numbers).collect::<Result<_>>()?;
        let copy_of = |view: &View| Host::default().duplicate(*view, view.dtype(), Order::RowMajor);
        let copies = views.iter().map(|it| (!it.is_dense(Order::RowMajor)).then(|| copy_of(it)));
        let copies: Vec<Option<Tensor>> = copies.map(Option::transpose).collect::<Result<_>>()?;
        let packed = views.iter().zip(&copies).map(|(&it, copy)| copy.as_ref().map_or(it, Tensor::view));
        let named: Vec<_> = names.split('\0').zip(packed).collect();
        let written = match size(shardBytes)? {
            0 => safetensors::write(&named, Path::new(&path)),
            most => safetensors::write_shards(&named, Path::new(&path), most),
        };
        written.map_err(|error| error.within(format_args!("Cannot write {path}")))
    }
}
