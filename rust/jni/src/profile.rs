//! What the backend has done so far.

use nd4rs_ops::census;

use crate::boundary::{natives, size};

natives! {
    /// Starts or stops counting the calls of each op.
    fn countCalls(_, on: bool) -> () {
        census::switch(on);
        Ok(())
    }

    /// Returns the number of calls of the op with this id that gave results while calls were
    /// counted.
    fn callsOf(_, op: i32) -> i64 {
        Ok(census::calls(size(op)?) as i64)
    }

    /// Returns the nanoseconds that those calls took.
    fn nanosOf(_, op: i32) -> i64 {
        Ok(census::nanos(size(op)?) as i64)
    }

    /// Returns the bytes in the elements of those calls' inputs and outputs.
    fn bytesOf(_, op: i32) -> i64 {
        Ok(census::bytes(size(op)?) as i64)
    }

    /// Returns the most host bytes that were allocated at one time, with those in the pool.
    fn peakBytes(_) -> i64 {
        Ok(nd4rs_core::memory::peak_bytes() as i64)
    }
}
