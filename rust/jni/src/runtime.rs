//! Start-up and settings.

use std::fmt::Write;

use jni::objects::{JObject, JString};
use nd4rs_host::{Host, simd};
use nd4rs_op::Identity;

use crate::boundary::{natives, size, with_env};
use crate::jvm::Jvm;
use crate::logging;

fn op_table() -> String {
    let mut table = String::new();
    for op in nd4rs_ops::all() {
        let identity = match op.identity {
            Identity::Legacy(family, number) => format!("legacy {} {number}", family as usize),
            Identity::Custom(s) => {
                format!(
                    "custom {} {} {} {} {}",
                    s.inputs, s.outputs, s.floats, s.ints, s.allows_in_place
                )
            }
            Identity::Internal => "internal".to_owned(),
        };
        writeln!(table, "{} {identity} {}", op.name, op.synonyms.join(" "))
            .expect("a string takes any write");
    }
    table
}

natives! {
    /// Starts sending Rust's log to an ObjIntConsumer of messages and levels, which is held weakly.
    /// The level counts from 0 for nothing to 5 for trace.
    fn forwardLog(env, receiver: JObject<'local>, level: i32) -> () {
        // SAFETY: this method's contract.
        unsafe { logging::install(Jvm::of(env), receiver.as_raw(), size(level)?) }
    }

    /// Returns the instruction set that the kernels use.
    fn simdLevel(env) -> JString<'local> {
        with_env(env, |env| env.new_string(simd::level().name()))
    }

    /// Returns the most threads that one op uses.
    fn threads(_) -> i32 {
        Ok(Host::default().threads() as i32)
    }

    /// Sets the most threads that one op uses.
    fn setThreads(_, count: i32) -> () {
        size(count).map(Host::set_default_threads)
    }

    /// Sets whether convolutions may use Winograd's algorithm.
    fn setAllowsWinograd(_, allowed: bool) -> () {
        nd4rs_dispatch::allow_winograd(allowed);
        Ok(())
    }

    /// Sets the most host bytes that may be allocated.
    fn setMemoryLimit(_, bytes: i64) -> () {
        size(bytes).map(nd4rs_core::memory::set_limit)
    }

    /// Returns the most inputs with which an op's plan is too costly to be made twice.
    fn costlyPlanInputs(_, op: i32) -> i64 {
        Ok(nd4rs_ops::by_id(size(op)?)?.costly_plan_inputs.into())
    }

    /// Lists the ops, a line each in the order of their ids: the name; then "legacy" with family
    /// and number, "custom" with the four counts and whether it may run in place, or "internal";
    /// then any synonyms.
    fn opTable(env) -> JString<'local> {
        with_env(env, |env| env.new_string(op_table()))
    }
}
