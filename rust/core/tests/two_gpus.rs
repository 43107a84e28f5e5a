//! Devices are attached once in a process, so these have one of their own.

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use nd4rs_core::Result;
use nd4rs_core::device::{self, Device, DeviceAddress, Streams};
use nd4rs_core::memory::{Contents, Intent, Launch, Storage};

/// A GPU with one stream, whose work is done at once.
struct Immediate(Streams);

impl Device for Immediate {
    fn allocate(&self, bytes: usize) -> Result<DeviceAddress> {
        Ok(Box::into_raw(vec![0_u8; bytes].into_boxed_slice()).cast::<u8>() as DeviceAddress)
    }

    unsafe fn free(&self, address: DeviceAddress, bytes: usize, _: Streams) {
        let block = std::ptr::slice_from_raw_parts_mut(address as *mut u8, bytes);
        // SAFETY: by the method's contract, this is one of `allocate`'s boxes.
        drop(unsafe { Box::from_raw(block) });
    }

    unsafe fn upload(&self, from: &[u8], to: DeviceAddress) -> Result<()> {
        // SAFETY: by the method's contract, the target lies in one of `allocate`'s boxes.
        unsafe { (to as *mut u8).copy_from(from.as_ptr(), from.len()) };
        Ok(())
    }

    unsafe fn download(&self, from: DeviceAddress, to: &mut [u8]) -> Result<()> {
        // SAFETY: by the method's contract, the source lies in one of `allocate`'s boxes.
        unsafe { to.as_mut_ptr().copy_from(from as *const u8, to.len()) };
        Ok(())
    }

    unsafe fn zero(&self, address: DeviceAddress, bytes: usize) -> Result<()> {
        // SAFETY: by the method's contract, the range lies in one of `allocate`'s boxes.
        unsafe { (address as *mut u8).write_bytes(0, bytes) };
        Ok(())
    }

    fn stream(&self) -> Streams {
        self.0
    }

    fn wait_for(&self, _: Streams) -> Result<()> {
        Ok(())
    }
}

#[test]
fn launches_on_two_gpus_that_each_write_a_column_of_two_arrays_lose_nothing() {
    device::attach(vec![Arc::new(Immediate(1)), Arc::new(Immediate(2))]).unwrap();
    let arrays = [(); 2].map(|()| Storage::allocate(2, Contents::Zeros).unwrap());
    let add_to_own_columns = |id: usize| {
        let (gpu, _launch) = (device::by_id(id).unwrap(), Launch::begin());
        let starts = [id, 1 - id].map(|array| {
            let start = arrays[array].acquire_device(gpu, 0..2, Intent::Write).unwrap();
            thread::sleep(Duration::from_millis(50));
            start
        });
        for start in starts {
            // SAFETY: a byte of a live allocation, which this launch has claimed.
            unsafe { *(start as *mut u8).add(id) += 1 };
        }
    };
    // In the first round, one GPU begins as the only one that has written.
    for round in 1..=2 {
        thread::scope(|scope| {
            scope.spawn(|| add_to_own_columns(0));
            scope.spawn(|| add_to_own_columns(1));
        });
        for array in &arrays {
            array.acquire_host(0..2, Intent::Read).unwrap();
            // SAFETY: the array's two bytes, which are now fresh.
            assert_eq!(unsafe { *array.host().cast::<[u8; 2]>() }, [round; 2]);
        }
    }
}
