use std::sync::{Barrier, LazyLock, Mutex};
use std::thread;

use super::*;
use crate::Result;
use crate::device::{Attached, Device, DeviceAddress};
use crate::memory::{Contents, Intent, Storage};

thread_local! {
    static STREAM: Cell<Streams> = const { Cell::new(1) };
    static AWAITED: Cell<Streams> = const { Cell::new(0) };
}

/// What any download finds.
static RESULT: Mutex<u8> = Mutex::new(0);

struct Recorder;

impl Device for Recorder {
    fn allocate(&self, _: usize) -> Result<DeviceAddress> {
        Ok(0)
    }

    unsafe fn free(&self, _: DeviceAddress, _: usize, _: Streams) {}

    unsafe fn upload(&self, _: &[u8], _: DeviceAddress) -> Result<()> {
        Ok(())
    }

    unsafe fn download(&self, _: DeviceAddress, to: &mut [u8]) -> Result<()> {
        to.fill(*RESULT.lock().unwrap());
        Ok(())
    }

    unsafe fn zero(&self, _: DeviceAddress, _: usize) -> Result<()> {
        Ok(())
    }

    fn stream(&self) -> Streams {
        STREAM.get()
    }

    fn wait_for(&self, others: Streams) -> Result<()> {
        AWAITED.set(AWAITED.get() | others);
        Ok(())
    }
}

/// Returns the streams that this thread's had to wait for.
fn acquire(storage: &Storage, range: Range<usize>, intent: Intent) -> Streams {
    static DEVICE: LazyLock<Attached> = LazyLock::new(|| Attached::new(0, Arc::new(Recorder)));
    storage.acquire_device(&DEVICE, range, intent).unwrap();
    AWAITED.take()
}

fn storage() -> Storage {
    Storage::allocate(64, Contents::Zeros).unwrap()
}

#[test]
fn the_host_waits_until_a_write_is_queued_but_only_for_the_range_that_it_needs() {
    let storage = storage();
    let launch = Launch::begin();
    acquire(&storage, 0..32, Intent::Write);
    thread::scope(|scope| {
        let elsewhere = scope.spawn(|| {
            let _launch = Launch::begin();
            acquire(&storage, 32..64, Intent::Write);
        });
        elsewhere.join().unwrap();
        let reader = scope.spawn(|| {
            storage.acquire_host(0..64, Intent::Read).unwrap();
            // SAFETY: the first byte, which is now fresh.
            unsafe { *storage.host() }
        });
        thread::sleep(Duration::from_millis(100));
        *RESULT.lock().unwrap() = 7;
        drop(launch);
        assert_eq!(reader.join().unwrap(), 7);
    });
}

#[test]
fn launches_that_write_the_same_two_arrays_neither_deadlock_nor_lose_a_write() {
    let (arrays, barrier) = ([storage(), storage()], Barrier::new(2));
    let write_both = |first: usize| {
        STREAM.set(1 << first);
        let launch = Launch::begin();
        for array in [&arrays[first], &arrays[1 - first]] {
            acquire(array, 0..64, Intent::Write);
            barrier.wait();
        }
        drop(launch);
        barrier.wait();
        arrays.each_ref().map(|array| acquire(array, 0..64, Intent::Read))
    };
    thread::scope(|scope| {
        let threads = [0, 1].map(|first| scope.spawn(move || write_both(first)));
        assert_eq!(threads.map(|thread| thread.join().unwrap()), [[2, 2], [1, 1]]);
    });
}

#[test]
fn a_read_that_is_not_yet_queued_holds_later_writes_back() {
    let storage = storage();
    let write_on_other_stream = || {
        STREAM.set(2);
        acquire(&storage, 0..64, Intent::Write)
    };
    let launch = Launch::begin();
    acquire(&storage, 0..64, Intent::Read);
    thread::scope(|scope| scope.spawn(write_on_other_stream).join().unwrap());
    drop(launch);
    assert_eq!(thread::scope(|scope| scope.spawn(write_on_other_stream).join().unwrap()), 1);
}

#[test]
fn an_upload_beside_an_open_read_is_waited_for_only_once() {
    static SECOND: LazyLock<Attached> = LazyLock::new(|| Attached::new(1, Arc::new(Recorder)));
    let storage = storage();
    let read_on_second = || {
        STREAM.set(2);
        storage.acquire_device(&SECOND, 0..64, Intent::Read).unwrap();
        AWAITED.take()
    };
    let read_on_both = || {
        let second = thread::scope(|scope| scope.spawn(read_on_second).join().unwrap());
        [acquire(&storage, 0..64, Intent::Read), second]
    };
    let launch = Launch::begin();
    acquire(&storage, 0..64, Intent::Read);
    read_on_both();
    drop(launch);
    assert_eq!(read_on_both(), [0, 0]);
}

#[test]
fn a_launch_that_has_written_only_a_temporary_still_waits_for_a_write() {
    let (storage, is_queued) = (storage(), Mutex::new(false));
    let launch = Launch::begin();
    acquire(&storage, 0..64, Intent::Write);
    thread::scope(|scope| {
        let other = scope.spawn(|| {
            let (temporary, _launch) = (Storage::allocate_private(64).unwrap(), Launch::begin());
            acquire(&temporary, 0..64, Intent::Write);
            acquire(&storage, 0..64, Intent::Write);
            *is_queued.lock().unwrap()
        });
        thread::sleep(Duration::from_millis(100));
        *is_queued.lock().unwrap() = true;
        drop(launch);
        assert!(other.join().unwrap());
    });
}
