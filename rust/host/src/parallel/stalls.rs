//! On a busy machine a helper loses its core in the middle of a task, and its caller can only wait.
//! This keeps account of such waits against what helpers have saved, and has callers work alone for
//! a while when helpers do not pay.

use std::sync::LazyLock;
use std::sync::atomic::AtomicI64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

/// Savings are remembered up to this many nanoseconds, which covers a few of a scheduler's time
/// slices.
const MOST_CREDIT: i64 = 20_000_000;
/// Callers work alone for this many times as long as was lost, so that losses stay near 2% of all
/// the time.
const REST_PER_LOSS: i64 = 50;
const LONGEST_REST: i64 = 500_000_000;

static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);
static CREDIT: AtomicI64 = AtomicI64::new(MOST_CREDIT);
static RESTING_UNTIL: AtomicI64 = AtomicI64::new(0);

/// In nanoseconds.
pub(super) fn now() -> i64 {
    EPOCH.elapsed().as_nanos() as i64
}

pub(super) fn are_helpers_resting(now: i64) -> bool {
    now < RESTING_UNTIL.load(Relaxed)
}

/// Notes that a job which ended `now` took so many nanoseconds less than its caller alone would
/// have. Races between callers only lose an entry.
pub(super) fn record(saved: i64, now: i64) {
    let credit = CREDIT.load(Relaxed).saturating_add(saved);
    CREDIT.store(credit.clamp(0, MOST_CREDIT), Relaxed);
    if credit < 0 {
        RESTING_UNTIL.store(now + credit.saturating_mul(-REST_PER_LOSS).min(LONGEST_REST), Relaxed);
    }
}
