//! NumPy's zip archive of named npy files, stored or deflated.

use std::io::{Read, Seek, SeekFrom, Write};

use nd4rs_core::{Error, Result, ensure, invalid};
use zip::read::{ArchiveOffset, Config, ZipFile};
use zip::result::ZipError;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use crate::{excerpt, io_error, npy};

const SUFFIX: &str = ".npy";

/// Deflate's longest match is 258 bytes, and its shortest code for one is two bits.
const GREATEST_EXPANSION: u64 = 1032;

/// Entries from this size get zip64 fields. It leaves room for deflate to make an entry larger.
const ZIP64_FROM: usize = 1 << 31;

fn zip_error(cause: ZipError) -> Error {
    match cause {
        ZipError::Io(cause) => io_error(cause),
        _ => invalid!("{cause}"),
    }
}

pub struct Reader<R> {
    archive: ZipArchive<R>,
    /// Each array's name, and its entry.
    arrays: Vec<(String, usize)>,
    length: u64,
}

impl<R: Read + Seek> Reader<R> {
    /// Reads the directory. Entries that are not npy files are left out, such as those that macOS
    /// adds.
    pub fn new(mut source: R) -> Result<Self> {
        let length = source.seek(SeekFrom::End(0)).map_err(io_error)?;
        // Left to detect the start, the zip crate misplaces the directory that Python writes
        // between 2 and 4 GiB.
        let mut archive =
            ZipArchive::with_config(Config { archive_offset: ArchiveOffset::Known(0) }, source)
                .map_err(|cause| {
                    zip_error(cause)
                        .within("it is not a zip archive, as an npz file is, or it is truncated")
                })?;
        // Entries that share their bytes would multiply a small file without limit.
        let overlap = archive.has_overlapping_files().map_err(zip_error)?;
        ensure!(!overlap, "its entries promise more bytes than it holds");
        let mut arrays = Vec::new();
        for (entry, name) in archive.file_names().enumerate() {
            let name = name.map_err(zip_error)?;
            if let Some(name) =
                name.strip_suffix(SUFFIX).filter(|name| !name.starts_with("__MACOSX/"))
            {
                arrays.push((name.to_owned(), entry));
            }
        }
        ensure!(archive.is_empty() || !arrays.is_empty(), "it is a zip archive without npy files");
        Ok(Self { archive, arrays, length })
    }

    /// The arrays' names without `.npy`, in the order of the archive.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.arrays.iter().map(|array| array.0.as_str())
    }

    /// Lends the array of this name, and puts the name in any error. Reading its elements compares
    /// the checksum.
    pub fn read<T>(
        &mut self,
        name: &str,
        action: impl FnOnce(npy::Reader<ZipFile<'_, R>>) -> Result<T>,
    ) -> Result<T> {
        let index = self.names().position(|known| known == name);
        self.read_at(index.ok_or_else(|| invalid!("it has no array '{name}'"))?, action)
    }

    /// As [`Self::read`], by the place in [`Self::names`].
    pub fn read_at<T>(
        &mut self,
        index: usize,
        action: impl FnOnce(npy::Reader<ZipFile<'_, R>>) -> Result<T>,
    ) -> Result<T> {
        let (name, entry) = &self.arrays[index];
        let opened = self
            .archive
            .by_index(*entry)
            .map_err(zip_error)
            .and_then(|entry| open(entry, self.length));
        opened
            .and_then(action)
            .map_err(|error| error.within(format_args!("array '{}'", excerpt(name))))
    }
}

fn open<R: Read>(
    entry: ZipFile<'_, R>,
    archive_length: u64,
) -> Result<npy::Reader<ZipFile<'_, R>>> {
    let (promised, stored) = (entry.size(), entry.compressed_size().min(archive_length));
    let expansion =
        if entry.compression() == CompressionMethod::Stored { 1 } else { GREATEST_EXPANSION };
    ensure!(
        promised <= stored.saturating_mul(expansion),
        "its entry promises {promised} bytes, which the {stored} in the archive cannot hold"
    );
    Ok(npy::Reader::new(entry, promised)?.reading_to_end())
}

pub struct Writer<W: Write + Seek> {
    archive: ZipWriter<W>,
    method: CompressionMethod,
}

impl<W: Write + Seek> Writer<W> {
    pub fn new(sink: W, compressed: bool) -> Self {
        let method =
            if compressed { CompressionMethod::Deflated } else { CompressionMethod::Stored };
        Self { archive: ZipWriter::new(sink), method }
    }

    pub fn add(&mut self, name: &str, array: &npy::Array) -> Result<()> {
        let options = SimpleFileOptions::default()
            .compression_method(self.method)
            .large_file(array.file_len() >= ZIP64_FROM);
        self.archive.start_file(format!("{name}{SUFFIX}"), options).map_err(zip_error)?;
        array.write(&mut self.archive)
    }

    /// Writes the directory, and flushes the sink.
    pub fn finish(self) -> Result<W> {
        let mut sink = self.archive.finish().map_err(zip_error)?;
        sink.flush().map(|()| sink).map_err(io_error)
    }
}
