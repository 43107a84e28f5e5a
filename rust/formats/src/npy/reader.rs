use std::io::{self, Read};

use nd4rs_core::{DType, Result, Tensor, ensure, invalid};

use super::strings::Unpadding;
use super::{Header, Item, Strings};
use crate::io_error;

/// Elements are put in native form a piece at a time, while the piece is still in the cache.
const PIECE_BYTES: usize = 256 << 10;

/// An array whose header has been read and checked, and whose elements come next.
pub struct Reader<R> {
    source: R,
    header: Header,
    byte_len: usize,
    is_foreign: bool,
    reads_to_end: bool,
}

impl<R: Read> Reader<R> {
    /// `source` holds at most `length` bytes. Whatever follows the array is ignored, as NumPy
    /// ignores it.
    pub fn new(mut source: R, length: u64) -> Result<Self> {
        let (header, header_len, is_foreign) = Header::read(&mut source)?;
        let (byte_len, left) = (header.byte_len()?, length.saturating_sub(header_len));
        ensure!(
            byte_len as u64 <= left,
            "it is truncated: its header promises shape {:?} in {byte_len} bytes, but {left} \
             follow",
            header.shape
        );
        Ok(Self { source, header, byte_len, is_foreign, reads_to_end: false })
    }

    /// For a source that compares its checksum only at its end.
    pub(crate) fn reading_to_end(self) -> Self {
        Self { reads_to_end: true, ..self }
    }

    pub fn header(&self) -> &Header {
        &self.header
    }

    /// The bytes of all the elements.
    pub fn byte_len(&self) -> usize {
        self.byte_len
    }

    /// Reads the elements in the header's order and this machine's byte order.
    ///
    /// # Panics
    /// If `target` is not [`Self::byte_len`] long.
    pub fn read_into(mut self, target: &mut [u8]) -> Result<()> {
        assert_eq!(target.len(), self.byte_len);
        target.chunks_mut(PIECE_BYTES).try_for_each(|piece| self.read_piece(piece))?;
        self.finish()
    }

    fn read_piece(&mut self, piece: &mut [u8]) -> Result<()> {
        self.source.read_exact(piece).map_err(io_error)?;
        match self.header.item.word() {
            2 if self.is_foreign => swap_bytes::<2>(piece),
            4 if self.is_foreign => swap_bytes::<4>(piece),
            8 if self.is_foreign => swap_bytes::<8>(piece),
            _ if self.header.item == Item::Number(DType::Bool) => {
                piece.iter_mut().for_each(|byte| *byte = u8::from(*byte != 0));
            }
            _ => {}
        }
        Ok(())
    }

    fn finish(mut self) -> Result<()> {
        if self.reads_to_end {
            io::copy(&mut self.source, &mut io::sink()).map_err(io_error)?;
        }
        Ok(())
    }

    /// Reads an array of numbers.
    pub fn numbers(self) -> Result<Tensor> {
        let Item::Number(dtype) = self.header.item else {
            return Err(invalid!("it holds strings, not numbers"));
        };
        let tensor = Tensor::on_host(dtype, &self.header.shape, self.header.order)?;
        let first = tensor.output().first();
        // SAFETY: the tensor is new, initialised, dense and this long.
        let bytes = unsafe { std::slice::from_raw_parts_mut(first, self.byte_len) };
        self.read_into(bytes).map(|()| tensor)
    }

    /// Reads an array of strings, in the header's order. Byte strings must be UTF-8.
    pub fn strings(mut self) -> Result<Strings> {
        let item = self.header.item;
        ensure!(!matches!(item, Item::Number(_)), "it holds numbers, not strings");
        let mut strings = Unpadding::new(item, self.byte_len / item.width())?;
        let mut piece = vec![0; self.byte_len.min(PIECE_BYTES)];
        for start in (0..self.byte_len).step_by(PIECE_BYTES) {
            piece.truncate(self.byte_len - start);
            self.read_piece(&mut piece)?;
            strings.add(&piece)?;
        }
        self.finish()?;
        strings.finish()
    }
}

fn swap_bytes<const WIDTH: usize>(bytes: &mut [u8]) {
    bytes.as_chunks_mut::<WIDTH>().0.iter_mut().for_each(|word| word.reverse());
}
