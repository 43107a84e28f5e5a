//! Calls that ask Java for their outputs between the plan and the run.
//!
//! Java's supplier takes a description of the outputs, and returns the address of their number,
//! which their operands follow. It may run ops of its own on the thread's frame, so the call works
//! from a copy of that.

use std::cell::Cell;
use std::sync::OnceLock;

use jni::objects::{JLongArray, JObject};
use jni::sys::jvalue;
use jni::{Env, EnvUnowned};
use nd4rs_core::Result;
use nd4rs_ops::Operand;
use nd4rs_ops::census::Meter;

use crate::boundary::{natives, with_env};
use crate::frame::{Counts, Reader, Request, descriptions};
use crate::jvm::{Jvm, Method};

/// # Safety
/// The frame has this many words.
pub unsafe fn copy_of(frame: i64, words: usize) -> Vec<i64> {
    // SAFETY: the caller's guarantee.
    unsafe { std::slice::from_raw_parts(frame as *const i64, words) }.to_vec()
}

pub fn long_array<'local>(
    env: &mut Env<'local>,
    words: &[i64],
) -> jni::errors::Result<JLongArray<'local>> {
    let array = JLongArray::new(env, words.len())?;
    array.set_region(env, 0, words).map(|()| array)
}

fn apply_as_long(jvm: Jvm) -> Result<Method> {
    static METHOD: OnceLock<Method> = OnceLock::new();
    if let Some(&method) = METHOD.get() {
        return Ok(method);
    }
    let class = c"java/util/function/ToLongFunction";
    let method = jvm.jdk_method(class, c"applyAsLong", c"(Ljava/lang/Object;)J")?;
    Ok(*METHOD.get_or_init(|| method))
}

/// Returns the outputs, and a reader of what follows them. If the supplier throws, its exception
/// stays pending.
///
/// # Safety
/// `supplier` is a `ToLongFunction` that keeps the module's contract, and keeps the owners of the
/// handles reachable for `'call`.
pub unsafe fn ask_for_outputs<'call>(
    env: &mut EnvUnowned,
    supplier: &JObject,
    description: &[i64],
) -> Result<(Vec<Operand<'call>>, Reader)> {
    let description = with_env(env, |env| long_array(env, description))?;
    let (jvm, arguments) = (Jvm::of(env), [jvalue { l: description.as_raw() }]);
    // SAFETY: the supplier has this method, which takes one object and returns a long.
    let address: i64 = unsafe { jvm.call(supplier.as_raw(), apply_as_long(jvm)?, &arguments) }?;
    let mut reader = Reader { next: address as *mut i64 };
    // SAFETY: the caller's guarantee.
    let outputs = unsafe {
        let count = reader.take::<i64>(1)?[0];
        reader.take(count as i32)?.to_vec()
    };
    Ok((outputs, reader))
}

natives! {
    /// As execute, for a frame without outputs and an op that draws no random numbers. Once the
    /// call is planned, the supplier, a ToLongFunction, gets a long[] as from describeOutputs. It
    /// returns the address of the number of outputs, which their operands follow.
    fn executeSupplied(
        env, op: i32, frame: i64, inputs: i32, ints: i32, floats: i32, flags: i32, types: i32,
        supplier: JObject<'local>,
    ) -> () {
        let counts = Counts { inputs, ints, floats, flags, types };
        let generator = Cell::default();
        // SAFETY: as in `execute`.
        let mut frame = unsafe { copy_of(frame, counts.words()?) };
        // SAFETY: as in `execute`.
        let request = unsafe { Request::read(op, frame.as_mut_ptr(), counts, &generator) }?;
        let Request { cx, inputs, arguments, .. } = &request;
        let meter = Meter::start(op as usize);
        let outputs = nd4rs_ops::execute_supplied(cx, request.op, inputs, arguments, |specs| {
            let description: Vec<i64> = descriptions(specs).collect();
            // SAFETY: this method's contract.
            let ask = || unsafe { ask_for_outputs(env, &supplier, &description) };
            meter.pause(ask).map(|(outputs, _)| outputs)
        })?;
        meter.finish(cx, inputs, &outputs, arguments)
    }
}
