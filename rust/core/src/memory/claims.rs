//! Ticks say that a kernel has used a range a moment before that kernel is queued, and a stream can
//! be waited for only as far as it has been filled. A claim tells other threads of that moment.
//!
//! It concerns only threads whose ranges overlap, as when Java reads an element's neighbours too.
//! So on one GPU no lock spans a launch, and a thread that waits for it holds up no other array.
//! Several GPUs take a [`Turn`] each.

use std::cell::Cell;
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicU64};
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};
use std::time::Duration;

use smallvec::SmallVec;

use crate::device::{self, Attached, Streams};

/// A launch usually ends within this many turns. If not, it is compiling or waiting.
const YIELDS: usize = 200;
const NAP: Duration = Duration::from_micros(100);

#[derive(Default)]
struct Launches {
    ended: Arc<AtomicU64>,
    depth: Cell<usize>,
    has_claimed_to_write: Cell<bool>,
    turn: Cell<Option<Turn>>,
}

/// Held from a launch's first claim to write until its end. Such a launch waits for no other, and
/// if it met one's range on another GPU, it would copy that from there before it was written.
enum Turn {
    /// All writes so far were on one GPU, where launches that meet work on the same copy.
    Shared {
        _guard: RwLockReadGuard<'static, ()>,
    },
    Sole {
        _guard: RwLockWriteGuard<'static, ()>,
    },
}

impl Turn {
    fn take(gpu: &Attached) -> Self {
        static TURNS: RwLock<()> = RwLock::new(());
        static WRITING_GPUS: AtomicU32 = AtomicU32::new(0);
        let (own, mut all) = (1 << gpu.id, WRITING_GPUS.load(Relaxed));
        if all & own == 0 {
            all = WRITING_GPUS.fetch_or(own, Relaxed) | own;
        }
        if all == own {
            Self::Shared { _guard: TURNS.read().unwrap_or_else(PoisonError::into_inner) }
        } else {
            Self::Sole { _guard: TURNS.write().unwrap_or_else(PoisonError::into_inner) }
        }
    }
}

/// Comes before a claim to write, with no storage locked.
pub(super) fn await_turn(gpu: &Attached) {
    if device::has_several_gpus() {
        OWN.with(|own| {
            if own.depth.get() > 0 {
                own.turn.set(own.turn.take().or_else(|| Some(Turn::take(gpu))));
            }
        });
    }
}

thread_local! {
    static OWN: Launches = Launches::default();
}

/// Lives from before a thread brings a kernel's operands to a device until it has queued the
/// kernel. One within another counts as part of it.
pub struct Launch(PhantomData<*const ()>);

impl Launch {
    pub fn begin() -> Self {
        OWN.with(|own| own.depth.update(|depth| depth + 1));
        Self(PhantomData)
    }
}

impl Drop for Launch {
    fn drop(&mut self) {
        OWN.with(|own| {
            own.depth.update(|depth| depth - 1);
            if own.depth.get() == 0 {
                own.has_claimed_to_write.set(false);
                own.ended.fetch_add(1, Release);
                // Last, so that the next to have it finds these claims ended.
                own.turn.set(None);
            }
        });
    }
}

#[derive(Clone)]
pub(super) struct Claim {
    range: Range<usize>,
    stream: Streams,
    writes: bool,
    /// Its thread's count of launches, and what that is until this one ends.
    ended: Arc<AtomicU64>,
    number: u64,
}

impl Claim {
    fn is_open(&self) -> bool {
        self.ended.load(Acquire) == self.number
    }

    fn is_of(&self, thread: &Launches) -> bool {
        Arc::ptr_eq(&self.ended, &thread.ended)
    }

    pub fn await_end(&self) {
        for turn in (0..).take_while(|_| self.is_open()) {
            if turn < YIELDS { std::thread::yield_now() } else { std::thread::sleep(NAP) }
        }
    }
}

/// The streams of other threads that have yet to queue a kernel on some range.
#[derive(Clone, Copy, Default)]
pub(super) struct Unqueued {
    pub writers: Streams,
    pub users: Streams,
}

/// Those on one storage. A launch has at most one to read and one to write.
#[derive(Default)]
pub(super) struct Claims(SmallVec<[Claim; 2]>);

impl Claims {
    fn of_others<'a>(
        &'a self,
        own: &'a Launches,
        range: &'a Range<usize>,
    ) -> impl Iterator<Item = &'a Claim> {
        let meets = |claim: &Claim| claim.range.start < range.end && range.start < claim.range.end;
        self.0.iter().filter(move |claim| !claim.is_of(own) && meets(claim) && claim.is_open())
    }

    /// A write that this thread should see queued before it goes on. A thread that others may be
    /// waiting for never waits, so there is no deadlock.
    pub fn to_await(&self, range: &Range<usize>) -> Option<Claim> {
        OWN.with(|own| {
            let write = self.of_others(own, range).find(|claim| claim.writes);
            write.filter(|_| !own.has_claimed_to_write.get()).cloned()
        })
    }

    /// Claims a range if this thread is within a launch, and returns who else has.
    pub fn add(&mut self, range: &Range<usize>, stream: Streams, writes: bool) -> Unqueued {
        self.0.retain(|claim| claim.is_open());
        OWN.with(|own| {
            let mut others = Unqueued::default();
            for claim in self.of_others(own, range) {
                others.users |= claim.stream;
                others.writers |= if claim.writes { claim.stream } else { 0 };
            }
            if own.depth.get() > 0 {
                own.has_claimed_to_write.update(|has| has | writes);
                self.widen_or_add(own, range.clone(), stream, writes);
            }
            others
        })
    }

    fn widen_or_add(&mut self, own: &Launches, range: Range<usize>, stream: Streams, writes: bool) {
        match self.0.iter_mut().find(|claim| claim.is_of(own) && claim.writes == writes) {
            Some(Claim { range: known, .. }) => {
                *known = known.start.min(range.start)..known.end.max(range.end);
            }
            None => {
                let (ended, number) = (Arc::clone(&own.ended), own.ended.load(Relaxed));
                self.0.push(Claim { range, stream, writes, ended, number });
            }
        }
    }
}

#[cfg(test)]
mod tests;
