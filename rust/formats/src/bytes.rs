//! Memory that counts against the limit. Unlike a `Vec`, it answers a lack of room with an error.

use std::ops::{Deref, DerefMut};

use nd4rs_core::memory::{Contents, Storage, ensure_room_for, scratch};
use nd4rs_core::{Element, Result};

/// A storage that nobody else sees yet. Its bytes start with arbitrary values.
pub struct Bytes(Storage);

impl Bytes {
    pub fn new(len: usize) -> Result<Self> {
        Storage::allocate(len, Contents::Any).map(Self)
    }

    pub fn into_storage(self) -> Storage {
        self.0
    }
}

impl Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        // SAFETY: the storage is ours alone, never closed, initialised and this long.
        unsafe { std::slice::from_raw_parts(self.0.host(), self.0.byte_len()) }
    }
}

impl DerefMut for Bytes {
    fn deref_mut(&mut self) -> &mut [u8] {
        // SAFETY: as in `deref`.
        unsafe { std::slice::from_raw_parts_mut(self.0.host(), self.0.byte_len()) }
    }
}

/// A multiple of every element's width.
const BLOCK_BYTES: usize = 64 << 10;

/// Collects bytes whose number is not known, to be copied into one storage at the end.
#[derive(Default)]
pub(crate) struct Spool {
    blocks: Vec<Bytes>,
    len: usize,
}

impl Spool {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn write(&mut self, mut bytes: &[u8]) -> Result<()> {
        while !bytes.is_empty() {
            let (block, at) = (self.len / BLOCK_BYTES, self.len % BLOCK_BYTES);
            if block == self.blocks.len() {
                // The copy will stand beside the blocks, so there is no use in reading on once it
                // cannot fit.
                ensure_room_for::<u8>(self.len)?;
                scratch::push(&mut self.blocks, Bytes::new(BLOCK_BYTES)?)?;
            }
            let (now, later) = bytes.split_at(bytes.len().min(BLOCK_BYTES - at));
            self.blocks[block][at..][..now.len()].copy_from_slice(now);
            (self.len, bytes) = (self.len + now.len(), later);
        }
        Ok(())
    }

    pub fn push<T: Element>(&mut self, element: T) -> Result<()> {
        // SAFETY: an element is plain bytes without padding.
        self.write(unsafe {
            std::slice::from_raw_parts((&raw const element).cast(), size_of::<T>())
        })
    }

    /// All that was written, in order.
    pub fn pieces(&self) -> impl Iterator<Item = &[u8]> {
        let starts = (0..self.len).step_by(BLOCK_BYTES);
        self.blocks
            .iter()
            .zip(starts)
            .map(|(block, start)| &block[..BLOCK_BYTES.min(self.len - start)])
    }

    /// `target` is [`Self::len`] long.
    pub fn copy_to(&self, target: &mut [u8]) {
        target
            .chunks_mut(BLOCK_BYTES)
            .zip(self.pieces())
            .for_each(|(target, piece)| target.copy_from_slice(piece));
    }
}
