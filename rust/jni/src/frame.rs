//! The frame, through which any op crosses in one call.
//!
//! It is a run of 64-bit words in native memory: the generator's two; the id of the device; the
//! inputs; the integer, floating-point, boolean and data-type arguments; then the outputs. The
//! counts travel as parameters.

use std::cell::Cell;

use nd4rs_core::{Generator, Order, Result};
use nd4rs_dispatch::Context;
use nd4rs_op::{Arguments, Op, Spec};
use nd4rs_ops::Operand;
use nd4rs_ops::census::Meter;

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

/// How many inputs and arguments a frame has.
#[derive(Clone, Copy)]
pub struct Counts {
    pub inputs: i32,
    pub ints: i32,
    pub floats: i32,
    pub flags: i32,
    pub types: i32,
}

impl Counts {
    /// The words of the header, the inputs and the arguments.
    pub fn words(self) -> Result<usize> {
        let arguments =
            size(self.ints)? + size(self.floats)? + size(self.flags)? + size(self.types)?;
        Ok(HEADER + size(self.inputs)? * size_of::<Operand>() / 8 + arguments)
    }
}

/// Reads a frame's sections in turn.
pub struct Reader {
    pub next: *mut i64,
}

impl Reader {
    /// # Safety
    /// Java has written `count` values of `T` here, and leaves them alone while they are in use.
    #[inline]
    pub unsafe fn take<'call, T>(&mut self, count: i32) -> Result<&'call [T]> {
        // SAFETY: the caller's guarantee.
        let section = unsafe { std::slice::from_raw_parts(self.next.cast(), size(count)?) };
        self.next = self.next.wrapping_byte_add(size_of_val(section));
        Ok(section)
    }
}

/// A frame that has been read up to the outputs.
pub struct Request<'call> {
    pub op: &'static Op,
    pub cx: Context,
    pub inputs: &'call [Operand<'call>],
    pub arguments: Arguments<'call>,
    pub rest: Reader,
}

impl<'call> Request<'call> {
    /// # Safety
    /// `frame` holds what the counts say, with live handles, and stays so while this is in use.
    #[inline(always)]
    pub unsafe fn read(
        op: i32,
        frame: *mut i64,
        counts: Counts,
        generator: &'call Cell<Generator>,
    ) -> Result<Self> {
        let mut rest = Reader { next: frame.wrapping_add(HEADER) };
        // SAFETY: the caller's guarantee.
        unsafe {
            generator.set(random::generator(*frame.add(ROOT), *frame.add(NODE)));
            let inputs = rest.take(counts.inputs)?;
            let arguments = Arguments {
                ints: rest.take(counts.ints)?,
                floats: rest.take(counts.floats)?,
                flags: rest.take(counts.flags)?,
                dtypes: rest.take(counts.types)?,
                generator,
            };
            let cx = devices::context(*frame.add(DEVICE))?;
            Ok(Self { op: nd4rs_ops::by_id(size(op)?)?, cx, inputs, arguments, rest })
        }
    }
}

/// The words that tell Java of one output.
pub fn description(type_code: i64, order: Order, shape: &[usize]) -> impl Iterator<Item = i64> {
    let order = if order == Order::RowMajor { b'c' } else { b'f' };
    let sides = shape.iter().map(|&side| side as i64);
    [type_code, order.into(), shape.len() as i64].into_iter().chain(sides)
}

pub fn descriptions(specs: &[Spec]) -> impl Iterator<Item = i64> {
    specs.iter().flat_map(|spec| description(spec.dtype.code(), spec.order, &spec.shape))
}

natives! {
    /// Runs the op with this id on the frame at this address, and leaves the generator's new state
    /// there.
    fn execute(
        _, op: i32, frame: i64, inputs: i32, ints: i32, floats: i32, flags: i32, types: i32,
        outputs: i32,
    ) -> () {
        let frame = frame as *mut i64;
        let counts = Counts { inputs, ints, floats, flags, types };
        let generator = Cell::default();
        // SAFETY: Java's `OpCall` wrote the frame, counted as it wrote, and keeps every handle's
        // owner reachable.
        let mut request = unsafe { Request::read(op, frame, counts, &generator) }?;
        // SAFETY: as above.
        let outputs = unsafe { request.rest.take(outputs) }?;
        let Request { cx, inputs, arguments, .. } = &request;
        let meter = Meter::start(op as usize);
        nd4rs_ops::execute(cx, request.op, inputs, outputs, arguments)?;
        meter.finish(cx, inputs, outputs, arguments)?;
        // SAFETY: the frame has a header, to which nothing refers.
        unsafe {
            *frame.add(ROOT) = generator.get().root.cast_signed();
            *frame.add(NODE) = generator.get().node.cast_signed();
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
        let counts = Counts { inputs, ints, floats, flags, types };
        let generator = Cell::default();
        // SAFETY: as in `execute`.
        let request = unsafe { Request::read(op, frame as *mut i64, counts, &generator) }?;
        let Request { op, cx, inputs, arguments, rest } = &request;
        let specs = nd4rs_ops::output_specs(cx, op, inputs, arguments)?;
        let needed = descriptions(&specs).count();
        if needed <= size(room)? {
            // SAFETY: the frame has `room` more words.
            let write = |(i, word)| unsafe { *rest.next.add(i) = word };
            descriptions(&specs).enumerate().for_each(write);
        }
        Ok(needed as i32)
    }
}
