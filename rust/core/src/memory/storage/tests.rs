use std::sync::{Arc, OnceLock};

use super::*;
use crate::Order;
use crate::device::{Device, Streams};

// The pool is shared by all tests, so each one here uses a size of its own.

#[test]
#[cfg_attr(miri, ignore = "Miri runs without the pool")]
fn a_closed_block_is_reused_only_after_the_last_pin() {
    let storage = Storage::allocate(30_000, Contents::Any).unwrap();
    let pin = storage.pin().unwrap();
    storage.close();
    assert!(storage.pin().is_err());
    let while_pinned = Storage::allocate(30_000, Contents::Any).unwrap();
    assert_ne!(while_pinned.host(), storage.host());
    drop(pin);
    storage.close();
    let afterwards = Storage::allocate(30_000, Contents::Any).unwrap();
    assert_eq!(afterwards.host(), storage.host());
    drop(storage);
    assert_ne!(
        Storage::allocate(30_000, Contents::Any).unwrap().host(),
        afterwards.host(),
        "recycled twice"
    );
}

#[test]
fn an_exported_or_contested_block_stays_mapped_and_private_after_close() {
    let export_and_close = |storage: &Storage| {
        storage.mark_exported();
        storage.close();
    };
    for close in [export_and_close, Storage::close_contested] {
        let storage = Storage::allocate(70_000, Contents::Any).unwrap();
        close(&storage);
        assert_ne!(Storage::allocate(70_000, Contents::Any).unwrap().host(), storage.host());
        // SAFETY: inside the storage, whose addresses outlive the close.
        unsafe { storage.host().add(69_999).write_volatile(1) };
    }
}

#[test]
fn views_must_be_inside_and_aligned() {
    let storage = Storage::allocate(24, Contents::Zeros).unwrap();
    let (pin, layout) = (storage.pin().unwrap(), Layout::dense(&[2, 2], Order::RowMajor).unwrap());
    let span = |offset| {
        // SAFETY: the view is dropped at once.
        unsafe { pin.view::<crate::Read>(offset, DType::F32, &layout) }.map(|(_, bytes)| bytes).ok()
    };
    assert_eq!(span(8), Some(8..24));
    assert_eq!([span(12), span(-4), span(2), span(i64::MAX)], [None, None, None, None]);
}

#[derive(Default)]
struct SimulatedDevice {
    memory: Mutex<Vec<u8>>,
    bytes_moved: Mutex<usize>,
}

impl Device for SimulatedDevice {
    fn allocate(&self, bytes: usize) -> Result<DeviceAddress> {
        *self.memory.lock().unwrap() = vec![0xEE; bytes];
        Ok(0)
    }

    unsafe fn free(&self, _: DeviceAddress, _: usize, _: Streams) {
        self.memory.lock().unwrap().clear();
    }

    unsafe fn upload(&self, from: &[u8], to: DeviceAddress) -> Result<()> {
        *self.bytes_moved.lock().unwrap() += from.len();
        self.memory.lock().unwrap()[to as usize..][..from.len()].copy_from_slice(from);
        Ok(())
    }

    unsafe fn download(&self, from: DeviceAddress, to: &mut [u8]) -> Result<()> {
        *self.bytes_moved.lock().unwrap() += to.len();
        to.copy_from_slice(&self.memory.lock().unwrap()[from as usize..][..to.len()]);
        Ok(())
    }

    unsafe fn zero(&self, address: DeviceAddress, bytes: usize) -> Result<()> {
        self.memory.lock().unwrap()[address as usize..][..bytes].fill(0);
        Ok(())
    }

    fn stream(&self) -> Streams {
        1
    }

    fn wait_for(&self, others: Streams) -> Result<()> {
        assert_eq!(others, 0, "there is no other stream");
        Ok(())
    }
}

#[test]
fn each_side_sees_the_latest_write_and_only_stale_bytes_move() {
    const LEN: usize = 64;
    let simulated = Arc::new(SimulatedDevice::default());
    static DEVICE: OnceLock<Attached> = OnceLock::new();
    let device = DEVICE.get_or_init(|| Attached::new(0, simulated.clone()));
    let storage = Storage::allocate(LEN, Contents::Zeros).unwrap();
    let (mut truth, mut fresh, mut must_move) = ([0_u8; LEN], [[true, false]; LEN], 0);
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..if cfg!(miri) { 60 } else { 3000 } {
        let start = random.usize(0..LEN);
        let range = start..random.usize(start..=LEN);
        let (side, intent) = (random.usize(0..2), Intent::from_code(random.i64(0..3)).unwrap());
        if random.u8(..) < 20 {
            storage.blank(range.clone(), Contents::Zeros).unwrap();
            // Either side makes zeros for itself, so nothing has to move.
            range.for_each(|i| (truth[i], fresh[i]) = (0, [true; 2]));
            continue;
        }
        if side == 0 {
            storage.acquire_host(range.clone(), intent).unwrap();
        } else {
            assert_eq!(
                storage.acquire_device(device, range.clone(), intent).unwrap(),
                start as u64
            );
        }
        let mut device_memory = simulated.memory.lock().unwrap();
        let bytes = if side == 0 {
            // SAFETY: the whole storage, which nothing else uses meanwhile.
            unsafe { std::slice::from_raw_parts_mut(storage.host(), LEN) }
        } else {
            &mut device_memory[..]
        };
        for i in range {
            if intent != Intent::Overwrite {
                assert_eq!(bytes[i], truth[i]);
                must_move += usize::from(!fresh[i][side]);
            }
            fresh[i][side] = true;
            if intent != Intent::Read {
                truth[i] = random.u8(..);
                bytes[i] = truth[i];
                fresh[i][1 - side] = false;
            }
        }
        let stale_on_host = storage.residency.load(Acquire) & Storage::STALE_ON_HOST != 0;
        assert_eq!(stale_on_host, !storage.is_fresh(Side::Host, 0..LEN));
        assert!(stale_on_host || fresh.iter().all(|sides| sides[0]));
    }
    assert_eq!(*simulated.bytes_moved.lock().unwrap(), must_move);
    drop(storage);
    assert!(simulated.memory.lock().unwrap().is_empty(), "the device side was not freed");
}
