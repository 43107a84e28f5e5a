//! Matrix Market, LIBSVM and SciPy's npz. A reader's memory follows the bytes that it has read, and
//! never a size that the file claims. A writer checks the array before it touches the file.

pub mod libsvm;
pub mod matrix_market;
pub mod scipy;
mod text;

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;
use nd4rs_core::{Error, Result, invalid};
use nd4rs_formats::text::is_gzip;
pub use nd4rs_formats::text::open_text;
pub use text::ValueType;

fn io_error(cause: io::Error) -> Error {
    invalid!("{cause}")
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
