//! CPU kernels on strided views.
//!
//! Entry points are not generic, so callers compile none of them again. They trust the shapes that the op tables have
//! checked, and panic rather than touch memory if that trust is misplaced. An input may overlap an output only where a
//! kernel says so.
//!
//! An entry point that has a twin in `nd4rs_cuda` offers its work there first, if its output can be on a GPU.

pub mod convolution;
pub mod copy;
pub mod ctc;
pub mod elementwise;
pub mod embedding;
pub mod exact;
mod fold;
pub mod formulas;
pub mod inspect;
mod items;
pub mod lanes;
pub mod matmul;
pub mod norms;
mod number;
pub mod parallel;
pub mod picks;
mod pieces;
pub mod pooling;
pub mod random;
pub mod reduce;
pub mod resample;
mod rescue;
pub mod scan;
pub mod search;
pub mod sequence;
pub mod simd;
pub mod sort;
mod staging;
#[cfg(test)]
mod testing;
mod transfer;
#[cfg(target_arch = "x86_64")]
mod transpose;
#[cfg(test)]
mod twin_tests;
