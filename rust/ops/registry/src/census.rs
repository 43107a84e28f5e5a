//! Counts of each op's calls, by id, for the profile and for the tests' coverage.

use std::sync::LazyLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::Instant;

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

/// When a call began, if calls are being counted.
#[inline]
pub fn start() -> Option<Instant> {
    IS_ON.load(Relaxed).then(Instant::now)
}

/// Notes that a call of this op gave its results.
#[cold]
pub fn count(id: usize, start: Instant, inputs: &[Operand], outputs: &[Operand]) {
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
