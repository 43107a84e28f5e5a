//! A launcher for each file of `kernels/`. Each `#[repr(C)]` struct has the fields of its namesake
//! there.

pub mod codec;
mod formulas;
pub mod indices;
pub mod lanes;
pub(crate) mod launcher;
pub mod lrn;
pub mod map;
pub mod picks;
pub mod random;
pub mod reduce;
pub(crate) mod space;
pub mod sparse;
pub mod windows;
