//! The CUDA driver, as the [`Device`]s of this process.

mod allocator;
pub(crate) mod api;
mod heap;
mod modules;
mod staging;
pub mod statistics;
mod streams;

use std::ffi::{CStr, c_void};
use std::mem::MaybeUninit;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use cudarc::driver::sys::{self, CUdevice_attribute as Attribute};
use nd4rs_core::device::{self, Device, DeviceAddress, MOST_DEVICES, Streams};
use nd4rs_core::{ErrorKind, Result, ensure, invalid};

use self::allocator::Allocator;
pub(crate) use self::api::call;
pub(crate) use self::modules::Kernel;
use self::modules::Modules;
pub(crate) use self::streams::Stream;
use crate::libraries;

/// CUDA 12.0, whose PTX the kernels are in.
const OLDEST_DRIVER: i32 = 12_000;
/// Volta, which the PTX is for.
const OLDEST_GENERATION: i32 = 7;

/// One of the driver's opaque pointers.
pub(crate) struct Handle<T>(pub *mut T);

// SAFETY: the driver's objects belong to no thread. Those that are not thread-safe are kept under a
// lock.
unsafe impl<T> Send for Handle<T> {}
// SAFETY: as for `Send`.
unsafe impl<T> Sync for Handle<T> {}

/// The value that a call writes through its pointer.
///
/// # Safety
/// `write` initialises the value if it succeeds.
pub(crate) unsafe fn made<T>(write: impl FnOnce(*mut T) -> Result<()>) -> Result<T> {
    let mut value = MaybeUninit::uninit();
    write(value.as_mut_ptr())?;
    // SAFETY: the caller's guarantee.
    Ok(unsafe { value.assume_init() })
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// As `OnceLock::get_or_init`, for a maker that can fail. `turn` keeps a second one from being made
/// and lost.
pub(crate) fn made_once<'a, T>(
    cell: &'a OnceLock<T>,
    turn: &Mutex<()>,
    make: impl FnOnce() -> Result<T>,
) -> Result<&'a T> {
    if let Some(value) = cell.get() {
        return Ok(value);
    }
    let _turn = lock(turn);
    cell.get().map_or_else(|| make().map(|value| cell.get_or_init(|| value)), Ok)
}

pub struct Gpu {
    id: usize,
    ordinal: sys::CUdevice,
    pub name: String,
    /// The major and minor compute capability.
    pub generation: (i32, i32),
    pub(crate) multiprocessors: usize,
    /// The primary context, which programs on CUDA's runtime API share. It is made on first use, as
    /// it takes memory.
    context: OnceLock<Handle<sys::CUctx_st>>,
    turn: Mutex<()>,
    allocator: Allocator,
    modules: Modules,
}

static GPUS: OnceLock<Vec<Arc<Gpu>>> = OnceLock::new();

/// Empty unless [`attach`] has succeeded.
pub fn gpus() -> &'static [Arc<Gpu>] {
    GPUS.get().filter(|_| device::has_gpu()).map_or(&[], Vec::as_slice)
}

pub fn gpu(id: usize) -> Result<&'static Gpu> {
    gpus().get(id).map(Arc::as_ref).ok_or_else(|| invalid!("there is no GPU {id}"))
}

/// The GPUs that [`attach`] would take, or what is missing. It changes no device of this process.
pub fn usable_gpus() -> Result<Vec<Arc<Gpu>>> {
    let (version, found) = find()?;
    let oldest = found.iter().map(|gpu| gpu.generation).min().expect("a GPU was found");
    libraries::load(version, oldest)?;
    Ok(found)
}

/// Makes the usable GPUs the devices of this process, or says what is missing.
pub fn attach() -> Result<()> {
    let found = usable_gpus()?;
    let gpus = GPUS.get_or_init(|| found);
    gpus[0].enter()?;
    device::attach(gpus.iter().map(|gpu| Arc::clone(gpu) as Arc<dyn Device>).collect())
}

/// Returns the driver's version too.
fn find() -> Result<(i32, Vec<Arc<Gpu>>)> {
    api::load()?;
    // SAFETY: each call writes the one value that it is lent.
    unsafe {
        let version = made(|version| call!(cuDriverGetVersion(version)))?;
        let (major, minor) = (version / 1000, version % 1000 / 10);
        ensure!(
            version >= OLDEST_DRIVER,
            "the NVIDIA driver is for CUDA {major}.{minor}, and 12.0 or newer is needed"
        );
        call!(cuInit(0))?;
        let mut gpus = Vec::new();
        for index in 0..made(|count| call!(cuDeviceGetCount(count)))? {
            let gpu =
                Gpu::describe(gpus.len(), made(|ordinal| call!(cuDeviceGet(ordinal, index)))?)?;
            if gpu.generation.0 >= OLDEST_GENERATION && gpus.len() < MOST_DEVICES {
                gpus.push(Arc::new(gpu));
            } else {
                log::warn!("GPU {index}, {}, is left out", gpu.name);
            }
        }
        ensure!(
            !gpus.is_empty(),
            "there is no GPU of compute capability {OLDEST_GENERATION}.0 or newer"
        );
        Ok((version, gpus))
    }
}

impl Gpu {
    fn describe(id: usize, ordinal: sys::CUdevice) -> Result<Self> {
        // SAFETY: the call writes the one value.
        let attribute =
            |which| unsafe { made(|value| call!(cuDeviceGetAttribute(value, which, ordinal))) };
        let mut name = [0_u8; 256];
        // SAFETY: the length leaves the last zero in place.
        unsafe {
            call!(cuDeviceGetName(name.as_mut_ptr().cast(), name.len() as i32 - 1, ordinal))
        }?;
        Ok(Self {
            id,
            ordinal,
            name: CStr::from_bytes_until_nul(&name)
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned(),
            generation: (
                attribute(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?,
                attribute(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?,
            ),
            multiprocessors: attribute(Attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?
                as usize,
            context: OnceLock::new(),
            turn: Mutex::new(()),
            allocator: Allocator::default(),
            modules: Modules::default(),
        })
    }

    /// Makes this the calling thread's GPU. Other code may have chosen another since our last call.
    pub(crate) fn enter(&self) -> Result<()> {
        let retain = || {
            // SAFETY: the call writes the context, which is never released.
            unsafe { made(|context| call!(cuDevicePrimaryCtxRetain(context, self.ordinal))) }
                .map(Handle)
        };
        let context = made_once(&self.context, &self.turn, retain)?;
        // SAFETY: a live context.
        unsafe { call!(cuCtxSetCurrent(context.0)) }
    }

    /// Enters this GPU, and returns the calling thread's stream on it.
    pub(crate) fn own_stream(&self) -> Result<&'static Stream> {
        self.enter()?;
        streams::own(self.id)
    }

    /// The calling thread's `CUstream`.
    pub fn raw_stream(&self) -> Result<*mut c_void> {
        Ok(self.own_stream()?.raw().cast())
    }

    /// Waits for all that the calling thread has queued.
    pub fn synchronize(&self) -> Result<()> {
        self.own_stream()?.synchronize()
    }

    /// The free and the total bytes. What a trim would give back counts as free, and the gaps
    /// between arrays do not.
    pub fn memory(&self) -> Result<(usize, usize)> {
        let (free, total) = self.driver_memory()?;
        Ok((free + self.allocator.bytes_trimmable(), total))
    }

    fn driver_memory(&self) -> Result<(usize, usize)> {
        self.enter()?;
        let (mut free, mut total) = (0, 0);
        // SAFETY: the call writes the two values.
        unsafe { call!(cuMemGetInfo_v2(&raw mut free, &raw mut total)) }?;
        Ok((free, total))
    }

    /// The bytes that arrays hold here.
    pub fn bytes_in_use(&self) -> usize {
        self.allocator.bytes_in_use()
    }

    /// Gives the cached memory back to the driver.
    pub fn trim(&self) -> Result<()> {
        self.allocator.trim(self)
    }

    /// Runs `attempt`, and again after a trim if the GPU was full.
    pub(crate) fn making_room<T>(&self, mut attempt: impl FnMut() -> Result<T>) -> Result<T> {
        match attempt() {
            Err(error) if error.kind() == ErrorKind::DeviceFull => {
                self.trim().and_then(|()| attempt())
            }
            outcome => outcome,
        }
    }

    /// Queues a kernel.
    ///
    /// # Safety
    /// `A` has the fields of the kernel's argument, and every address in it is valid for what the
    /// kernel does.
    pub(crate) unsafe fn launch<A>(
        &self,
        kernel: Kernel,
        blocks: usize,
        threads: usize,
        arguments: &A,
    ) -> Result<()> {
        // The keys of cuLaunchKernel's `extra`, from cuda.h.
        const END: usize = 0;
        const BUFFER_POINTER: usize = 1;
        const BUFFER_SIZE: usize = 2;
        let stream = self.own_stream()?.raw();
        let function = self.making_room(|| self.modules.function(self, kernel))?;
        let size = size_of::<A>();
        let addresses = (
            std::ptr::from_ref(arguments).expose_provenance(),
            (&raw const size).expose_provenance(),
        );
        let mut extra = [BUFFER_POINTER, addresses.0, BUFFER_SIZE, addresses.1, END];
        let (blocks, threads, none) = (blocks as u32, threads as u32, std::ptr::null_mut());
        log::trace!("launching {} in {blocks} blocks", kernel.name.join("_"));
        statistics::count_launch();
        // SAFETY: the caller's guarantee. The driver copies the arguments before it returns.
        unsafe {
            call!(cuLaunchKernel(
                function,
                blocks,
                1,
                1,
                threads,
                1,
                1,
                0,
                stream,
                none,
                extra.as_mut_ptr().cast()
            ))
        }
    }
}

impl Device for Gpu {
    fn allocate(&self, bytes: usize) -> Result<DeviceAddress> {
        self.allocator.allocate(self, bytes)
    }

    unsafe fn free(&self, address: DeviceAddress, bytes: usize, users: Streams) {
        // SAFETY: this method's contract.
        unsafe { self.allocator.free(address, bytes, users) };
    }

    unsafe fn upload(&self, from: &[u8], to: DeviceAddress) -> Result<()> {
        statistics::count_upload(from.len());
        let stream = self.own_stream()?;
        // SAFETY: this method's contract.
        stream.with_staging(|staging| unsafe { staging.upload(stream, from, to) })
    }

    unsafe fn download(&self, from: DeviceAddress, to: &mut [u8]) -> Result<()> {
        statistics::count_download(to.len());
        let stream = self.own_stream()?;
        // SAFETY: this method's contract.
        stream.with_staging(|staging| unsafe { staging.download(stream, from, to) })
    }

    unsafe fn zero(&self, address: DeviceAddress, bytes: usize) -> Result<()> {
        // SAFETY: by the method's contract, the range lies in a live allocation.
        unsafe { call!(cuMemsetD8Async(address, 0, bytes, self.own_stream()?.raw())) }
    }

    fn stream(&self) -> Streams {
        1 << streams::own_number(self.id)
    }

    fn wait_for(&self, others: Streams) -> Result<()> {
        if others == 0 { Ok(()) } else { streams::wait_for(self, others) }
    }
}
