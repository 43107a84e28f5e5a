use nd4rs_core::memory::{Intent, Storage};
use nd4rs_core::shape_cache::Shape;
use nd4rs_core::{DType, Result};
use nd4rs_dispatch::elements_of;
use nd4rs_formats::Bytes;

use crate::Operand;

/// A row-major array that Rust owns, and that can be an operand of a call.
pub struct Temporary {
    storage: Storage,
    shape: Shape,
}

impl Temporary {
    fn new(dtype: DType, shape: &[usize], fill: impl FnOnce(&mut [u8])) -> Result<Self> {
        let shape = Shape::row_major(dtype, shape)?;
        let mut bytes = Bytes::new(shape.layout().len().saturating_mul(dtype.width()))?;
        fill(&mut bytes);
        Ok(Self { storage: bytes.into_storage(), shape })
    }

    pub fn zeros(dtype: DType, shape: &[usize]) -> Result<Self> {
        Self::new(dtype, shape, |bytes| bytes.fill(0))
    }

    /// A UINT8 vector.
    pub fn of_bytes(values: &[u8]) -> Result<Self> {
        Self::new(DType::U8, &[values.len()], |bytes| bytes.copy_from_slice(values))
    }

    /// A UINT64 array, with a number for each element.
    pub fn of_numbers(shape: &[usize], numbers: &[u64]) -> Result<Self> {
        Self::new(DType::U64, shape, |bytes| {
            for (element, number) in bytes.as_chunks_mut().0.iter_mut().zip(numbers) {
                *element = number.to_ne_bytes();
            }
        })
    }

    pub fn operand(&self, intent: Intent) -> Operand<'_> {
        Operand {
            storage: Some(&self.storage),
            offset: 0,
            shape: &self.shape,
            intent: intent as i64,
        }
    }

    pub fn numbers(&self) -> Result<Vec<u64>> {
        let operand = self.operand(Intent::Read);
        operand.acquire_host(|| false)?;
        // SAFETY: the pin outlives the view.
        let (_pin, view) = unsafe { operand.hold() }?;
        elements_of(view)
    }
}
