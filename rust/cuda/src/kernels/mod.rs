//! A launcher for each file of `kernels/`. Each `#[repr(C)]` struct has the fields of its namesake
//! there.

pub mod batch_norm;
pub mod codec;
mod formulas;
pub mod indices;
pub mod lanes;
pub(crate) mod launcher;
pub mod layer_norm;
pub mod lrn;
pub mod map;
pub mod map_runs;
pub mod picks;
pub mod random;
pub mod recurrence;
pub mod reduce;
mod runs;
mod sliding;
mod softmax;
pub(crate) mod space;
pub mod sparse;
mod totals;
mod transpose;
pub mod windows;
