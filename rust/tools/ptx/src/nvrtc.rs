//! NVIDIA's run-time compiler, which needs neither a GPU nor a host compiler.

use std::ffi::{CStr, CString, c_char, c_int, c_void};

use libloading::Library;

use crate::{Result, Source};

/// Without fused multiply-adds, a formula rounds as it does on the CPU.
const OPTIONS: [&CStr; 4] = [
    c"--gpu-architecture=compute_70",
    c"--std=c++17",
    c"--device-as-default-execution-space",
    c"--fmad=false",
];

type Program = *mut c_void;
type Texts = *const *const c_char;

pub struct Compiler(Library);

impl Compiler {
    pub fn open(path: &str) -> Result<Self> {
        // SAFETY: loading runs only the library's own initialisers.
        Ok(Self(unsafe { Library::new(path) }?))
    }

    /// # Safety
    /// The program is live, and `getter` names one of the pairs of functions that return its texts.
    unsafe fn text(&self, program: Program, getter: &str) -> Result<String> {
        // SAFETY: the signatures are those of nvrtc.h, and the buffer has the size that was asked
        // for.
        unsafe {
            let mut size = 0;
            self.0.get::<unsafe extern "C" fn(Program, *mut usize) -> c_int>(&format!(
                "{getter}Size"
            ))?(program, &raw mut size);
            let mut text = vec![0_u8; size + 1];
            self.0.get::<unsafe extern "C" fn(Program, *mut u8) -> c_int>(getter)?(
                program,
                text.as_mut_ptr(),
            );
            Ok(CStr::from_bytes_until_nul(&text)?.to_str()?.to_owned())
        }
    }

    /// Returns the PTX. A warning is an error.
    pub fn compile(&self, (name, source): &Source, headers: &[Source]) -> Result<String> {
        let strings =
            |texts: Vec<String>| texts.into_iter().map(CString::new).collect::<Result<Vec<_>, _>>();
        let pointers =
            |strings: &[CString]| strings.iter().map(|string| string.as_ptr()).collect::<Vec<_>>();
        let own = strings(vec![source.clone(), format!("{name}.cu")])?;
        let texts = strings(headers.iter().map(|header| header.1.clone()).collect())?;
        let names = strings(headers.iter().map(|header| format!("{}.cuh", header.0)).collect())?;
        let texts = pointers(&texts);
        let names = pointers(&names);
        let options = OPTIONS.map(CStr::as_ptr);
        type Create = unsafe extern "C" fn(
            *mut Program,
            *const c_char,
            *const c_char,
            c_int,
            Texts,
            Texts,
        ) -> c_int;
        // SAFETY: the signatures are those of nvrtc.h, and every string outlives the calls. The
        // process ends soon, so the program is not destroyed.
        unsafe {
            let mut program = std::ptr::null_mut();
            let create = self.0.get::<Create>("nvrtcCreateProgram")?;
            if create(
                &raw mut program,
                own[0].as_ptr(),
                own[1].as_ptr(),
                texts.len() as c_int,
                texts.as_ptr(),
                names.as_ptr(),
            ) != 0
            {
                return Err("NVRTC made no program".into());
            }
            let compile = self.0.get::<unsafe extern "C" fn(Program, c_int, Texts) -> c_int>(
                "nvrtcCompileProgram",
            )?;
            let status = compile(program, options.len() as c_int, options.as_ptr());
            let log = self.text(program, "nvrtcGetProgramLog")?;
            if status != 0 || !log.trim().is_empty() {
                eprintln!("{log}");
                return Err(format!("{name}.cu does not compile cleanly").into());
            }
            self.text(program, "nvrtcGetPTX")
        }
    }
}
