use nd4rs_core::{Result, ensure, invalid};

use super::Item;
use crate::bytes::{Bytes, Spool};
use crate::utf8::{self, MOST_BYTES, OFFSET_BYTES};

/// Laid out as in a [`utf8::Buffer`].
pub struct Strings {
    laid_out: Bytes,
    count: usize,
}

impl Strings {
    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.encoded().map(|bytes| str::from_utf8(bytes).expect("checked when they were read"))
    }

    pub fn into_bytes(self) -> Bytes {
        self.laid_out
    }

    fn encoded(&self) -> impl Iterator<Item = &[u8]> {
        let buffer = utf8::Buffer::new(&self.laid_out, self.count).expect("it has its offsets");
        buffer.strings().map(|string| string.expect("its offsets lie in its text"))
    }
}

/// Takes the padding off strings as their bytes arrive, so that it costs no memory however wide
/// they are.
pub(super) struct Unpadding {
    item: Item,
    offsets: Bytes,
    text: Spool,
    /// The strings that are whole.
    count: usize,
    /// The bytes of the next one that have arrived.
    arrived: usize,
    /// Its zeros since its last other character. They are padding unless another follows.
    zeros: usize,
}

fn check_size(bytes: usize) -> Result<()> {
    ensure!(
        bytes <= MOST_BYTES,
        "its strings and their offsets pass the 2 GB that a UTF8 array can hold"
    );
    Ok(())
}

fn not_unicode(index: usize) -> nd4rs_core::Error {
    invalid!("its string {index} is not valid Unicode or UTF-8")
}

impl Unpadding {
    pub fn new(item: Item, count: usize) -> Result<Self> {
        let offset_bytes = utf8::offset_bytes(count);
        check_size(offset_bytes)?;
        let mut offsets = Bytes::new(offset_bytes)?;
        offsets[..OFFSET_BYTES].fill(0);
        Ok(Self { item, offsets, text: Spool::default(), count: 0, arrived: 0, zeros: 0 })
    }

    /// `piece` holds whole characters, in this machine's byte order.
    pub fn add(&mut self, piece: &[u8]) -> Result<()> {
        for unit in piece.chunks_exact(self.item.word()) {
            if unit.iter().all(|&byte| byte == 0) {
                self.zeros += 1;
            } else {
                (0..std::mem::take(&mut self.zeros)).try_for_each(|_| self.text.write(&[0]))?;
                self.add_character(unit)?;
            }
            self.arrived += unit.len();
            if self.arrived == self.item.width() {
                (self.count, self.arrived, self.zeros) = (self.count + 1, 0, 0);
                self.offsets.as_chunks_mut().0[self.count] = (self.text.len() as u64).to_ne_bytes();
            }
        }
        check_size(self.offsets.len() + self.text.len())
    }

    fn add_character(&mut self, unit: &[u8]) -> Result<()> {
        let Ok(code) = unit.try_into().map(u32::from_ne_bytes) else {
            return self.text.write(unit);
        };
        let character = char::from_u32(code).ok_or_else(|| not_unicode(self.count))?;
        self.text.write(character.encode_utf8(&mut [0; 4]).as_bytes())
    }

    pub fn finish(self) -> Result<Strings> {
        let mut laid_out = Bytes::new(self.offsets.len() + self.text.len())?;
        let (offsets, text) = laid_out.split_at_mut(self.offsets.len());
        offsets.copy_from_slice(&self.offsets);
        self.text.copy_to(text);
        let strings = Strings { laid_out, count: self.count };
        let invalid = strings.encoded().position(|bytes| str::from_utf8(bytes).is_err());
        invalid.map_or(Ok(strings), |index| Err(not_unicode(index)))
    }
}
