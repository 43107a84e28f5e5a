//! The only place that chooses between devices.
//!
//! Each kernel is a method of [`Context`]. It offers the work to the call's GPU, if there is one.
//! If that declines, it brings the operands to the host and runs the CPU's kernel. Ops that are
//! composed of these methods therefore run on either, with no code of their own.

mod attention;
mod batch_norm;
mod batched_gemm;
mod codec;
mod context;
mod conv;
mod conv_by_examples;
mod copy;
mod dense;
pub mod exact;
mod gemm;
#[cfg(test)]
mod graph_twin_tests;
mod host_only;
mod lanes;
mod layer_norm;
mod linalg;
mod lrn;
mod map;
pub mod norms;
mod picks;
#[cfg(test)]
mod quick_twin_tests;
mod random;
mod recurrence;
#[cfg(test)]
mod recurrence_twin_tests;
mod reduce;
mod sparse;
#[cfg(test)]
mod twin_tests;

pub use context::Context;
pub use copy::{elements_of, fetch};
pub use host_only::{ctc, tsne};
pub use nd4rs_cpu::conv::allow_winograd;
pub use nd4rs_host::Host;
pub use random::MOST_POISSON_RATE;
