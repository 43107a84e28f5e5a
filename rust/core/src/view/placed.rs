//! Moves an array between the host and a GPU. Only the dispatcher and the GPU's launcher do that.

use super::{Access, Output, Strided, View};
use crate::Result;
use crate::device::{Attached, DeviceAddress};
use crate::memory::{Intent, Residence};

impl<'a, A: Access> Strided<'a, A> {
    /// This array as one whose contents may be on a GPU.
    ///
    /// # Panics
    /// If it reaches outside `residence`.
    #[must_use]
    pub fn residing(self, residence: &'a Residence<'a>) -> Self {
        let is_inside = self.is_empty() || residence.holds(self.addresses());
        assert!(is_inside, "a view reaches outside its residence");
        Self { residence: Some(residence), ..self }
    }

    /// Whether it can be on a GPU. If not, it is plain host memory.
    #[inline]
    pub fn is_placed(&self) -> bool {
        self.residence.is_some()
    }

    /// Whether the host has the latest contents.
    pub fn is_fresh_on_host(&self) -> bool {
        self.residence.is_none_or(|residence| residence.is_fresh_on_host(self.addresses()))
    }

    /// Whether it is known to hold only zeros, without a look at any side's memory.
    pub fn is_blank_zeros(&self) -> bool {
        self.residence.is_some_and(|residence| residence.is_blank_zeros(self.addresses()))
    }

    /// Brings the whole operand that this is part of to the host, as its call intends to use it.
    pub fn bring_to_host(&self) -> Result<()> {
        self.residence.map_or(Ok(()), Residence::claim_for_host)
    }

    fn address_on(&self, gpu: &'static Attached, intent: Intent) -> Result<DeviceAddress> {
        self.residence.expect("the array is placed").address_on(gpu, self.first, intent)
    }
}

impl View<'_> {
    /// Brings a [placed](Self::is_placed) input to a GPU, and returns its first element's address.
    pub fn bring_to(&self, gpu: &'static Attached) -> Result<DeviceAddress> {
        self.address_on(gpu, Intent::Read)
    }

    /// Copies just these elements to the host, and returns them as plain host memory.
    pub fn fetched(self) -> Result<Self> {
        if let Some(residence) = self.residence.filter(|_| !self.is_empty()) {
            residence.fetch(self.addresses())?;
        }
        Ok(Self { residence: None, ..self })
    }
}

impl Output<'_> {
    /// Brings a [placed](Self::is_placed) output to a GPU, and returns its first element's address.
    pub fn bring_to(&self, gpu: &'static Attached) -> Result<DeviceAddress> {
        self.address_on(gpu, Intent::Write)
    }

    /// Keeps the old contents even if the call meant to replace them, since it may yet fail.
    pub fn keep_contents(&self) {
        if let Some(residence) = self.residence {
            residence.keep_contents();
        }
    }
}
