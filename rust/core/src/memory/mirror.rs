//! The device sides of a storage, and the copies that keep each side up to date.

use std::ops::Range;
use std::sync::Arc;

use smallvec::SmallVec;

use super::Contents;
use super::claims::Claims;
use super::reservation::Reservation;
use super::ticks::{Intent, Side, State, Ticks};
use crate::Result;
use crate::device::{Attached, DeviceAddress};

/// Every range that a method takes lies inside the storage.
pub struct Mirror {
    sides: Sides,
    ticks: Ticks,
    claims: Claims,
    /// The ranges to which a raw pointer is in use, once for each pointer.
    pub loans: Vec<Range<usize>>,
}

struct Sides {
    host: *mut u8,
    len: usize,
    /// There is one if the host side is not memory until it is used.
    reservation: Option<Arc<Reservation>>,
    devices: SmallVec<[(&'static Attached, DeviceAddress); 1]>,
}

impl Sides {
    fn start_on(&self, attached: &Attached) -> Option<DeviceAddress> {
        self.devices.iter().find(|side| side.0.id == attached.id).map(|side| side.1)
    }

    fn allocate_on(&mut self, attached: &'static Attached) -> Result<DeviceAddress> {
        let device = &attached.device;
        let start = if device.shares_host_memory() {
            self.host as DeviceAddress
        } else {
            device.allocate(self.len)?
        };
        self.reservation.iter().for_each(|reserved| reserved.drop_spare_pages());
        self.devices.push((attached, start));
        Ok(start)
    }

    fn occupy_host(&self, range: &Range<usize>) -> Result<()> {
        self.reservation.as_ref().map_or(Ok(()), |reserved| reserved.occupy(range))
    }

    fn on_host(&mut self, range: &Range<usize>) -> &mut [u8] {
        // SAFETY: the range lies in the host side, and the mirror's lock keeps other copies out.
        unsafe { std::slice::from_raw_parts_mut(self.host.add(range.start), range.len()) }
    }

    fn refresh_host(&mut self, range: &Range<usize>, state: &mut State) -> Result<()> {
        match state.blank {
            _ if state.is_fresh(Side::Host) => {}
            Some(Contents::Zeros) => self.on_host(range).fill(0),
            Some(Contents::Any) => {}
            None => {
                let source =
                    self.devices.iter().find(|side| Some(side.0.id) == state.fresh_device());
                let &(Attached { device, .. }, start) = source.expect("some side is fresh");
                if !device.shares_host_memory() {
                    device.wait_for(state.writer & !device.stream())?;
                    let address = start + range.start as DeviceAddress;
                    // SAFETY: the range lies in the side that this mirror allocated.
                    unsafe { device.download(address, self.on_host(range)) }?;
                }
            }
        }
        state.copied_to(Side::Host);
        Ok(())
    }

    /// Data from another device passes through the host.
    fn refresh_device(
        &mut self,
        attached: &'static Attached,
        range: &Range<usize>,
        state: &mut State,
    ) -> Result<()> {
        let address =
            self.start_on(attached).expect("it is allocated") + range.start as DeviceAddress;
        match state.blank {
            _ if attached.device.shares_host_memory() => {}
            // SAFETY: the range lies in the side that this mirror allocated.
            Some(Contents::Zeros) => unsafe { attached.device.zero(address, range.len()) }?,
            Some(Contents::Any) => {}
            None => {
                self.occupy_host(range)?;
                self.refresh_host(range, state)?;
                // SAFETY: as above.
                unsafe { attached.device.upload(self.on_host(range), address) }?;
            }
        }
        state.copied_to(Side::Device(attached.id));
        Ok(())
    }
}

impl Mirror {
    /// # Safety
    /// The `len` bytes at `host` stay readable and writable until the drop.
    pub(super) unsafe fn new(
        host: *mut u8,
        len: usize,
        reservation: Option<Arc<Reservation>>,
    ) -> Self {
        Self {
            sides: Sides { host, len, reservation, devices: SmallVec::new() },
            ticks: Ticks::new(len),
            claims: Claims::default(),
            loans: Vec::new(),
        }
    }

    pub fn ticks(&self) -> &Ticks {
        &self.ticks
    }

    pub(super) fn claims(&self) -> &Claims {
        &self.claims
    }

    /// Copies the stale parts of `range` to the host, and records the access.
    pub fn acquire_host(&mut self, range: Range<usize>, intent: Intent) -> Result<()> {
        self.sides.occupy_host(&range)?;
        self.ticks.update(range, |part, state| {
            if intent != Intent::Overwrite {
                self.sides.refresh_host(&part, state)?;
            }
            if intent != Intent::Read {
                state.written_on(Side::Host);
            }
            Ok(())
        })
    }

    /// Allocates on first use.
    fn start_on(&mut self, attached: &'static Attached) -> Result<DeviceAddress> {
        if let Some(start) = self.sides.start_on(attached) {
            return Ok(start);
        }
        let (start, stream) = (self.sides.allocate_on(attached)?, attached.device.stream());
        // Only this stream is behind the memory's last owner, so others must get behind this one.
        self.ticks.update(0..self.sides.len, |_, state| {
            state.users |= stream;
            Ok(())
        })?;
        Ok(start)
    }

    /// As [`Self::acquire_host`], for this thread's stream. That first waits for the writer of what
    /// it reads, and for all users of what it writes. Waiting does not cover a kernel that another
    /// thread has yet to queue, so that thread's stream stays in the ticks beside this one.
    pub fn acquire_device(
        &mut self,
        attached: &'static Attached,
        range: Range<usize>,
        intent: Intent,
        claims_write: bool,
    ) -> Result<DeviceAddress> {
        let device = &attached.device;
        let side = Side::Device(attached.id);
        let stream = attached.device.stream();
        let address = self.start_on(attached)? + range.start as DeviceAddress;
        let unqueued = self.claims.add(&range, stream, claims_write);
        self.ticks.update(range, |part, state| {
            let is_stale = intent != Intent::Overwrite && !state.is_fresh(side);
            if intent == Intent::Read && !is_stale {
                if state.behind & stream == 0 {
                    device.wait_for(state.writer & !stream)?;
                }
                state.users |= stream;
                if unqueued.writers == 0 {
                    state.behind |= stream;
                } else {
                    state.writer |= unqueued.writers | stream;
                    state.behind = 0;
                }
                return Ok(());
            }
            device.wait_for(state.users & !stream)?;
            if is_stale {
                self.sides.refresh_device(attached, &part, state)?;
            }
            state.users = stream | unqueued.users;
            state.writer = state.users;
            state.behind = if unqueued.writers == 0 { stream } else { 0 };
            if intent != Intent::Read {
                state.written_on(side);
            }
            Ok(())
        })?;
        Ok(address)
    }

    pub fn blank(&mut self, range: Range<usize>, contents: Contents) -> Result<()> {
        self.ticks.update(range, |_, state| {
            state.blanked(contents);
            Ok(())
        })
    }
}

impl Drop for Mirror {
    fn drop(&mut self) {
        let users = self.ticks.states().fold(0, |all, state| all | state.users);
        for (attached, start) in
            self.sides.devices.iter().filter(|side| !side.0.device.shares_host_memory())
        {
            // SAFETY: this mirror allocated the side, and nothing can ask it for the address again.
            unsafe { attached.device.free(*start, self.sides.len, users) };
        }
    }
}
