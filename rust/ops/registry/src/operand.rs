use std::ops::Range;

use nd4rs_core::memory::{Intent, Pin, Storage};
use nd4rs_core::shape_cache::Shape;
use nd4rs_core::{Result, View, ensure};

/// One array of a call, laid out as four words so that a caller's frame can be read in place.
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

/// An operand whose bounds are checked, and whose memory cannot be reused while this lives.
pub(crate) struct Held<'a> {
    pin: Option<Pin<'a>>,
    bytes: Range<usize>,
    intent: Intent,
}

impl<'a> Operand<'a> {
    /// # Safety
    /// The view is used only while the hold lives.
    #[inline]
    pub(crate) unsafe fn hold(&self) -> Result<(Held<'a>, View<'a>)> {
        let (dtype, layout, intent) = (self.shape.dtype()?, self.shape.layout(), Intent::from_code(self.intent)?);
        let Some(storage) = self.storage.filter(|_| !layout.is_empty()) else {
            ensure!(layout.is_empty(), "an array has no buffer");
            // SAFETY: an empty view touches nothing, and this address is aligned for any type.
            let view = unsafe { View::from_raw(std::ptr::dangling_mut::<u64>().cast(), dtype, layout) };
            return Ok((Held { pin: None, bytes: 0..0, intent }, view));
        };
        let pin = storage.pin()?;
        // SAFETY: the hold keeps the pin, and the caller keeps the hold.
        let (view, bytes) = unsafe { pin.view(self.offset, dtype, layout) }?;
        Ok((Held { pin: Some(pin), bytes, intent }, view))
    }
}

impl Held<'_> {
    /// Makes the operand's bytes usable on the host. An overwrite skips the download only if it replaces them all.
    #[inline]
    pub(crate) fn acquire_host(&self, replaces_all: impl FnOnce() -> bool) -> Result<()> {
        let Some(storage) = self.pin.as_ref().map(Pin::storage).filter(|storage| storage.has_device_data()) else {
            return Ok(());
        };
        let intent = if self.intent == Intent::Overwrite && !replaces_all() { Intent::Write } else { self.intent };
        storage.acquire_host(self.bytes.clone(), intent)
    }
}
