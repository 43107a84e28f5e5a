use std::sync::Arc;

use crate::memory::{Contents, Intent, Lease, Residence, Storage};
use crate::{DType, Layout, Order, Result, View, device};

/// A temporary array that a kernel owns. Its elements start with arbitrary values.
pub struct Tensor {
    memory: Memory,
    dtype: DType,
    layout: Layout,
}

enum Memory {
    Host(Lease),
    /// For an op that is on a GPU.
    AnySide(Box<Mirrored>),
}

struct Mirrored {
    /// Borrows from `storage`, and so is dropped first.
    residence: Residence<'static>,
    storage: Arc<Storage>,
}

impl Mirrored {
    #[cold]
    fn new(bytes: usize) -> Result<Box<Self>> {
        let storage = Arc::new(Storage::allocate_blank(bytes, Contents::Any)?);
        // SAFETY: the storage does not move, and outlives the residence, which is lent only for the tensor's life.
        let residence = Residence::new(unsafe { &*Arc::as_ptr(&storage) }, 0..bytes, Intent::Write)?;
        Ok(Box::new(Self { residence, storage }))
    }
}

impl Tensor {
    pub fn new(dtype: DType, shape: &[usize], order: Order) -> Result<Self> {
        let layout = Layout::dense(shape, order)?;
        let bytes = layout.len() * dtype.width();
        let memory = if device::engaged().is_some() && bytes > 0 {
            Memory::AnySide(Mirrored::new(bytes)?)
        } else {
            Memory::Host(Lease::new(bytes, Contents::Any)?)
        };
        Ok(Self { memory, dtype, layout })
    }

    pub fn view(&self) -> View<'_> {
        // SAFETY: either memory is aligned for any type, initialised, and as long as the dense layout.
        let at = |start| unsafe { View::from_raw(start, self.dtype, &self.layout) };
        match &self.memory {
            Memory::Host(lease) => at(lease.start()),
            Memory::AnySide(mirrored) => at(mirrored.storage.host()).residing(&mirrored.residence),
        }
    }
}
