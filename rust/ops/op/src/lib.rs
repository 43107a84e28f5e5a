//! An op is a table row: how Java names it, and a [`Behaviour`] that checks a call and runs it.

pub mod arguments;
pub mod array;
mod call;
mod elementwise;
pub mod plan;
mod reshaped;
mod row;
mod unbroadcast;
pub mod window;

pub use call::{Arguments, AxisMarks, Call, elements_of, mark_axes, resolve_axis};
pub use elementwise::{Elementwise, leading_params};
pub use reshaped::Reshaped;
pub use row::{Behaviour, Family, Identity, Op, Signature, Spec, Specs, Traits};
pub use unbroadcast::sum_to_shape;
