//! NumPy's file of one array, in versions 1 to 3, as `numpy.lib.format` defines it.

mod dictionary;
mod header;
mod reader;
mod strings;
mod writer;

pub use header::{Header, Item};
pub use reader::Reader;
pub use strings::Strings;
pub use writer::Array;
