//! The embedded PTX. The driver compiles a module when one of its kernels is first needed, and
//! caches that on disk.

use std::collections::HashMap;
use std::ffi::CString;
use std::sync::{Mutex, PoisonError, RwLock};

use cudarc::driver::sys;
use nd4rs_core::{Error, ErrorKind, Result};

use super::{Gpu, Handle, call, lock, made};

macro_rules! sources {
    ($($module:literal),+) => {
        &[$((
            $module,
            concat!(include_str!(concat!("../../../../kernels/ptx/", $module, ".ptx")), "\0"),
        )),+]
    };
}

static SOURCES: &[(&str, &str)] = sources!(
    "batch_norm",
    "codec",
    "formulas_f32",
    "formulas_f64",
    "formulas_integer",
    "indices",
    "lanes",
    "layer_norm",
    "lrn",
    "packed_arithmetic",
    "packed_functions",
    "picks",
    "random",
    "recurrence",
    "runs_binary",
    "runs_layers",
    "runs_unary",
    "sliding",
    "softmax",
    "sparse",
    "totals",
    "transpose",
    "windows"
);

/// A kernel's file in `kernels/`, and the two parts of its name.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Kernel {
    pub module: &'static str,
    pub name: [&'static str; 2],
}

#[derive(Default)]
pub struct Modules {
    loaded: Mutex<HashMap<&'static str, Handle<sys::CUmod_st>>>,
    functions: RwLock<HashMap<Kernel, Handle<sys::CUfunc_st>>>,
}

impl Modules {
    /// The GPU must have been entered.
    pub fn function(&self, gpu: &Gpu, kernel: Kernel) -> Result<sys::CUfunction> {
        if let Some(known) =
            self.functions.read().unwrap_or_else(PoisonError::into_inner).get(&kernel)
        {
            return Ok(known.0);
        }
        let name = CString::new(kernel.name.join("_")).expect("a name holds no zero");
        // SAFETY: the module is never unloaded, and the call writes the function.
        let function = unsafe {
            made(|function| {
                call!(cuModuleGetFunction(
                    function,
                    self.module(gpu, kernel.module)?,
                    name.as_ptr()
                ))
            })
        }?;
        self.functions
            .write()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(kernel, Handle(function));
        Ok(function)
    }

    fn module(&self, gpu: &Gpu, name: &'static str) -> Result<sys::CUmodule> {
        let mut loaded = lock(&self.loaded);
        if !loaded.contains_key(name) {
            log::debug!("loading the kernels of {name}");
            let (_, ptx) =
                SOURCES.iter().find(|source| source.0 == name).expect("the module is embedded");
            loaded.insert(name, compile(gpu, ptx)?);
        }
        Ok(loaded[name].0)
    }
}

/// The driver's compiler runs on a thread of its own, since a Java thread may have little stack
/// left.
fn compile(gpu: &Gpu, ptx: &'static str) -> Result<Handle<sys::CUmod_st>> {
    const STACK_BYTES: usize = 16 << 20;
    let load = || {
        gpu.enter()?;
        // SAFETY: the text ends in a zero, and the call writes the module.
        unsafe { made(|module| call!(cuModuleLoadData(module, ptx.as_ptr().cast()))) }.map(Handle)
    };
    std::thread::scope(|scope| {
        let compiler =
            std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, load);
        let compiler = compiler.map_err(|cause| Error::new(ErrorKind::OutOfMemory, cause))?;
        compiler.join().unwrap_or_else(|payload| Err(Error::from_panic(payload.as_ref())))
    })
}
