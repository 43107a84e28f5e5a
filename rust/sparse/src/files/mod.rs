//! Matrix Market, LIBSVM and SciPy's npz. A reader's memory follows the bytes that it has read, and never a size that
//! the file claims. A writer checks the array before it touches the file.

pub mod libsvm;
pub mod matrix_market;
pub mod scipy;
mod text;

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::Path;

use flate2::Compression;
use flate2::read::MultiGzDecoder;
use flate2::write::GzEncoder;
use nd4rs_core::{Error, Result, invalid};

fn io_error(cause: io::Error) -> Error {
    invalid!("{cause}")
}

fn is_gzip(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"))
}

/// Opens a text file, through gzip if its name says so.
pub fn open_text(path: &Path) -> Result<Box<dyn Read>> {
    let file = File::open(path).map_err(io_error)?;
    Ok(if is_gzip(path) { Box::new(MultiGzDecoder::new(file)) } else { Box::new(file) })
}

fn write_text(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let buffered = |sink: &mut dyn Write| {
        let mut sink = BufWriter::new(sink);
        write(&mut sink).and_then(|()| sink.flush())
    };
    let mut file = File::create(path).map_err(io_error)?;
    if !is_gzip(path) {
        return buffered(&mut file).map_err(io_error);
    }
    let mut encoder = GzEncoder::new(file, Compression::default());
    buffered(&mut encoder).and_then(|()| encoder.try_finish()).map_err(io_error)
}
