//! A planned array in memory of its exact size, with a record of what that held.

use std::sync::Arc;

use nd4rs_core::memory::{Contents, Intent, Storage};
use nd4rs_core::shape_cache::{self, Shape};
use nd4rs_core::{Element, Layout, Order, with_element};
use nd4rs_ops::Operand;

use crate::plan::{Array, Lie};

const GAP_BYTE: u8 = 0xA5;

pub struct Buffer {
    storage: Storage,
    offset: isize,
    shape: Arc<Shape>,
    before: Vec<u8>,
    is_gap: Vec<bool>,
}

impl Buffer {
    /// Returns none for a shape that the shape cache refuses.
    pub fn of(array: &Array) -> Option<Self> {
        let order =
            if array.lie == Lie::ColumnMajor { Order::ColumnMajor } else { Order::RowMajor };
        let step = match array.lie {
            Lie::WithGaps => 2,
            Lie::Backwards => -1,
            Lie::Repeated => 0,
            // As ND4J makes an empty array.
            Lie::RowMajor if array.shape.contains(&0) => 0,
            _ => 1,
        };
        let strides = Layout::dense(&array.shape, order)
            .ok()?
            .strides()
            .iter()
            .map(|stride| (stride * step) as i64)
            .collect();
        let sides = array.shape.iter().map(|&side| side as i64).collect();
        let words = [
            vec![array.shape.len() as i64],
            sides,
            strides,
            vec![array.dtype.extras(), 0, b'c'.into()],
        ]
        .concat();
        let shape = shape_cache::intern(&words).ok()?;

        let (layout, width) = (shape.layout(), array.dtype.width());
        let bytes = layout.reach().len() * width;
        let storage = Storage::allocate(bytes, Contents::Any).ok()?;
        let (first, mut is_gap) = (-layout.reach().start, vec![true; bytes]);
        // SAFETY: the storage is this long.
        unsafe { storage.host().write_bytes(GAP_BYTE, bytes) };
        for index in 0..layout.len() {
            let (mut place, mut rest) = (first, index);
            for (&side, &stride) in layout.shape().iter().zip(layout.strides()).rev() {
                place += (rest % side) as isize * stride;
                rest /= side;
            }
            let value = array.values.get(index % array.values.len().max(1)).copied().unwrap_or(1.0);
            with_element!(array.dtype, T => {
                // SAFETY: the place is within the layout's reach, which the storage covers.
                unsafe { *storage.host().cast::<T>().offset(place) = value.convert() }
            });
            is_gap[place as usize * width..][..width].fill(false);
        }
        let shift = match array.lie {
            Lie::Overhanging => width,
            Lie::Misaligned => 1,
            _ => 0,
        };
        let mut buffer = Self {
            storage,
            offset: first * width as isize + shift as isize,
            shape,
            before: vec![],
            is_gap,
        };
        buffer.before = buffer.bytes().to_vec();
        if array.lie == Lie::Closed {
            // Its memory may now pass to another array.
            buffer.storage.close();
            buffer.before.clear();
        }
        Some(buffer)
    }

    fn bytes(&self) -> &[u8] {
        // SAFETY: a storage stays mapped until its drop, and no op runs while this is borrowed.
        unsafe { std::slice::from_raw_parts(self.storage.host(), self.storage.byte_len()) }
    }

    pub fn operand(&self, intent: Intent) -> Operand<'_> {
        Operand {
            storage: Some(&self.storage),
            offset: self.offset as i64,
            shape: &self.shape,
            intent: intent as i64,
        }
    }

    pub fn has_changed(&self) -> bool {
        !self.bytes().starts_with(&self.before)
    }

    pub fn has_changed_gaps(&self) -> bool {
        self.before
            .iter()
            .zip(self.bytes())
            .zip(&self.is_gap)
            .any(|((old, new), &is_gap)| is_gap && old != new)
    }
}
