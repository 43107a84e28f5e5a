//! NVIDIA GPUs. Nothing here links to CUDA: the driver, cuBLAS and cuSOLVER are loaded by [`attach`].
//!
//! A kernel entry point of another crate first offers its work to its twin here. Each twin returns whether it has
//! queued the work. If not, nothing has changed and the caller goes on on the CPU. A failure of the device unwinds, by
//! [`nd4rs_core::Error::raise`].

mod driver;
mod kernels;
mod libraries;

pub use driver::statistics::{Traffic, traffic};
pub use driver::{Gpu, attach, gpu, gpus, usable_gpus};
pub use kernels::{codec, indices, lanes, map, picks, random, reduce, sparse, windows};
pub use libraries::{blas, solver};
