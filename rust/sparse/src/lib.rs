//! COO and CSR arrays of HALF, FLOAT and DOUBLE, their BLAS and their files.
//!
//! [`Entries`] is the stored form, on which kernels run. [`SparseArray`] shares one among views and
//! threads. Every entry point checks its operands before it writes, and answers a fault with an
//! error.

mod array;
mod buffer;
mod build;
mod combine;
mod edits;
mod entries;
mod export;
pub mod files;
pub mod level1;
pub mod product;
mod selection;
mod stored;
mod triplets;

pub use array::SparseArray;
pub use build::RowPointers;
pub use entries::{Entries, Format};
pub use selection::Pick;
