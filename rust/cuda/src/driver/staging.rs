//! A stream's pinned memory, through which its copies pass a piece at a time, so that the bus and
//! the host work at once.
//!
//! An upload does not wait for the kernels ahead of it. While they keep the pieces busy, it takes
//! more.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use nd4rs_core::Result;
use nd4rs_core::device::DeviceAddress;

use super::streams::{Event, Stream};
use super::{Handle, call, made};

const PIECE: usize = 2 << 20;
const ALIGNMENT: usize = 64;

/// The pieces that a download keeps on the bus. Any stream may have this many.
const DOWNLOAD_DEPTH: usize = 4;
const MOST_PIECES_OF_A_STREAM: usize = (128 << 20) / PIECE;
const MOST_PIECES_OF_ALL: usize = (1 << 30) / PIECE;

static PIECES_OF_ALL: AtomicUsize = AtomicUsize::new(0);

/// It lives as long as the process.
struct Piece {
    memory: Handle<u8>,
    /// Follows the last copy through the piece, unless it is still being filled.
    drained: Event,
}

impl Piece {
    fn new() -> Result<Self> {
        // SAFETY: the call writes the address.
        let memory = unsafe { made(|memory| call!(cuMemHostAlloc(memory, PIECE, 0))) }?;
        PIECES_OF_ALL.fetch_add(1, Relaxed);
        Ok(Self { memory: Handle(memory.cast()), drained: Event::new()? })
    }
}

pub struct Staging {
    /// In the order of their last uploads, and never empty. The last is being filled.
    pieces: VecDeque<Piece>,
    filled: usize,
}

impl Staging {
    pub fn new() -> Result<Self> {
        Ok(Self { pieces: VecDeque::from([Piece::new()?]), filled: 0 })
    }

    fn last(&self) -> &Piece {
        self.pieces.back().expect("there is always a piece")
    }

    /// There is none beyond the bounds, or if the system will pin no more.
    fn extra_piece(&self) -> Option<Piece> {
        let count = self.pieces.len();
        let is_within_bounds =
            count < MOST_PIECES_OF_A_STREAM && PIECES_OF_ALL.load(Relaxed) < MOST_PIECES_OF_ALL;
        (count < DOWNLOAD_DEPTH || is_within_bounds).then(Piece::new)?.ok()
    }

    /// Puts a piece that no queued copy uses last.
    fn start_next_piece(&mut self, stream: &Stream) -> Result<()> {
        self.last().drained.record(stream)?;
        let oldest = &self.pieces[0].drained;
        if oldest.has_passed()? {
            self.pieces.rotate_left(1);
        } else if let Some(extra) = self.extra_piece() {
            self.pieces.push_back(extra);
        } else {
            // Half of them, or each further piece would be a wait of its own.
            self.pieces[(self.pieces.len() - 1) / 2].drained.synchronize()?;
            self.pieces.rotate_left(1);
        }
        self.filled = 0;
        Ok(())
    }

    /// # Safety
    /// The range on the device lies in a live allocation.
    pub unsafe fn upload(&mut self, stream: &Stream, from: &[u8], to: DeviceAddress) -> Result<()> {
        for (part, to) in from.chunks(PIECE).zip((to..).step_by(PIECE)) {
            if self.filled + part.len() > PIECE {
                self.start_next_piece(stream)?;
            }
            let room = self.last().memory.0.wrapping_add(self.filled);
            self.filled += part.len().next_multiple_of(ALIGNMENT);
            // SAFETY: the room is this long, and the host does not use it again before the copy is
            // done.
            unsafe {
                room.copy_from_nonoverlapping(part.as_ptr(), part.len());
                call!(cuMemcpyHtoDAsync_v2(to, room.cast(), part.len(), stream.raw()))?;
            }
        }
        Ok(())
    }

    /// Any piece will do, since the stream has finished its uploads by the time that it gets here.
    ///
    /// # Safety
    /// The range on the device lies in a live allocation.
    pub unsafe fn download(
        &mut self,
        stream: &Stream,
        from: DeviceAddress,
        to: &mut [u8],
    ) -> Result<()> {
        let (bytes, parts) = (to.len(), to.len().div_ceil(PIECE));
        while self.pieces.len() < parts.min(DOWNLOAD_DEPTH)
            && let Some(extra) = self.extra_piece()
        {
            self.pieces.push_front(extra);
        }
        // After a failure, a copy into the last piece may still be queued.
        self.filled = PIECE;
        let depth = self.pieces.len().min(DOWNLOAD_DEPTH);
        let piece_for = |part: usize| &self.pieces[part % depth];
        let mut queued = 0;
        for (part, target) in to.chunks_mut(PIECE).enumerate() {
            while queued < parts.min(part + depth) {
                let (piece, start) = (piece_for(queued), queued * PIECE);
                let (source, len) = (from + start as DeviceAddress, PIECE.min(bytes - start));
                // SAFETY: the piece is long enough, and its last part has been copied out.
                unsafe {
                    call!(cuMemcpyDtoHAsync_v2(piece.memory.0.cast(), source, len, stream.raw()))
                }?;
                piece.drained.record(stream)?;
                queued += 1;
            }
            // The bus is quicker than the host's copy, so after this it stays ahead.
            if !piece_for(part).drained.has_passed()? {
                piece_for(queued - 1).drained.synchronize()?;
            }
            // SAFETY: the part has arrived in the piece.
            unsafe {
                piece_for(part).memory.0.copy_to_nonoverlapping(target.as_mut_ptr(), target.len());
            }
        }
        if parts > 0 {
            self.filled = 0;
        }
        Ok(())
    }
}
