//! Counts of each op's calls, by id, for the profile and for the tests' coverage.

use std::cell::Cell;
use std::sync::LazyLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::Instant;

use nd4rs_core::Result;
use nd4rs_dispatch::Context;
use nd4rs_op::Arguments;

use crate::Operand;

#[derive(Default)]
struct Tally {
    calls: AtomicU64,
    nanos: AtomicU64,
    bytes: AtomicU64,
    fallbacks: AtomicU64,
}

static IS_ON: AtomicBool = AtomicBool::new(false);
static TALLIES: LazyLock<Vec<Tally>> =
    LazyLock::new(|| crate::all().iter().map(|_| Tally::default()).collect());

/// It starts switched off, because threads that count would contend for the counters.
pub fn switch(on: bool) {
    IS_ON.store(on, Relaxed);
}

/// Measures one call.
pub struct Meter {
    id: usize,
    /// There is none unless calls are being counted.
    start: Cell<Option<Instant>>,
}

impl Meter {
    #[inline]
    pub fn start(id: usize) -> Self {
        Self { id, start: Cell::new(IS_ON.load(Relaxed).then(Instant::now)) }
    }

    /// Does something whose time is not the op's.
    pub fn pause<T>(&self, action: impl FnOnce() -> T) -> T {
        let Some(start) = self.start.get() else { return action() };
        let paused = Instant::now();
        let result = action();
        self.start.set(Some(start + paused.elapsed()));
        result
    }

    /// Notes that the call gave its results.
    #[inline(always)]
    #[cfg_attr(not(feature = "samples"), expect(unused_variables))]
    pub fn finish(
        &self,
        cx: &Context,
        inputs: &[Operand],
        outputs: &[Operand],
        arguments: &Arguments,
    ) -> Result<()> {
        if let Some(start) = self.start.get() {
            count(self.id, start, inputs, outputs);
        }
        #[cfg(feature = "samples")]
        crate::samples::offer(self.id, inputs, outputs, arguments)?;
        if cx.has_fallen_back() {
            count_fallback(self.id);
        }
        Ok(())
    }
}

#[cold]
fn count(id: usize, start: Instant, inputs: &[Operand], outputs: &[Operand]) {
    let bytes_of = |operand: &Operand| {
        operand
            .shape
            .layout()
            .len()
            .saturating_mul(operand.shape.dtype().map_or(0, |dtype| dtype.width()))
    };
    let tally = &TALLIES[id];
    tally.nanos.fetch_add(start.elapsed().as_nanos() as u64, Relaxed);
    tally.calls.fetch_add(1, Relaxed);
    tally.bytes.fetch_add(
        inputs.iter().chain(outputs).map(bytes_of).fold(0, usize::saturating_add) as u64,
        Relaxed,
    );
}

/// Notes that a call for a GPU ran on the CPU, in whole or in part. These are always counted.
pub fn count_fallback(id: usize) {
    TALLIES[id].fallbacks.fetch_add(1, Relaxed);
}

fn read(id: usize, counter: fn(&Tally) -> &AtomicU64) -> u64 {
    TALLIES.get(id).map_or(0, |tally| counter(tally).load(Relaxed))
}

pub fn calls(id: usize) -> u64 {
    read(id, |tally| &tally.calls)
}

pub fn nanos(id: usize) -> u64 {
    read(id, |tally| &tally.nanos)
}

/// Of the elements of all inputs and outputs.
pub fn bytes(id: usize) -> u64 {
    read(id, |tally| &tally.bytes)
}

pub fn fallbacks(id: usize) -> u64 {
    read(id, |tally| &tally.fallbacks)
}
