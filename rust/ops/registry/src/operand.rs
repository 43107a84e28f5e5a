use std::ops::Range;

use nd4rs_core::memory::{Intent, Pin, Residence, Storage};
use nd4rs_core::shape_cache::Shape;
use nd4rs_core::{Result, View, ensure};

/// One array of a call, laid out as four words so that a caller's frame can be read in place.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Operand<'a> {
    /// An empty array may have none.
    pub storage: Option<&'a Storage>,
    /// In bytes, from the start of the storage to the first element.
    pub offset: i64,
    pub shape: &'a Shape,
    /// An [`Intent`].
    pub intent: i64,
}

impl<'a> Operand<'a> {
    /// Checks the bounds, and holds off the reuse of the memory.
    ///
    /// # Safety
    /// The view is used only while the pin lives.
    // Passed through memory, these few words stall the loads that follow for as long as a small op
    // takes.
    #[inline(always)]
    pub(crate) unsafe fn hold(&self) -> Result<(Option<Pin<'a>>, View<'a>)> {
        let (dtype, layout) = (self.shape.dtype()?, self.shape.layout());
        let Some(storage) = self.storage.filter(|_| !layout.is_empty()) else {
            ensure!(layout.is_empty(), "an array has no buffer");
            // SAFETY: an empty view touches nothing, and this address is aligned for any type.
            return Ok((None, unsafe {
                View::from_raw(std::ptr::dangling_mut::<u64>().cast(), dtype, layout)
            }));
        };
        let pin = storage.pin()?;
        // SAFETY: the caller keeps the pin.
        let (view, _) = unsafe { pin.view(self.offset, dtype, layout) }?;
        Ok((Some(pin), view))
    }

    /// An operand without elements has none.
    pub(crate) fn residence(&self, intent: Intent) -> Result<Option<Residence<'a>>> {
        let storage = self.storage.filter(|_| !self.shape.layout().is_empty());
        storage.map(|storage| Residence::new(storage, self.bytes(storage)?, intent)).transpose()
    }

    fn bytes(&self, storage: &Storage) -> Result<Range<usize>> {
        // SAFETY: the view is not used.
        Ok(unsafe {
            storage.pin()?.view::<nd4rs_core::Read>(
                self.offset,
                self.shape.dtype()?,
                self.shape.layout(),
            )
        }?
        .1)
    }

    /// Whether it can be used unannounced.
    #[inline]
    pub(crate) fn is_plain(&self) -> bool {
        self.storage.is_none_or(Storage::is_plain)
    }

    /// Makes the operand's bytes usable on the host. An overwrite skips the download only if it
    /// replaces them all.
    #[inline]
    pub(crate) fn acquire_host(&self, replaces_all: impl FnOnce() -> bool) -> Result<()> {
        match self.storage {
            Some(storage) if !storage.is_plain() => self.download(storage, replaces_all()),
            _ => Ok(()),
        }
    }

    /// See [`Storage::end_write`].
    #[inline]
    pub(crate) fn end_write(&self) {
        self.storage.into_iter().for_each(Storage::end_write);
    }

    #[cold]
    fn download(&self, storage: &Storage, replaces_all: bool) -> Result<()> {
        let bytes = self.bytes(storage)?;
        match Intent::from_code(self.intent)? {
            Intent::Overwrite if !replaces_all => storage.acquire_host(bytes, Intent::Write),
            intent => storage.acquire_host(bytes, intent),
        }
    }
}
