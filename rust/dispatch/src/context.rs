//! Where one call runs.

use std::cell::Cell;

use nd4rs_core::device::Attached;
use nd4rs_core::{DType, Order, Output, Result, Tensor, View};
use nd4rs_cuda::Launcher;
use nd4rs_host::Host;

/// The device, the threads and the scratch memory of one call. On a GPU, kernels queue on the
/// calling thread's stream.
///
/// Kernels run on the GPU until one of them has to run on the CPU. The rest then follow it there,
/// so that an op's arrays cross over at most once.
pub struct Context {
    host: Host,
    gpu: Cell<Option<&'static Attached>>,
    has_fallen_back: Cell<bool>,
    /// Set where later kernels may return to the GPU, and so must be able to read all temporaries.
    will_return: Cell<bool>,
}

impl Context {
    #[inline]
    pub fn new(host: Host, gpu: Option<&'static Attached>) -> Self {
        let (has_fallen_back, will_return) = (Cell::new(false), Cell::new(false));
        Self { host, gpu: Cell::new(gpu), has_fallen_back, will_return }
    }

    /// Whether the call was for a GPU, and some of it ran on the CPU.
    #[inline]
    pub fn has_fallen_back(&self) -> bool {
        self.has_fallen_back.get()
    }

    /// Whether the next kernel will be offered to a GPU.
    #[inline]
    pub fn is_on_gpu(&self) -> bool {
        self.gpu.get().is_some()
    }

    /// Runs one step of a longer call, after which kernels return to the GPU. Also tells whether the
    /// step fell back, which the call as a whole then does not count.
    pub fn as_step<T>(&self, step: impl FnOnce() -> T) -> (T, bool) {
        let (gpu, had_fallen_back) = (self.gpu.get(), self.has_fallen_back.take());
        let would_return = self.will_return.replace(self.will_return.get() || gpu.is_some());
        let result = step();
        self.gpu.set(gpu);
        self.will_return.set(would_return);
        (result, self.has_fallen_back.replace(had_fallen_back))
    }

    /// Runs work on the CPU by choice, which is no fallback. Its results go to the GPU if a kernel
    /// there reads them.
    #[inline]
    pub fn beside_gpu<T>(&self, work: impl FnOnce() -> T) -> T {
        if !self.is_on_gpu() {
            return work();
        }
        let on_cpu = || {
            self.gpu.set(None);
            work()
        };
        self.as_step(on_cpu).0
    }

    /// A temporary array with arbitrary contents, for the device that the next kernel will run on.
    pub fn scratch(&self, dtype: DType, shape: &[usize], order: Order) -> Result<Tensor> {
        if self.is_on_gpu() || self.will_return.get() {
            return Tensor::mirrored(dtype, shape, order);
        }
        self.host.scratch(dtype, shape, order)
    }

    /// Brings operands to the host, for an algorithm that only the host has. The outputs keep their
    /// contents, so the algorithm may still refuse.
    #[inline]
    pub fn on_host(&self, inputs: &[View], outputs: &[Output]) -> Result<&Host> {
        outputs.iter().for_each(Output::keep_contents);
        self.on_cpu(inputs, outputs)
    }

    /// Brings operands to the host, for a kernel that is sure to write its outputs.
    #[inline]
    pub(crate) fn on_cpu(&self, inputs: &[View], outputs: &[Output]) -> Result<&Host> {
        if nd4rs_core::device::has_gpu() {
            self.bring_to_host(inputs, outputs)?;
        }
        Ok(&self.host)
    }

    #[cold]
    fn bring_to_host(&self, inputs: &[View], outputs: &[Output]) -> Result<()> {
        let operands = inputs.iter().chain(Output::views(outputs));
        for operand in operands.filter(|it| it.is_placed() && !it.is_empty()) {
            if self.gpu.take().is_some() {
                self.has_fallen_back.set(true);
            }
            operand.bring_to_host()?;
        }
        Ok(())
    }

    /// The GPU, if a kernel there could write these outputs.
    #[inline]
    pub(crate) fn gpu_for(&self, outputs: &[Output]) -> Option<&'static Attached> {
        self.gpu.get().filter(|_| outputs.iter().all(|it| it.is_placed() && !it.is_empty()))
    }

    /// What `queue` gives, unless it declines or the outputs cannot be on the GPU.
    #[inline]
    pub(crate) fn offload<T>(
        &self,
        outputs: &[Output],
        queue: impl FnOnce(&Launcher) -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        #[cold]
        fn launch<T>(
            gpu: &'static Attached,
            queue: impl FnOnce(&Launcher) -> Result<Option<T>>,
        ) -> Result<Option<T>> {
            queue(&Launcher::new(gpu)?)
        }
        self.gpu_for(outputs).map_or(Ok(None), |gpu| launch(gpu, queue))
    }

    /// Runs a kernel on the GPU if it can, and else on the CPU.
    #[inline]
    pub(crate) fn run<T>(
        &self,
        inputs: &[View],
        outputs: &[Output],
        on_gpu: impl FnOnce(&Launcher) -> Result<Option<T>>,
        on_cpu: impl FnOnce(&Host) -> Result<T>,
    ) -> Result<T> {
        match self.offload(outputs, on_gpu)? {
            Some(result) => Ok(result),
            None => on_cpu(self.on_cpu(inputs, outputs)?),
        }
    }
}

/// The host alone, with the default threads.
impl Default for Context {
    #[inline]
    fn default() -> Self {
        Self::new(Host::default(), None)
    }
}
