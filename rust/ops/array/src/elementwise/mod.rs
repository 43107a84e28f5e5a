//! Ops that are one formula at every index.

pub mod binary;
mod clip;
pub mod condition;
pub mod custom;
pub mod transform;
