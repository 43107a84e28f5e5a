//! cuBLAS and cuSOLVER. They are loaded here because cudarc looks only for the version that it was
//! built for.

pub mod blas;
pub mod solver;

use std::ffi::{c_int, c_void};
use std::sync::OnceLock;

use libloading::Library;
use nd4rs_core::{Error, ErrorKind, Result, invalid};

use crate::driver::{Gpu, Handle, lock, made};

/// In both libraries.
const SUCCESS: c_int = 0;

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
                unsafe fn $function(&self, $($parameter: $kind),*) -> Result<()> {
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

/// The major versions of a toolkit's libraries, and the oldest driver that it runs on.
struct Toolkit {
    cublas: u32,
    cusolver: u32,
    oldest_driver: i32,
}

const TOOLKITS: [Toolkit; 2] = [
    Toolkit { cublas: 13, cusolver: 12, oldest_driver: 13_000 },
    Toolkit { cublas: 12, cusolver: 11, oldest_driver: 12_000 },
];

/// Tries the system's search path, then the toolkit's usual folders.
fn open(name: &str, version: u32) -> Result<Library> {
    let file = if cfg!(windows) {
        format!("{name}64_{version}.dll")
    } else {
        format!("lib{name}.so.{version}")
    };
    let roots = ["CUDA_HOME", "CUDA_PATH"]
        .into_iter()
        .filter_map(std::env::var_os)
        .chain(["/usr/local/cuda".into()]);
    let folders = roots.flat_map(|root| {
        ["lib64", "lib", "bin", "bin/x64"].map(|folder| std::path::Path::new(&root).join(folder))
    });
    let mut paths =
        [file.clone().into()].into_iter().chain(folders.map(|folder| folder.join(&file)));
    // SAFETY: loading runs only the library's own initialisers.
    paths.find_map(|path| unsafe { Library::new(&path) }.ok()).ok_or_else(|| invalid!("{file}"))
}

/// Loads both from the newest toolkit that the driver can run.
pub(crate) fn load(driver: i32) -> Result<()> {
    let mut missing = Vec::new();
    for Toolkit { cublas, cusolver, .. } in
        TOOLKITS.into_iter().filter(|toolkit| toolkit.oldest_driver <= driver)
    {
        match open("cublas", cublas).and_then(|blas| Ok((blas, open("cusolver", cusolver)?))) {
            Ok((blas, solver)) => {
                let bound = blas::Cublas::bind(blas).and_then(|blas| {
                    Ok(Libraries { blas, solver: solver::Cusolver::bind(solver)? })
                });
                let bound = bound
                    .map_err(|cause| invalid!("cuBLAS or cuSOLVER lacks a function: {cause}"))?;
                LIBRARIES.get_or_init(|| bound);
                return Ok(());
            }
            Err(file) => missing.push(file.to_string()),
        }
    }
    Err(invalid!(
        "cannot load {}: install cuBLAS and cuSOLVER, and put their folder on the library path or \
         set CUDA_HOME",
        missing.join(" or ")
    ))
}

/// A stream's handles, each made on first use. A handle serves one thread at a time.
#[derive(Default)]
pub(crate) struct Handles {
    blas: Option<Handle<c_void>>,
    solver: Option<Handle<c_void>>,
}

/// How one of the two handles is kept and made.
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
