//! A stream for each thread on each GPU. There are 64 in all, so that a set of them is one word;
//! threads beyond a GPU's share of those use them together.

use std::sync::{Mutex, OnceLock};

use cudarc::driver::sys::{self, CUevent_flags, CUstream_flags};
use nd4rs_core::Result;
use nd4rs_core::device::Streams;

use super::api::{NOT_READY, check, status_of};
use super::staging::Staging;
use super::{Gpu, Handle, call, gpus, lock, made, made_once, statistics};
use crate::libraries::Handles;

const COUNT: usize = Streams::BITS as usize;

static STREAMS: [OnceLock<Stream>; COUNT] = [const { OnceLock::new() }; COUNT];
static MAKING: Mutex<()> = Mutex::new(());
/// The number of live threads in each place of a GPU's share.
static THREADS: Mutex<[usize; COUNT]> = Mutex::new([0; COUNT]);

fn share() -> usize {
    COUNT / gpus().len()
}

/// A thread's place among each GPU's streams.
struct Place(usize);

impl Place {
    fn least_used() -> Self {
        let mut threads = lock(&THREADS);
        let place = (0..share()).min_by_key(|&place| threads[place]).expect("a GPU has a stream");
        threads[place] += 1;
        Self(place)
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        lock(&THREADS)[self.0] -= 1;
    }
}

thread_local! {
    static PLACE: Place = Place::least_used();
}

pub fn own_number(gpu: usize) -> usize {
    gpu * share() + PLACE.with(|place| place.0)
}

/// The GPU must have been entered.
pub fn own(gpu: usize) -> Result<&'static Stream> {
    made_once(&STREAMS[own_number(gpu)], &MAKING, Stream::new)
}

pub fn wait_for(gpu: &Gpu, others: Streams) -> Result<()> {
    let named = STREAMS.iter().enumerate().filter(|(number, _)| others >> number & 1 != 0);
    for (number, other) in named.filter_map(|(number, stream)| Some((number, stream.get()?))) {
        // An event is recorded in its own stream's context, and may be waited for from any.
        gpus()[number / share()].enter()?;
        other.progress.record(other)?;
        // SAFETY: both are live. If another thread records the event again first, this only waits
        // for more.
        unsafe { call!(cuStreamWaitEvent(gpu.own_stream()?.raw(), other.progress.0.0, 0)) }?;
    }
    Ok(())
}

/// It lives as long as the process.
pub struct Event(Handle<sys::CUevent_st>);

impl Event {
    pub fn new() -> Result<Self> {
        // SAFETY: the call writes the event.
        unsafe {
            made(|event| call!(cuEventCreate(event, CUevent_flags::CU_EVENT_DISABLE_TIMING as u32)))
        }
        .map(|event| Self(Handle(event)))
    }

    pub fn record(&self, stream: &Stream) -> Result<()> {
        // SAFETY: both are live.
        unsafe { call!(cuEventRecord(self.0.0, stream.raw())) }
    }

    /// Whether the work before its last record is done. That is so if it has never been recorded.
    pub fn has_passed(&self) -> Result<bool> {
        // SAFETY: it is live.
        match unsafe { status_of!(cuEventQuery(self.0.0)) } {
            NOT_READY => Ok(false),
            status => check("cuEventQuery", status).map(|()| true),
        }
    }

    pub fn synchronize(&self) -> Result<()> {
        statistics::count_wait();
        // SAFETY: it is live.
        unsafe { call!(cuEventSynchronize(self.0.0)) }
    }
}

/// It lives as long as the process, and passes to a new thread when its own has ended.
pub struct Stream {
    raw: Handle<sys::CUstream_st>,
    progress: Event,
    staging: Mutex<Option<Staging>>,
    pub libraries: Mutex<Handles>,
}

impl Stream {
    fn new() -> Result<Self> {
        // SAFETY: the call writes the stream.
        let raw = unsafe {
            made(|raw| call!(cuStreamCreate(raw, CUstream_flags::CU_STREAM_NON_BLOCKING as u32)))
        }?;
        Ok(Self {
            raw: Handle(raw),
            progress: Event::new()?,
            staging: Mutex::new(None),
            libraries: Mutex::default(),
        })
    }

    pub fn raw(&self) -> sys::CUstream {
        self.raw.0
    }

    pub fn synchronize(&self) -> Result<()> {
        statistics::count_wait();
        // SAFETY: it is live.
        unsafe { call!(cuStreamSynchronize(self.raw())) }
    }

    pub(super) fn with_staging(&self, copy: impl FnOnce(&mut Staging) -> Result<()>) -> Result<()> {
        match &mut *lock(&self.staging) {
            Some(staging) => copy(staging),
            none => copy(none.insert(Staging::new()?)),
        }
    }
}
