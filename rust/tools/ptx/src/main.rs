//! Makes `kernels/generated` from the Rust formulas, and `kernels/ptx` from the CUDA sources.
//!
//! Arguments: `write` or `check`, the repository, and NVRTC's library.

mod expression;
mod nvrtc;
mod twins;

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};

type Result<T, E = Box<dyn Error + Send + Sync>> = std::result::Result<T, E>;

/// A file's name without its extension, and its text.
type Source = (String, String);

fn sources(folder: &Path, extension: &str) -> Result<Vec<Source>> {
    let mut paths =
        fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<PathBuf>>>()?;
    paths.retain(|path| path.extension().is_some_and(|own| own == extension));
    paths.sort();
    let read = |path: &PathBuf| {
        Ok((path.file_stem().unwrap_or_default().display().to_string(), fs::read_to_string(path)?))
    };
    paths.iter().map(read).collect()
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [mode, root, library] = arguments.as_slice() else {
        return Err("give a mode, the repository and NVRTC".into());
    };
    let kernels = Path::new(root).join("kernels");
    let mut headers = sources(&kernels.join("include"), "cuh")?;
    let number =
        &headers.iter().find(|header| header.0 == "number").ok_or("number.cuh is missing")?.1;
    let modules = sources(&Path::new(root).join("rust/spec/src/formulas"), "rs")?;
    let name_of = |it: &nd4rs_spec::Formula| format!("{}_{}", it.subject().module(), it.name());
    let by_id: Vec<String> = nd4rs_spec::formulas::all().map(name_of).collect();
    let twins = twins::generate(&modules, &by_id, number)?;
    headers.push(("formulas".to_owned(), twins.header.clone()));
    let mut files = vec![
        ("generated/formulas.cuh".to_owned(), twins.header),
        ("generated/formulas.txt".to_owned(), twins.names),
    ];

    let (compiler, programs) = (nvrtc::Compiler::open(library)?, sources(&kernels, "cu")?);
    std::thread::scope(|scope| {
        let jobs: Vec<_> = programs
            .iter()
            .map(|program| scope.spawn(|| compiler.compile(program, &headers)))
            .collect();
        for ((name, _), job) in programs.iter().zip(jobs) {
            files.push((
                format!("ptx/{name}.ptx"),
                job.join().expect("the compiler does not panic")?,
            ));
        }
        Result::<()>::Ok(())
    })?;

    files.retain(|(name, text)| {
        !fs::read_to_string(kernels.join(name)).is_ok_and(|old| old == *text)
    });
    if mode == "write" {
        return Ok(files
            .iter()
            .try_for_each(|(name, text)| fs::write(kernels.join(name), text))?);
    }
    let stale: Vec<&str> = files.iter().map(|file| file.0.as_str()).collect();
    if stale.is_empty() {
        Ok(())
    } else {
        Err(format!("out of date: {stale:?}. Run ./dev generateKernels").into())
    }
}
