use crate::memory::{Contents, Lease};
use crate::{DType, Layout, Order, Result, View};

/// A temporary array that a kernel owns. Its elements start with arbitrary values.
pub struct Tensor {
    memory: Lease,
    dtype: DType,
    layout: Layout,
}

impl Tensor {
    pub fn new(dtype: DType, shape: &[usize], order: Order) -> Result<Self> {
        let layout = Layout::dense(shape, order)?;
        Ok(Self { memory: Lease::new(layout.len() * dtype.width(), Contents::Any)?, dtype, layout })
    }

    pub fn view(&self) -> View<'_> {
        // SAFETY: the lease is aligned for any type, initialised, and as long as the dense layout.
        unsafe { View::from_raw(self.memory.start(), self.dtype, &self.layout) }
    }
}
