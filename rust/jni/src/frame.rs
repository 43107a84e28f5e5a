//! The frame, through which any op crosses in one call.
//!
//! It is a run of 64-bit words in native memory: the generator's two; the id of the device; the
//! inputs; the integer, floating-point, boolean and data-type arguments; then the outputs. The
//! counts travel as parameters.

use std::cell::Cell;

use nd4rs_core::{Generator, Order, Result};
use nd4rs_dispatch::Context;
use nd4rs_op::Arguments;
use nd4rs_ops::Operand;

use crate::boundary::{natives, size};
use crate::{devices, random};

const ROOT: usize = 0;
const NODE: usize = 1;
const DEVICE: usize = 2;
const HEADER: usize = 3;

/// Where things are, in words, for Java.
#[cfg(test)]
pub const WORDS: &[(&str, usize)] = &[
    ("FRAME_ROOT", ROOT),
    ("FRAME_NODE", NODE),
    ("FRAME_DEVICE", DEVICE),
    ("FRAME_HEADER", HEADER),
    ("OPERAND_STORAGE", std::mem::offset_of!(Operand, storage) / 8),
    ("OPERAND_OFFSET", std::mem::offset_of!(Operand, offset) / 8),
    ("OPERAND_SHAPE", std::mem::offset_of!(Operand, shape) / 8),
    ("OPERAND_INTENT", std::mem::offset_of!(Operand, intent) / 8),
    ("OPERAND_WORDS", size_of::<Operand>() / 8),
];

const _: () = assert!(size_of::<usize>() == 8, "handles are 64-bit words");

/// Reads a frame's sections in turn.
struct Reader {
    next: *mut i64,
}

impl Reader {
    /// # Safety
    /// Java has written `count` values of `T` here, and leaves them alone for the rest of the call.
    #[inline]
    unsafe fn take<'call, T>(&mut self, count: i32) -> Result<&'call [T]> {
        // SAFETY: the caller's guarantee.
        let section = unsafe { std::slice::from_raw_parts(self.next.cast(), size(count)?) };
        self.next = self.next.wrapping_byte_add(size_of_val(section));
        Ok(section)
    }

    /// Reads up to the outputs. The counts are of integers, floats, flags and data types.
    ///
    /// # Safety
    /// `frame` holds what the counts say, with live handles.
    #[inline(always)]
    unsafe fn open(
        frame: i64,
        inputs: i32,
        counts: [i32; 4],
        generator: &Cell<Generator>,
    ) -> Result<(Self, &[Operand<'_>], Arguments<'_>)> {
        let words = frame as *mut i64;
        let mut reader = Self { next: words.wrapping_add(HEADER) };
        // SAFETY: the caller's guarantee.
        unsafe {
            generator.set(random::generator(*words.add(ROOT), *words.add(NODE)));
            let inputs = reader.take(inputs)?;
            let (ints, floats) = (reader.take(counts[0])?, reader.take(counts[1])?);
            let arguments = Arguments {
                ints,
                floats,
                flags: reader.take(counts[2])?,
                dtypes: reader.take(counts[3])?,
                generator,
            };
            Ok((reader, inputs, arguments))
        }
    }
}

/// # Safety
/// `frame` has a header.
#[inline]
unsafe fn context_of(frame: i64) -> Result<Context> {
    // SAFETY: the caller's guarantee.
    devices::context(unsafe { *(frame as *const i64).add(DEVICE) })
}

natives! {
    /// Runs the op with this id on the frame at this address, and leaves the generator's new state
    /// there.
    fn execute(
        _, op: i32, frame: i64, inputs: i32, ints: i32, floats: i32, flags: i32, types: i32,
        outputs: i32,
    ) -> () {
        let generator = Cell::default();
        // SAFETY: Java's `OpCall` wrote the frame, counted as it wrote, and keeps every handle's
        // owner reachable.
        unsafe {
            let (mut reader, inputs, arguments) = Reader::open(frame, inputs, [ints, floats, flags, types], &generator)?;
            let cx = context_of(frame)?;
            let outputs = reader.take(outputs)?;
            let start = nd4rs_ops::census::start();
            nd4rs_ops::execute(&cx, nd4rs_ops::by_id(size(op)?)?, inputs, outputs, &arguments)?;
            if let Some(start) = start {
                nd4rs_ops::census::count(op as usize, start, inputs, outputs);
            }
            #[cfg(feature = "samples")]
            nd4rs_ops::samples::offer(op as usize, inputs, outputs, &arguments)?;
            if cx.has_fallen_back() {
                nd4rs_ops::census::count_fallback(op as usize);
            }
            *(frame as *mut u64).add(ROOT) = generator.get().root;
            *(frame as *mut u64).add(NODE) = generator.get().node;
        }
        Ok(())
    }

    /// Describes the outputs that a call needs, each as its type, order ('c' or 'f'), rank and
    /// sides. Returns the number of words, and writes them where the outputs would go if that is at
    /// most room.
    fn describeOutputs(
        _, op: i32, frame: i64, inputs: i32, ints: i32, floats: i32, flags: i32, types: i32,
        room: i32,
    ) -> i32 {
        let generator = Cell::default();
        // SAFETY: as in `execute`.
        let (reader, inputs, arguments) = unsafe { Reader::open(frame, inputs, [ints, floats, flags, types], &generator) }?;
        // SAFETY: as in `execute`.
        let cx = unsafe { context_of(frame) }?;
        let specs = nd4rs_ops::output_specs(&cx, nd4rs_ops::by_id(size(op)?)?, inputs, &arguments)?;
        let words = specs.iter().flat_map(|spec| {
            let order = if spec.order == Order::RowMajor { b'c' } else { b'f' };
            [spec.dtype.code(), order.into(), spec.shape.len() as i64].into_iter().chain(spec.shape.iter().map(|&side| side as i64))
        });
        let needed = words.clone().count();
        if needed <= size(room)? {
            // SAFETY: the frame has `room` more words.
            words.enumerate().for_each(|(i, word)| unsafe { *reader.next.add(i) = word });
        }
        Ok(needed as i32)
    }
}
