//! NVIDIA GPUs. Nothing here links to CUDA: the driver, cuBLAS and cuSOLVER are loaded by
//! [`attach`].
//!
//! Each kernel takes a [`Launcher`], and returns `Ok(None)` if it declines. Nothing has then
//! changed, and the dispatcher goes on on the CPU. Outputs are placed, and not empty.

mod driver;
mod kernels;
mod libraries;

pub use driver::statistics::{Traffic, traffic};
pub use driver::{Gpu, attach, gpu, gpus, usable_gpus};
pub use kernels::launcher::Launcher;
pub use kernels::{
    batch_norm, codec, indices, lanes, layer_norm, lrn, map, map_runs, picks, random, recurrence,
    reduce, sparse, windows,
};
pub use libraries::{allow_tf32, blas, dnn, solver};
