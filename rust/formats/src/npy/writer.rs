use std::borrow::Cow;
use std::io::Write;

use nd4rs_core::memory::scratch;
use nd4rs_core::{Layout, Order, Result, View, ensure, invalid};

use super::{Header, Item};
use crate::io_error;

/// An array that is known to be writable, so that a refusal comes before any file is touched.
pub struct Array<'a> {
    header: Vec<u8>,
    elements: Cow<'a, [u8]>,
}

impl<'a> Array<'a> {
    /// `view` must be dense, in either order.
    pub fn numbers(view: View<'a>) -> Result<Self> {
        ensure!(view.is_dense(view.order()), "only an array without gaps can be written");
        let header = Header {
            item: Item::Number(view.dtype()),
            shape: view.shape().into(),
            order: view.order(),
        };
        let elements = match header.byte_len()? {
            0 => &[],
            // SAFETY: a dense view is this many initialised bytes from its first, which live for
            // `'a`.
            length => unsafe { std::slice::from_raw_parts(view.first(), length) },
        };
        Ok(Self { header: header.to_bytes()?, elements: elements.into() })
    }

    /// NumPy's `U`. The strings come in row-major order.
    pub fn strings(shape: &[usize], strings: &[&str]) -> Result<Self> {
        let encode = |text: &str, elements: &mut Vec<u8>| {
            elements.extend(text.chars().flat_map(|c| u32::from(c).to_ne_bytes()));
        };
        Self::padded(shape, strings, Item::Unicode, |text| text.chars().count(), encode)
    }

    /// NumPy's `S`. The strings come in row-major order.
    pub fn byte_strings(shape: &[usize], strings: &[&str]) -> Result<Self> {
        let encode = |text: &str, elements: &mut Vec<u8>| elements.extend(text.as_bytes());
        Self::padded(shape, strings, Item::Bytes, str::len, encode)
    }

    /// `len` counts a string's units, and `encode` appends them.
    fn padded(
        shape: &[usize],
        strings: &[&str],
        item: fn(u32) -> Item,
        len: fn(&str) -> usize,
        encode: fn(&str, &mut Vec<u8>),
    ) -> Result<Self> {
        let count = Layout::dense(shape, Order::RowMajor)?.len();
        ensure!(strings.len() == count, "{} strings do not fill shape {shape:?}", strings.len());
        let longest = strings.iter().copied().map(len).max().unwrap_or(0);
        let item = item(
            longest.max(1).try_into().map_err(|_| invalid!("a string is too long for NumPy"))?,
        );
        let header = Header { item, shape: shape.into(), order: Order::RowMajor };
        let mut elements = scratch::with_capacity(header.byte_len()?)?;
        for string in strings {
            let end = elements.len() + item.width();
            encode(string, &mut elements);
            elements.resize(end, 0);
        }
        Ok(Self { header: header.to_bytes()?, elements: elements.into() })
    }

    /// The bytes that [`Self::write`] writes.
    pub fn file_len(&self) -> usize {
        self.header.len() + self.elements.len()
    }

    pub fn write(&self, mut sink: impl Write) -> Result<()> {
        sink.write_all(&self.header).and_then(|()| sink.write_all(&self.elements)).map_err(io_error)
    }
}
