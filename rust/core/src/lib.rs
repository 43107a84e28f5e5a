//! What every other crate shares: element types, layouts, views, the strided iterator, the shape
//! cache and memory. Nothing here knows Java or does arithmetic.

// Lets the exported `with_element!` name this crate the same way inside it and outside.
extern crate self as nd4rs_core;

pub mod constant_space;
pub mod device;
mod dtype;
mod element;
mod error;
mod generator;
mod layout;
pub mod memory;
pub mod shape_cache;
mod subview;
mod tensor;
mod view;
pub mod walk;

pub use dtype::DType;
pub use element::{Bool, Element};
pub use error::{Error, ErrorKind, Result};
pub use generator::{Algorithm, Generator};
pub use half::{bf16, f16};
pub use layout::{Dims, Layout, Order, Strides, broadcast_shapes, broadcasts_to};
pub use subview::Subview;
pub use tensor::{Constant, Tensor};
pub use view::{Access, Output, Read, Strided, View, Write};
