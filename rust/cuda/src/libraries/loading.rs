//! Finds NVIDIA's libraries.

use std::error::Error as _;
use std::path::{Path, PathBuf};

use libloading::Library;
use nd4rs_core::{Result, invalid};

/// The major versions of a toolkit's libraries, and the oldest driver and card that they run on.
pub struct Toolkit {
    pub cublas: u32,
    pub cusolver: u32,
    oldest_driver: i32,
    oldest_generation: (i32, i32),
}

/// Those that the driver and the card can run, newest first.
pub fn toolkits_for(driver: i32, generation: (i32, i32)) -> impl Iterator<Item = Toolkit> {
    [
        Toolkit { cublas: 13, cusolver: 12, oldest_driver: 13_000, oldest_generation: (7, 5) },
        Toolkit { cublas: 12, cusolver: 11, oldest_driver: 12_000, oldest_generation: (5, 0) },
    ]
    .into_iter()
    .filter(move |it| it.oldest_driver <= driver && it.oldest_generation <= generation)
}

/// The loader's own words, which name a dependency that is missing.
pub fn reason(error: &libloading::Error) -> String {
    error.source().map_or_else(|| error.to_string(), ToString::to_string)
}

/// Tries the system's search path, then the toolkit's usual folders.
pub fn open(name: &str, version: u32) -> Result<Library> {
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
        ["lib64", "lib", "bin", "bin/x64"].map(|folder| PathBuf::from(&root).join(folder))
    });
    let found = folders.map(|folder| folder.join(&file)).filter(|path| path.is_file());
    // The last failure is that of a file that exists, if any does.
    let outcome =
        found.fold(load(Path::new(&file)), |outcome, path| outcome.or_else(|_| load(&path)));
    outcome.map_err(|error| invalid!("{file} ({})", reason(&error)))
}

fn load(path: &Path) -> Result<Library, libloading::Error> {
    #[cfg(windows)]
    if path.is_absolute() {
        use libloading::os::windows::{LOAD_WITH_ALTERED_SEARCH_PATH, Library};
        // The flag lets a DLL find its neighbours, and needs a path with backslashes alone.
        let path: PathBuf = path.components().collect();
        // SAFETY: loading runs only the library's own initialisers.
        return unsafe { Library::load_with_flags(&path, LOAD_WITH_ALTERED_SEARCH_PATH) }
            .map(Into::into);
    }
    // SAFETY: loading runs only the library's own initialisers.
    unsafe { Library::new(path) }
}
