use nd4rs_core::memory::{Intent, scratch};
use nd4rs_core::{DType, Error, Layout, Order, Read, Result, invalid};
use nd4rs_formats::utf8;
use nd4rs_spec::offset_of;

use crate::Operand;

/// What an operand of strings needs besides its [`Operand`], whose offset is that of its whole
/// buffer. It is laid out as words, as a caller's frame has it.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Extent {
    /// Zero for an operand of numbers, whose other fields then mean nothing.
    pub is_text: usize,
    /// The size of the whole buffer.
    pub bytes: usize,
    /// The strings in the whole buffer.
    pub count: usize,
    /// The place among them of the array's first.
    pub first: usize,
}

/// An array of a call that has strings. It may itself hold numbers.
#[derive(Clone, Copy)]
pub struct TextOperand<'a> {
    pub operand: Operand<'a>,
    pub extent: Extent,
}

pub(super) fn damaged() -> Error {
    invalid!("The offsets of a UTF8 buffer were overwritten")
}

impl TextOperand<'_> {
    pub(super) fn is_text(&self) -> bool {
        self.extent.is_text != 0
    }

    pub(super) fn layout(&self) -> &Layout {
        self.operand.shape.layout()
    }

    /// Equal for arrays that share their buffer.
    pub(super) fn buffer_id(&self) -> (usize, i64) {
        let storage = self.operand.storage.map_or(0, |storage| storage.host().addr());
        (storage, self.operand.offset)
    }

    /// Where each element is in the whole buffer, in row-major order.
    pub(super) fn places(&self) -> Result<Vec<usize>> {
        let layout = self.layout();
        if layout.is_empty() {
            return Ok(Vec::new());
        }
        let start = |number| offset_of(layout, layout.rank().saturating_sub(1), number);
        let side = layout.shape().last().copied().unwrap_or(1);
        let stride = layout.strides().last().copied().unwrap_or(0);
        let mut places = scratch::with_capacity(layout.len())?;
        for start in (0..layout.len() / side).map(start) {
            let place = |i| self.extent.first.wrapping_add_signed(start + i * stride);
            places.extend((0..side as isize).map(place));
        }
        let fits = places.iter().all(|&place| place < self.extent.count);
        if fits { Ok(places) } else { Err(invalid!("a UTF8 array no longer fits its buffer")) }
    }

    /// Lends the whole buffer of an array that is not empty.
    pub(super) fn with_buffer<T>(
        &self,
        action: impl FnOnce(utf8::Buffer) -> Result<T>,
    ) -> Result<T> {
        let storage = self.operand.storage.ok_or_else(|| invalid!("an array has no buffer"))?;
        let pin = storage.pin()?;
        let layout = Layout::dense(&[self.extent.bytes], Order::RowMajor)?;
        // SAFETY: the pin outlives the view.
        let (view, range) = unsafe { pin.view::<Read>(self.operand.offset, DType::U8, &layout) }?;
        storage.acquire_host(range, Intent::Read)?;
        // SAFETY: the view is this many packed bytes, which are now on the host.
        let bytes = unsafe { std::slice::from_raw_parts(view.first(), view.len()) };
        action(utf8::Buffer::new(bytes, self.extent.count).ok_or_else(damaged)?)
    }

    /// Visits the strings in row-major order. As in Java, bytes that are not UTF-8 read as U+FFFD.
    pub(super) fn for_each_string(&self, mut visit: impl FnMut(&str) -> Result<()>) -> Result<()> {
        let places = self.places()?;
        if places.is_empty() {
            return Ok(());
        }
        self.with_buffer(|buffer| {
            places.into_iter().try_for_each(|place| {
                visit(&String::from_utf8_lossy(buffer.get(place).ok_or_else(damaged)?))
            })
        })
    }
}
