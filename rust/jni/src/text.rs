//! Calls that have UTF8 inputs. In their frames an extent for each input follows the arguments, and
//! one for each output follows the outputs.

use std::cell::Cell;

use jni::EnvUnowned;
use jni::objects::{JLongArray, JObject};
use jni::sys::jvalue;
use nd4rs_core::{Order, Result};
use nd4rs_op::Spec;
use nd4rs_ops::Operand;
use nd4rs_ops::census::Meter;
use nd4rs_ops::text::{Extent, NewBuffer, TextCall, TextOperand};

use crate::boundary::{natives, size, with_env};
use crate::frame::{Counts, Reader, Request, description};
use crate::jvm::Jvm;
use crate::supplied::{ask_for_outputs, copy_of, long_array};

/// ND4J's `DataType.UTF8.toInt()`.
pub const UTF8: i64 = 50;

const EXTENT_WORDS: usize = size_of::<Extent>() / 8;

/// Where things are, in words, for Java.
#[cfg(test)]
pub const WORDS: &[(&str, usize)] = &[
    ("EXTENT_IS_TEXT", std::mem::offset_of!(Extent, is_text) / 8),
    ("EXTENT_BYTES", std::mem::offset_of!(Extent, bytes) / 8),
    ("EXTENT_COUNT", std::mem::offset_of!(Extent, count) / 8),
    ("EXTENT_FIRST", std::mem::offset_of!(Extent, first) / 8),
    ("EXTENT_WORDS", EXTENT_WORDS),
];

/// # Safety
/// The reader is at an extent for each operand.
unsafe fn with_extents<'a>(
    operands: &[Operand<'a>],
    reader: &mut Reader,
) -> Result<Vec<TextOperand<'a>>> {
    // SAFETY: the caller's guarantee.
    let extents: &[Extent] = unsafe { reader.take(operands.len() as i32) }?;
    let pairs = operands.iter().zip(extents);
    Ok(pairs.map(|(&operand, &extent)| TextOperand { operand, extent }).collect())
}

fn descriptions(call: &TextCall, specs: &[Spec]) -> Vec<i64> {
    let mut words = Vec::new();
    for spec in specs {
        if call.is_text(spec) {
            words.extend(description(UTF8, Order::RowMajor, &spec.shape));
        } else {
            words.extend(description(spec.dtype.code(), spec.order, &spec.shape));
        }
    }
    words
}

/// # Safety
/// `receiver` is an `ObjIntConsumer<byte[]>`.
unsafe fn hand_over(env: &mut EnvUnowned, receiver: &JObject, buffer: &NewBuffer) -> Result<()> {
    let laid_out = with_env(env, |env| env.byte_array_from_slice(&buffer.laid_out))?.into_raw();
    let (jvm, arguments) =
        (Jvm::of(env), [jvalue { l: laid_out }, jvalue { i: buffer.output as i32 }]);
    // SAFETY: the caller's guarantee, and the array is not used after its deletion.
    unsafe {
        jvm.call::<()>(receiver.as_raw(), jvm.accept_object_and_int()?, &arguments)?;
        jvm.delete(laid_out);
    }
    Ok(())
}

natives! {
    /// As executeSupplied, with an extent for each input after the arguments, and for each output
    /// after the outputs. The receiver, an ObjIntConsumer, then gets a byte[] to replace each UTF8
    /// buffer that was written, with the number of an output that lies in it.
    fn executeText(
        env, op: i32, frame: i64, inputs: i32, ints: i32, floats: i32, flags: i32, types: i32,
        supplier: JObject<'local>, receiver: JObject<'local>,
    ) -> () {
        let counts = Counts { inputs, ints, floats, flags, types };
        let generator = Cell::default();
        // SAFETY: as in `execute`.
        let mut frame = unsafe { copy_of(frame, counts.words()? + size(inputs)? * EXTENT_WORDS) };
        // SAFETY: as in `execute`.
        let mut request = unsafe { Request::read(op, frame.as_mut_ptr(), counts, &generator) }?;
        // SAFETY: this method's contract.
        let inputs = unsafe { with_extents(request.inputs, &mut request.rest) }?;
        let meter = Meter::start(op as usize);
        let call = TextCall::new(request.op, &inputs)?;
        let buffers = call.execute(&request.cx, &request.arguments, &meter, |specs| {
            let description = descriptions(&call, specs);
            // SAFETY: this method's contract.
            unsafe {
                let (outputs, mut rest) = ask_for_outputs(env, &supplier, &description)?;
                with_extents(&outputs, &mut rest)
            }
        })?;
        // SAFETY: this method's contract.
        buffers.iter().try_for_each(|buffer| unsafe { hand_over(env, &receiver, buffer) })
    }

    /// Returns what describeOutputs writes, for a frame as executeText takes it.
    fn describeTextOutputs(
        env, op: i32, frame: i64, inputs: i32, ints: i32, floats: i32, flags: i32, types: i32,
    ) -> JLongArray<'local> {
        let counts = Counts { inputs, ints, floats, flags, types };
        let generator = Cell::default();
        // SAFETY: as in `execute`.
        let mut request = unsafe { Request::read(op, frame as *mut i64, counts, &generator) }?;
        // SAFETY: this method's contract.
        let inputs = unsafe { with_extents(request.inputs, &mut request.rest) }?;
        let call = TextCall::new(request.op, &inputs)?;
        let specs = call.output_specs(&request.cx, &request.arguments)?;
        with_env(env, |env| long_array(env, &descriptions(&call, &specs)))
    }
}
