//! What every launch does: find the GPU, bring the operands there, and size the grid.

use std::cell::RefCell;

use nd4rs_core::device::{Attached, DeviceAddress};
use nd4rs_core::memory::{Intent, Launch, Storage, scratch};
use nd4rs_core::{DType, Element, Layout, Order, Output, Result, Tensor, View, with_element};

use crate::driver::{Gpu, Kernel, gpu};

pub const MOST_THREADS: usize = 256;
pub const WARP: usize = 32;

/// Kernels loop over what is left, so this only has to keep each multiprocessor busy and the last
/// wave short.
const BLOCKS_PER_MULTIPROCESSOR: usize = 64;

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Operand {
    pub first: DeviceAddress,
    dtype: i64,
    immediate: u64,
}

impl Operand {
    pub fn at(first: DeviceAddress, view: View) -> Self {
        Self { first, dtype: view.dtype().code(), immediate: 0 }
    }
}

/// The suffix of the kernels that work in a type.
pub fn suffix(computed: DType) -> &'static str {
    match computed {
        DType::F32 => "f32",
        DType::F64 => "f64",
        DType::I32 => "i32",
        DType::I64 => "i64",
        DType::U64 => "u64",
        other => unreachable!("no kernel works in {other}"),
    }
}

/// For kernels that have no use for a 32-bit integer.
pub fn widened(computed: DType) -> DType {
    if computed == DType::I32 { DType::I64 } else { computed }
}

/// The integer type whose loads and stores keep every bit of this one.
pub fn as_bits(dtype: DType) -> DType {
    match dtype {
        DType::F16 | DType::BF16 => DType::I16,
        other => other,
    }
}

/// The threads of a block that has this much to share out.
pub fn threads_for(work: usize) -> usize {
    work.clamp(WARP, MOST_THREADS).next_power_of_two()
}

/// The elements of a dense view, on the host.
pub fn fetch<T: Element>(view: View) -> Result<Vec<T>> {
    assert!(view.is_dense(Order::RowMajor));
    let first = view.fetched()?.first();
    with_element!(view.dtype(), S => {
        // SAFETY: that many elements of the view's type lie side by side from `first`.
        let elements = unsafe { std::slice::from_raw_parts(first.cast::<S>(), view.len()) };
        scratch::collect(elements.iter().map(|value| value.convert()))
    })
}

/// One GPU, and this thread's stream on it, for as long as one kernel is being queued.
pub struct Launcher {
    attached: &'static Attached,
    pub gpu: &'static Gpu,
    /// The device copies of inputs in plain host memory. They are freed once the launches are
    /// queued.
    borrowed: RefCell<Vec<Storage>>,
    _launch: Launch,
}

/// In a launcher, leaves the work to the CPU unless there is a value.
macro_rules! or_decline {
    ($option:expr) => {
        match $option {
            Some(value) => value,
            None => return Ok(None),
        }
    };
}

pub(crate) use or_decline;

impl Launcher {
    pub fn new(attached: &'static Attached) -> Result<Self> {
        let (gpu, borrowed) = (gpu(attached.id)?, RefCell::default());
        Ok(Self { attached, gpu, borrowed, _launch: Launch::begin() })
    }

    /// For a kernel whose threads read what others write if its output overlaps an input, as the
    /// CPU's kernels allow. `queue` then gets a temporary output.
    pub(crate) fn write_apart(
        &self,
        inputs: &[View],
        output: Output,
        queue: impl FnOnce(Output) -> Result<Option<()>>,
    ) -> Result<Option<()>> {
        if !inputs.iter().any(|input| input.overlaps(&output)) {
            return queue(output);
        }
        let apart = Tensor::mirrored(output.dtype(), output.shape(), output.order())?;
        or_decline!(queue(apart.output())?);
        self.copy(apart.view(), output)
    }

    /// An input of a kernel that works in `computed`. One value that the host has travels in the
    /// arguments.
    pub(crate) fn input(&self, view: View, computed: DType) -> Result<Operand> {
        if view.len() != 1 || !view.is_fresh_on_host() {
            return self.address(view).map(|first| Operand::at(first, view));
        }
        let immediate = match computed {
            DType::F32 => fetch::<f32>(view)?[0].to_bits().into(),
            DType::F64 => fetch::<f64>(view)?[0].to_bits(),
            DType::I32 => fetch::<i32>(view)?[0].cast_unsigned().into(),
            DType::I64 => fetch::<i64>(view)?[0].cast_unsigned(),
            _ => fetch::<u64>(view)?[0],
        };
        Ok(Operand { first: 0, dtype: computed.code(), immediate })
    }

    /// Where an input's first element is on the GPU. An empty one is nowhere.
    pub(crate) fn address(&self, view: View) -> Result<DeviceAddress> {
        if view.is_empty() {
            return Ok(0);
        }
        if view.is_placed() {
            return view.bring_to(self.attached);
        }
        let (reach, width) = (view.reach(), view.dtype().width());
        let (before, bytes) = (reach.start.unsigned_abs() * width, reach.len() * width);
        // SAFETY: these are the view's bytes, and the storage touches them only in the next line.
        let storage =
            unsafe { Storage::borrow(view.first().cast_mut().wrapping_sub(before), bytes) };
        let start = storage.acquire_device(self.attached, 0..bytes, Intent::Read)?;
        self.borrowed.borrow_mut().push(storage);
        Ok(start + before as DeviceAddress)
    }

    pub(crate) fn upload(&self, table: &[i64]) -> Result<DeviceAddress> {
        self.address(View::of_slice(table, &Layout::dense(&[table.len()], Order::RowMajor)?))
    }

    /// Outputs come after the inputs, so that a GPU that has no room for those has changed nothing.
    pub(crate) fn output(&self, output: Output) -> Result<Operand> {
        output.bring_to(self.attached).map(|first| Operand::at(first, output.view()))
    }

    /// A temporary array of zeros.
    pub(crate) fn zeros(&self, dtype: DType, len: usize) -> Result<Tensor> {
        let tensor = Tensor::mirrored(dtype, &[len], Order::RowMajor)?;
        let first = self.output(tensor.output())?.first;
        // SAFETY: the range is the whole tensor, which is on the GPU.
        unsafe { self.attached.device.zero(first, len * dtype.width()) }?;
        Ok(tensor)
    }

    pub(crate) fn most_blocks(&self) -> usize {
        self.gpu.multiprocessors * BLOCKS_PER_MULTIPROCESSOR
    }

    /// Queues a kernel whose threads share out `count` indices.
    ///
    /// # Safety
    /// As for [`Gpu::launch`].
    pub(crate) unsafe fn over_indices<A>(
        &self,
        kernel: Kernel,
        count: usize,
        arguments: &A,
    ) -> Result<Option<()>> {
        let threads = threads_for(count);
        // SAFETY: the caller's guarantee.
        unsafe { self.over_blocks(kernel, count.div_ceil(threads), threads, arguments) }
    }

    /// Queues a kernel whose blocks share out `count` tasks.
    ///
    /// # Safety
    /// As for [`Gpu::launch`].
    pub(crate) unsafe fn over_blocks<A>(
        &self,
        kernel: Kernel,
        count: usize,
        threads: usize,
        arguments: &A,
    ) -> Result<Option<()>> {
        // SAFETY: the caller's guarantee.
        unsafe { self.gpu.launch(kernel, count.clamp(1, self.most_blocks()), threads, arguments) }
            .map(Some)
    }
}
