//! cuBLAS, cuSOLVER and cuDNN. They are loaded here because cudarc looks only for the version that it was
//! built for.

pub mod blas;
pub mod dnn;
mod loading;
mod orthonormal;
pub mod solver;

use std::ffi::{c_int, c_void};
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use nd4rs_core::{Error, ErrorKind, Result, invalid};

use self::loading::{Toolkit, open, reason, toolkits_for};
use crate::driver::{Gpu, Handle, lock, made};

/// In all three libraries.
const SUCCESS: c_int = 0;

static ALLOWS_TF32: AtomicBool = AtomicBool::new(false);

/// TF32 lets tensor cores multiply FLOAT, with the factors rounded to 11 bits. It must be set
/// before the first product.
pub fn allow_tf32(is_allowed: bool) {
    ALLOWS_TF32.store(is_allowed, Relaxed);
}

fn allows_tf32() -> bool {
    ALLOWS_TF32.load(Relaxed)
}

/// A library's status codes.
pub(crate) struct Statuses {
    pub out_of_memory: c_int,
}

impl Statuses {
    pub fn check(&self, call: &str, status: c_int) -> Result<()> {
        let kind =
            if status == self.out_of_memory { ErrorKind::DeviceFull } else { ErrorKind::Internal };
        if status == SUCCESS {
            Ok(())
        } else {
            Err(Error::new(kind, format_args!("{call} failed with status {status}")))
        }
    }
}

/// Declares a library's functions, as a struct with a method for each that checks its status.
macro_rules! library {
    ($name:ident, $statuses:expr; $(fn $function:ident($($parameter:ident: $kind:ty),*);)+) => {
        #[allow(non_snake_case)]
        pub(crate) struct $name {
            $($function: unsafe extern "C" fn($($kind),*) -> std::ffi::c_int,)+
            _library: libloading::Library,
        }

        #[allow(non_snake_case, clippy::too_many_arguments)]
        impl $name {
            pub(crate) fn bind(library: libloading::Library) -> Result<Self, libloading::Error> {
                // SAFETY: the signatures are those of NVIDIA's headers, against which the simulator
                // is compiled.
                unsafe {
                    Ok(Self {
                        $($function: *library.get(stringify!($function))?,)+
                        _library: library,
                    })
                }
            }

            $(
                /// # Safety
                /// As in NVIDIA's manual.
                pub(crate) unsafe fn $function(&self, $($parameter: $kind),*) -> Result<()> {
                    // SAFETY: the caller's guarantee.
                    let status = unsafe { (self.$function)($($parameter),*) };
                    $statuses.check(stringify!($function), status)
                }
            )+
        }
    };
}

use library;

struct Libraries {
    blas: blas::Cublas,
    solver: solver::Cusolver,
}

static LIBRARIES: OnceLock<Libraries> = OnceLock::new();

fn libraries() -> &'static Libraries {
    LIBRARIES.get().expect("the libraries were loaded with the GPUs")
}

/// Loads cuBLAS and cuSOLVER from the newest toolkit that the driver and the oldest card can run.
pub(crate) fn load(driver: i32, generation: (i32, i32)) -> Result<()> {
    let mut missing = Vec::new();
    for Toolkit { cublas, cusolver, .. } in toolkits_for(driver, generation) {
        match open("cublas", cublas).and_then(|blas| Ok((blas, open("cusolver", cusolver)?))) {
            Ok((blas, solver)) => {
                let bound = blas::Cublas::bind(blas).and_then(|blas| {
                    Ok(Libraries { blas, solver: solver::Cusolver::bind(solver)? })
                });
                let bound = bound.map_err(|cause| {
                    invalid!("cuBLAS or cuSOLVER lacks a function: {}", reason(&cause))
                })?;
                LIBRARIES.get_or_init(|| bound);
                return Ok(());
            }
            Err(file) => missing.push(file.to_string()),
        }
    }
    Err(invalid!(
        "cannot load {}: install what is missing, and put its folder on the library path or set \
         CUDA_HOME",
        missing.join(" or ")
    ))
}

/// A stream's handles, each made on first use. A handle serves one thread at a time.
#[derive(Default)]
pub(crate) struct Handles {
    blas: Option<Handle<c_void>>,
    solver: Option<Handle<c_void>>,
    dnn: Option<Handle<c_void>>,
}

/// How one of the handles is kept and made.
struct HandleKind {
    slot: fn(&mut Handles) -> &mut Option<Handle<c_void>>,
    /// Writes a handle that queues its work on the stream.
    create: unsafe fn(*mut *mut c_void, *mut c_void) -> Result<()>,
}

impl HandleKind {
    /// Lends the handle of the calling thread's stream.
    fn with<T>(&self, gpu: &Gpu, action: impl FnOnce(*mut c_void) -> Result<T>) -> Result<T> {
        let stream = gpu.own_stream()?;
        let mut handles = lock(&stream.libraries);
        match (self.slot)(&mut handles) {
            Some(handle) => action(handle.0),
            none => {
                // SAFETY: the GPU has been entered, and the stream is live.
                let handle = gpu.making_room(|| unsafe {
                    made(|handle| (self.create)(handle, stream.raw().cast()))
                })?;
                action(none.insert(Handle(handle)).0)
            }
        }
    }
}
