use std::cell::Cell;
use std::marker::PhantomData;
use std::sync::Arc;

use crate::memory::{Contents, Intent, Lease, Residence, Storage};
use crate::{Access, DType, Layout, Order, Output, Result, Strided, View};

/// A temporary array that a kernel owns. Its elements start with arbitrary values.
pub struct Tensor {
    memory: Memory,
    dtype: DType,
    layout: Layout,
    /// It is written through shared references, so it is not `Sync`.
    cell: PhantomData<Cell<u8>>,
}

/// A [`Tensor`] that will not be written again, and that threads can therefore share.
pub struct Constant(Tensor);

// SAFETY: a constant hands out only views.
unsafe impl Sync for Constant {}

enum Memory {
    Host(Lease),
    /// For an op that is on a GPU.
    Mirrored(Box<Mirrored>),
}

struct Mirrored {
    /// Borrows from `storage`, and so is dropped first.
    residence: Residence<'static>,
    storage: Arc<Storage>,
}

impl Mirrored {
    #[cold]
    fn new(bytes: usize) -> Result<Box<Self>> {
        let storage = Arc::new(Storage::allocate_private(bytes)?);
        // SAFETY: the storage does not move, and outlives the residence, which is lent only for the
        // tensor's life.
        let residence =
            Residence::new(unsafe { &*Arc::as_ptr(&storage) }, 0..bytes, Intent::Write)?;
        Ok(Box::new(Self { residence, storage }))
    }
}

impl Tensor {
    /// In plain host memory. Ops and kernels ask their context, which knows the device.
    pub fn on_host(dtype: DType, shape: &[usize], order: Order) -> Result<Self> {
        let layout = Layout::dense(shape, order)?;
        let memory = Memory::Host(Lease::new(layout.len() * dtype.width(), Contents::Any)?);
        Ok(Self { memory, dtype, layout, cell: PhantomData })
    }

    /// For use on the host or on a GPU.
    pub fn mirrored(dtype: DType, shape: &[usize], order: Order) -> Result<Self> {
        let layout = Layout::dense(shape, order)?;
        if layout.is_empty() {
            return Self::on_host(dtype, shape, order);
        }
        let memory = Memory::Mirrored(Mirrored::new(layout.len() * dtype.width())?);
        Ok(Self { memory, dtype, layout, cell: PhantomData })
    }

    #[inline]
    pub fn view(&self) -> View<'_> {
        self.strided()
    }

    #[inline]
    pub fn output(&self) -> Output<'_> {
        self.strided()
    }

    /// As a view or as an output.
    pub fn strided<A: Access>(&self) -> Strided<'_, A> {
        // SAFETY: either memory is ours to write, aligned for any type, initialised, and as long as
        // the dense layout.
        let at = |start| unsafe { Strided::from_raw(start, self.dtype, &self.layout) };
        match &self.memory {
            Memory::Host(lease) => at(lease.start()),
            Memory::Mirrored(mirrored) => at(mirrored.storage.host()).residing(&mirrored.residence),
        }
    }

    /// Its elements without a copy, if they are many and in plain host memory.
    #[expect(clippy::result_large_err, reason = "the error is the tensor, given back")]
    pub fn into_storage(self) -> std::result::Result<Storage, Self> {
        let Memory::Host(lease) = self.memory else { return Err(self) };
        Storage::of_lease(lease, self.layout.len() * self.dtype.width())
            .map_err(|lease| Self { memory: Memory::Host(lease), ..self })
    }

    pub fn freeze(mut self) -> Constant {
        if let Memory::Mirrored(mirrored) = &mut self.memory {
            mirrored.residence.freeze();
        }
        Constant(self)
    }
}

impl Constant {
    pub fn view(&self) -> View<'_> {
        self.0.view()
    }
}
