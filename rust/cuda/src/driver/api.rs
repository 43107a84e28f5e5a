//! Loads the driver, calls it, and says what its errors mean.
//!
//! cudarc gives only the signatures. Its own loader prefers `libcuda.so`, which is the toolkit's
//! stub wherever that is on the library path.

use std::ffi::{CStr, c_char};
use std::sync::{LazyLock, OnceLock};

use cudarc::driver::sys::CUresult;
use libloading::Library;
use nd4rs_core::{Error, ErrorKind, Result, invalid};

/// A `CUresult`. A newer driver has codes that cudarc's enum lacks.
pub type Status = u32;

// From cuda.h.
const SUCCESS: Status = 0;
const OUT_OF_MEMORY: Status = 2;
const STUB_LIBRARY: Status = 34;
pub const NOT_FOUND: Status = 500;
pub const NOT_READY: Status = 600;

/// Those after which cuda.h says that the process must be relaunched, or that the context cannot be
/// used: a fault in a kernel, a failed assertion, the watchdog, and their kin.
fn is_lasting(status: Status) -> bool {
    matches!(status, 226 | 700 | 702 | 710 | 714..=719 | 721 | 810 | 911)
}

static DRIVER: LazyLock<Result<Library, String>> = LazyLock::new(|| {
    // SAFETY: loading the driver runs only its own initialisers.
    let open = |name: &str| unsafe { Library::new(name) };
    let opened = if cfg!(windows) {
        open("nvcuda.dll")
    } else {
        open("libcuda.so.1").or_else(|cause| open("libcuda.so").map_err(|_| cause))
    };
    // The system's own words are in the source.
    opened.map_err(|error| std::error::Error::source(&error).unwrap_or(&error).to_string())
});

pub fn load() -> Result<()> {
    DRIVER.as_ref().map(drop).map_err(|cause| {
        invalid!("the NVIDIA driver (libcuda.so.1, or nvcuda.dll) is not installed: {cause}")
    })
}

/// The type of one of cudarc's wrappers.
pub trait Declared {
    /// That of the driver's function behind it.
    type Foreign: Copy;
}

macro_rules! declare_arities {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<$first, $($rest),*> Declared for unsafe fn($first, $($rest),*) -> CUresult {
            type Foreign = unsafe extern "C" fn($first, $($rest),*) -> Status;
        }

        declare_arities!($($rest)*);
    };
}

declare_arities!(A B C D E F G H I J K);

impl Declared for unsafe fn() -> CUresult {
    type Foreign = unsafe extern "C" fn() -> Status;
}

/// Any of the driver's functions, if it has that one.
pub type Symbol = Option<unsafe extern "C" fn()>;

fn look_up(name: &str) -> Symbol {
    // SAFETY: the library is never unloaded, and nobody calls a symbol under this type.
    unsafe { DRIVER.as_ref().ok()?.get(name) }.ok().map(|symbol| *symbol)
}

/// # Safety
/// `F` is the type of cudarc's wrapper of this name, and `known` serves no other name.
pub unsafe fn bind<F: Declared>(_: F, name: &str, known: &OnceLock<Symbol>) -> Option<F::Foreign> {
    // SAFETY: both are pointers to functions, and the caller vouches for the signature.
    known.get_or_init(|| look_up(name)).map(|symbol| unsafe { std::mem::transmute_copy(&symbol) })
}

macro_rules! inferred {
    ($argument:expr) => {
        _
    };
}

/// Calls the driver, and gives its [`Status`].
macro_rules! status_of {
    ($function:ident($($argument:expr),*)) => {{
        use $crate::driver::api;
        static KNOWN: std::sync::OnceLock<api::Symbol> = std::sync::OnceLock::new();
        let declared: unsafe fn($(api::inferred!($argument)),*) -> _ =
            cudarc::driver::sys::$function;
        match api::bind(declared, stringify!($function), &KNOWN) {
            Some(function) => function($($argument),*),
            None => api::NOT_FOUND,
        }
    }};
}

/// Calls the driver and checks the result.
macro_rules! call {
    ($function:ident($($argument:expr),*)) => {
        $crate::driver::api::check(
            stringify!($function),
            $crate::driver::api::status_of!($function($($argument),*)),
        )
    };
}

pub(crate) use {call, inferred, status_of};

#[inline]
pub fn check(call: &str, status: Status) -> Result<()> {
    if status == SUCCESS { Ok(()) } else { Err(failure(call, status)) }
}

#[cold]
fn failure(call: &str, status: Status) -> Error {
    let kind = if status == OUT_OF_MEMORY { ErrorKind::DeviceFull } else { ErrorKind::Internal };
    let advice = match status {
        STUB_LIBRARY => ": the toolkit's stub was loaded, and not the NVIDIA driver",
        _ if is_lasting(status) => {
            ": the GPU met a fault, perhaps in an earlier op. Its arrays are lost, and it will run \
             nothing more in this process, so restart the JVM"
        }
        _ => "",
    };
    let name = name_of(status).unwrap_or_else(|| format!("error {status}"));
    Error::new(kind, format_args!("{call} failed with {name}{advice}"))
}

fn name_of(status: Status) -> Option<String> {
    type GetErrorName = unsafe extern "C" fn(Status, *mut *const c_char) -> Status;
    let mut name = std::ptr::null();
    // SAFETY: that is its signature in cuda.h, and on success it has pointed `name` at a static
    // string.
    unsafe {
        let get_name = DRIVER.as_ref().ok()?.get::<GetErrorName>("cuGetErrorName").ok()?;
        (get_name(status, &raw mut name) == SUCCESS)
            .then(|| CStr::from_ptr(name).to_string_lossy().into_owned())
    }
}
