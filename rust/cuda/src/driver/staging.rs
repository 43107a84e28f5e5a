//! A stream's pinned memory, through which its copies pass. The bus reads one half while the host
//! fills the other, and an upload returns without waiting for the GPU.

use nd4rs_core::Result;
use nd4rs_core::device::DeviceAddress;

use super::streams::{Event, Stream};
use super::{Handle, call, made};

const HALF: usize = 2 << 20;
const ALIGNMENT: usize = 64;

pub struct Staging {
    memory: Handle<u8>,
    /// For each half, follows the last copy through it, once it has been left for the other.
    drained: [Event; 2],
    half: usize,
    used: usize,
}

impl Staging {
    pub fn new() -> Result<Self> {
        // SAFETY: the call writes the address.
        let memory = unsafe { made(|memory| call!(cuMemHostAlloc(memory, 2 * HALF, 0))) }?;
        Ok(Self {
            memory: Handle(memory.cast()),
            drained: [Event::new()?, Event::new()?],
            half: 0,
            used: 0,
        })
    }

    /// Room for at most a half, which no queued copy uses.
    fn reserve(&mut self, stream: &Stream, bytes: usize) -> Result<*mut u8> {
        if self.used + bytes > HALF {
            self.drained[self.half].record(stream)?;
            self.drained[1 - self.half].synchronize()?;
            (self.half, self.used) = (1 - self.half, 0);
        }
        let start = self.memory.0.wrapping_add(self.half * HALF + self.used);
        self.used += bytes.next_multiple_of(ALIGNMENT);
        Ok(start)
    }

    /// # Safety
    /// The range on the device lies in a live allocation.
    pub unsafe fn upload(&mut self, stream: &Stream, from: &[u8], to: DeviceAddress) -> Result<()> {
        for (piece, to) in from.chunks(HALF).zip((to..).step_by(HALF)) {
            let room = self.reserve(stream, piece.len())?;
            // SAFETY: the room is this long, and is not reserved again before the copy is done.
            unsafe {
                room.copy_from_nonoverlapping(piece.as_ptr(), piece.len());
                call!(cuMemcpyHtoDAsync_v2(to, room.cast(), piece.len(), stream.raw()))?;
            }
        }
        Ok(())
    }

    /// # Safety
    /// The range on the device lies in a live allocation.
    pub unsafe fn download(
        &mut self,
        stream: &Stream,
        from: DeviceAddress,
        to: &mut [u8],
    ) -> Result<()> {
        for (piece, from) in to.chunks_mut(HALF).zip((from..).step_by(HALF)) {
            let room = self.reserve(stream, piece.len())?;
            // SAFETY: the room is this long, and is read once the copy is done.
            unsafe {
                call!(cuMemcpyDtoHAsync_v2(room.cast(), from, piece.len(), stream.raw()))?;
                stream.synchronize()?;
                room.copy_to_nonoverlapping(piece.as_mut_ptr(), piece.len());
            }
        }
        Ok(())
    }
}
