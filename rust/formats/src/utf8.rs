//! ND4J's UTF8 buffer: for n strings, n + 1 offsets in native byte order, and then all their bytes.

use nd4rs_core::{Result, ensure};

use crate::Bytes;

pub(crate) const OFFSET_BYTES: usize = size_of::<u64>();

/// Java copies a UTF8 buffer through one `byte[]`.
pub(crate) const MOST_BYTES: usize = i32::MAX as usize - 8;

/// The bytes of a buffer, whose offsets are not trusted.
#[derive(Clone, Copy)]
pub struct Buffer<'a> {
    offsets: &'a [[u8; OFFSET_BYTES]],
    text: &'a [u8],
}

impl<'a> Buffer<'a> {
    /// There is none if the bytes are too few for the offsets.
    pub fn new(laid_out: &'a [u8], count: usize) -> Option<Self> {
        let (offsets, text) = laid_out.split_at_checked(offset_bytes(count))?;
        Some(Self { offsets: offsets.as_chunks().0, text })
    }

    /// There is no string past the last, or where the offsets do not lie in the text.
    pub fn get(self, index: usize) -> Option<&'a [u8]> {
        let &[start, end] = self.offsets.get(index..)?.first_chunk()?;
        let offset = |bytes| usize::try_from(u64::from_ne_bytes(bytes)).ok();
        self.text.get(offset(start)?..offset(end)?)
    }

    pub fn strings(self) -> impl Iterator<Item = Option<&'a [u8]>> {
        (0..self.offsets.len() - 1).map(move |index| self.get(index))
    }
}

pub(crate) fn offset_bytes(count: usize) -> usize {
    count.saturating_add(1).saturating_mul(OFFSET_BYTES)
}

pub fn lay_out(strings: &[&[u8]]) -> Result<Bytes> {
    let header = offset_bytes(strings.len());
    let len = strings.iter().map(|string| string.len()).fold(header, usize::saturating_add);
    ensure!(
        len <= MOST_BYTES,
        "the strings and their offsets pass the 2 GB that a UTF8 array can hold"
    );
    let mut laid_out = Bytes::new(len)?;
    let (offsets, text) = laid_out.split_at_mut(header);
    let offsets = offsets.as_chunks_mut().0;
    offsets[0] = [0; OFFSET_BYTES];
    let mut end = 0;
    for (string, offset) in strings.iter().zip(&mut offsets[1..]) {
        text[end..][..string.len()].copy_from_slice(string);
        end += string.len();
        *offset = (end as u64).to_ne_bytes();
    }
    Ok(laid_out)
}
