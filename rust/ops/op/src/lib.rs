//! An op is a table row: how Java names it, and a [`Behaviour`] that checks a call and runs it.

pub mod arguments;
pub mod array;
mod behaviour;
mod call;
mod elementwise;
pub mod plan;
mod reshaped;
mod row;
mod unbroadcast;

pub use behaviour::{Behaviour, Traits};
pub use call::{Arguments, AxisMarks, Call, mark_axes, resolve_axis};
pub use elementwise::Elementwise;
pub use plan::{Plan, Spec, Specs};
pub use reshaped::Reshaped;
pub use row::{Count, Family, Identity, Op, Signature, Text};
pub use unbroadcast::sum_to_shape;
