//! Ops that are one formula at every index.

pub mod condition;
pub mod custom;
pub mod pairwise;
pub mod scalar;
pub mod transform;
