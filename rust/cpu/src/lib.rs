//! CPU kernels on strided views, all of which are on the host.
//!
//! Entry points are not generic, so callers compile none of them again. They trust the shapes that
//! the op tables have checked, and panic rather than touch memory if that trust is misplaced. An
//! input may overlap an output only where a kernel says so.

pub mod attention;
pub mod batch_norm;
mod bundles;
pub mod composite;
pub mod conv;
pub mod ctc;
pub mod dense;
pub mod embedding;
mod failure;
pub mod fingerprint;
mod fold;
pub mod gemm;
pub mod hash;
pub mod inspect;
mod items;
pub mod lanes;
pub mod layer_norm;
mod loops;
pub mod lrn;
pub mod map;
pub mod picks;
mod pieces;
pub mod pooling;
pub mod random;
pub mod recurrence;
pub mod reduce;
pub mod resample;
mod rescue;
pub mod scan;
pub mod search;
pub mod sequence;
pub mod sort;
