//! Reads NumPy's files and text. Each reader returns the description of a [`Loaded`].

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use jni::objects::{JLongArray, JString};
use nd4rs_core::{DType, Dims, Order, Result};
use nd4rs_formats::npy::{self, Header, Item};
use nd4rs_formats::npz;
use nd4rs_formats::table::Table;
use nd4rs_formats::text::open_text;

use super::loaded::{Loaded, filled};
use super::{io_error, string};
use crate::boundary::{natives, size, with_env};
use crate::handle::{Handle, HandleMut, Released, into_handle};
use crate::text::UTF8;

impl Loaded {
    fn from_npy(array: npy::Reader<impl Read>) -> Result<Self> {
        let Header { item, shape, order } = array.header().clone();
        let (storage, code) = match item {
            Item::Number(dtype) => {
                (filled(array.byte_len(), |bytes| array.read_into(bytes))?, dtype.code())
            }
            _ => (array.strings()?.into_bytes().into_storage(), UTF8),
        };
        Ok(Self { storage, code, order, shape })
    }

    fn from_table(mut table: Table, order: Order) -> Result<Self> {
        let values = table.view();
        let (dtype, shape) = (values.dtype(), Dims::from(values.shape()));
        if order == Order::RowMajor {
            return Ok(Self { storage: table.into_storage(), code: dtype.code(), order, shape });
        }
        Self::copy_of(values, order)
    }
}

pub fn reading<T>(path: &str, action: impl FnOnce(&str) -> Result<T>) -> Result<T> {
    action(path).map_err(|error| error.within(format_args!("Cannot read {path}")))
}

/// Memory whose end may be unknown, and of which no slice can therefore be made.
struct Memory {
    next: *const u8,
    left: usize,
}

impl Read for Memory {
    fn read(&mut self, target: &mut [u8]) -> io::Result<usize> {
        let count = target.len().min(self.left);
        // SAFETY: the contract of `npyReadMemory`; the reader asks for no more than the file has
        // promised.
        unsafe { self.next.copy_to_nonoverlapping(target.as_mut_ptr(), count) };
        (self.next, self.left) = (self.next.wrapping_add(count), self.left - count);
        Ok(count)
    }
}

struct Archive {
    path: String,
    arrays: npz::Reader<BufReader<File>>,
    names: Vec<String>,
}

natives! {
    /// Reads an npy file. Returns a new storage, which must go back through storageRelease, then
    /// the type, the order and the sides.
    fn npyReadFile(env, path: JString<'local>) -> JLongArray<'local> {
        let loaded = reading(&string(env, &path)?, |path| {
            let file = File::open(path).map_err(io_error)?;
            Loaded::from_npy(npy::Reader::new(&file, file.metadata().map_err(io_error)?.len())?)
        });
        loaded?.describe(env)
    }

    /// As npyReadFile. The memory must hold either this many bytes or a whole file.
    fn npyReadMemory(env, address: i64, bytes: i64) -> JLongArray<'local> {
        let memory = Memory { next: address as *const u8, left: size(bytes)? };
        let load = |_: &str| Loaded::from_npy(npy::Reader::new(memory, bytes as u64)?);
        reading("an npy file in memory", load)?.describe(env)
    }

    /// Returns a handle to an npz file, which must go back through npzClose.
    fn npzOpen(env, path: JString<'local>) -> i64 {
        let path = string(env, &path)?;
        let arrays = reading(&path, |path| {
            npz::Reader::new(BufReader::new(File::open(path).map_err(io_error)?))
        })?;
        let names = arrays.names().map(str::to_owned).collect();
        Ok(into_handle(Archive { path, arrays, names }))
    }

    /// Returns the number of arrays in an npz file.
    fn npzCount(_, archive: Handle<'local, Archive>) -> i32 {
        Ok(archive.names.len() as i32)
    }

    /// Returns the name of one array of an npz file.
    fn npzName(env, archive: Handle<'local, Archive>, index: i32) -> JString<'local> {
        let name = &archive.names[size(index)?];
        with_env(env, |env| env.new_string(name))
    }

    /// As npyReadFile, for one array of an npz file.
    fn npzRead(env, archive: HandleMut<'local, Archive>, index: i32) -> JLongArray<'local> {
        let Archive { path, arrays, .. } = archive.get();
        #[expect(clippy::redundant_closure, reason = "the function alone fits only one lifetime")]
        let load = |_: &str| arrays.read_at(size(index)?, |array| Loaded::from_npy(array));
        reading(path, load)?.describe(env)
    }

    /// Closes an npz file.
    fn npzClose(_, archive: Released<Archive>) -> () {
        archive.free();
        Ok(())
    }

    /// As npyReadFile, for text with a row on each line, whose separator and first row are to be
    /// found.
    fn tableRead(env, path: JString<'local>, dataType: i32) -> JLongArray<'local> {
        let dtype = DType::from_code(dataType.into())?;
        let table = reading(&string(env, &path)?, |path| {
            Table::read(open_text(Path::new(path))?, dtype)
        });
        Loaded::from_table(table?, Order::RowMajor)?.describe(env)
    }

    /// As tableRead, for a known separator and first row.
    fn tableReadDelimited(
        env, path: JString<'local>, dataType: i32, separator: JString<'local>, skippedLines: i32,
    ) -> JLongArray<'local> {
        let (dtype, separator) = (DType::from_code(dataType.into())?, string(env, &separator)?);
        let table = reading(&string(env, &path)?, |path| {
            let text = open_text(Path::new(path))?;
            Table::delimited(text, dtype, &separator, size(skippedLines)? as u64)
        });
        Loaded::from_table(table?, Order::RowMajor)?.describe(env)
    }

    /// As npyReadFile, for what Nd4j.writeTxt wrote.
    fn txtRead(env, path: JString<'local>, dataType: i32) -> JLongArray<'local> {
        let dtype = DType::from_code(dataType.into())?;
        let (table, order) = reading(&string(env, &path)?, |path| {
            Table::written_by_nd4j(open_text(Path::new(path))?, dtype)
        })?;
        Loaded::from_table(table, order)?.describe(env)
    }
}
