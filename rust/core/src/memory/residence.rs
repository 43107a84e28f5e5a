//! One array of a call, while it is still open which side will use it.

use std::ops::Range;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::{Mutex, PoisonError};

use super::{Intent, Side, Storage};
use crate::Result;
use crate::device::{Attached, DeviceAddress};

/// The bytes that an array spans. All views of the array move them together, as kernels reach from
/// one to the next.
pub struct Residence<'a> {
    storage: &'a Storage,
    bytes: Range<usize>,
    /// An overwrite becomes a write once it has begun, so that its first part is kept.
    intent: Mutex<Intent>,
    is_written: AtomicBool,
    is_on_host: AtomicBool,
    is_on_loan: bool,
    /// Set if the host has the contents, and nothing will write them again.
    stays_on_host: bool,
}

impl<'a> Residence<'a> {
    /// With [`Intent::Overwrite`], the call replaces every byte and reads none of the old ones.
    pub fn new(storage: &'a Storage, bytes: Range<usize>, intent: Intent) -> Result<Self> {
        let is_on_loan = storage.is_on_loan(&bytes);
        if is_on_loan {
            storage.acquire_host(bytes.clone(), Intent::Write)?;
        }
        let (is_written, is_on_host) = (AtomicBool::new(false), AtomicBool::new(false));
        let (intent, stays_on_host) = (Mutex::new(intent), false);
        Ok(Self { storage, bytes, intent, is_written, is_on_host, is_on_loan, stays_on_host })
    }

    /// Ends the writing, so that threads can read on any sides at once and leave each other's fresh.
    pub(crate) fn freeze(&mut self) {
        self.stays_on_host = self.is_on_host();
        self.intend(Intent::Read);
    }

    /// Changes the intent, before any kernel has run.
    pub fn intend(&self, intent: Intent) {
        *self.intent.lock().unwrap_or_else(PoisonError::into_inner) = intent;
        self.is_on_host.store(false, Release);
    }

    /// Whether a kernel may have written here.
    pub fn is_written(&self) -> bool {
        self.is_written.load(Relaxed)
    }

    /// Ends the call. Whoever holds a raw pointer must find the results on the host.
    pub fn settle(&self) -> Result<()> {
        if self.is_on_loan {
            self.storage.acquire_host(self.bytes.clone(), Intent::Write)
        } else {
            Ok(())
        }
    }

    fn offsets(&self, addresses: Range<usize>) -> Range<usize> {
        let start = self.storage.host().addr();
        addresses.start.wrapping_sub(start)..addresses.end.wrapping_sub(start)
    }

    pub(crate) fn holds(&self, addresses: Range<usize>) -> bool {
        let bytes = self.offsets(addresses);
        [self.bytes.start, bytes.start, bytes.end, self.bytes.end].is_sorted()
    }

    /// Acquires with the call's own intent. The lock holds other threads back until the data has
    /// arrived.
    fn claim<T>(&self, acquire: impl FnOnce(Range<usize>, Intent) -> Result<T>) -> Result<T> {
        let mut intent = self.intent.lock().unwrap_or_else(PoisonError::into_inner);
        let claimed = acquire(self.bytes.clone(), *intent)?;
        if *intent != Intent::Read {
            *intent = Intent::Write;
            self.is_written.store(true, Relaxed);
        }
        Ok(claimed)
    }

    pub(crate) fn claim_for_host(&self) -> Result<()> {
        if !self.is_on_host() {
            self.claim(|bytes, intent| self.storage.acquire_host(bytes, intent))?;
            self.is_on_host.store(true, Release);
        }
        Ok(())
    }

    pub(crate) fn is_on_host(&self) -> bool {
        self.stays_on_host || self.is_on_host.load(Acquire)
    }

    pub(crate) fn keep_contents(&self) {
        let mut intent = self.intent.lock().unwrap_or_else(PoisonError::into_inner);
        if *intent == Intent::Overwrite {
            *intent = Intent::Write;
        }
    }

    /// The address on a GPU of what lies at `first` on the host.
    pub(crate) fn address_on(
        &self,
        gpu: &'static Attached,
        first: *mut u8,
        intent: Intent,
    ) -> Result<DeviceAddress> {
        self.is_on_host.store(false, Release);
        let start = if intent == Intent::Read {
            self.storage.acquire_device(gpu, self.bytes.clone(), intent)?
        } else {
            // A kernel that writes an input does so whatever the op declared.
            let written = |own| if own == Intent::Overwrite { own } else { Intent::Write };
            self.claim(|bytes, own| self.storage.acquire_device(gpu, bytes, written(own)))?
        };
        Ok(start + (first.addr() - self.storage.host().addr() - self.bytes.start) as DeviceAddress)
    }

    pub(crate) fn fetch(&self, addresses: Range<usize>) -> Result<()> {
        self.storage.acquire_host(self.offsets(addresses), Intent::Read)
    }

    pub(crate) fn is_blank_zeros(&self, addresses: Range<usize>) -> bool {
        self.storage.is_blank_zeros(self.offsets(addresses))
    }

    pub(crate) fn is_fresh_on_host(&self, addresses: Range<usize>) -> bool {
        self.storage.is_fresh(Side::Host, self.offsets(addresses))
    }
}
