//! Factorisations and solvers, on faer.
//!
//! Every entry point takes views of any type and strides, and works on copies. So an output may
//! overlap an input, and a call that fails has written nothing. The last two axes of a view are a
//! matrix, and any others count a batch, which all operands share. The op tables have checked the
//! shapes.
//!
//! faer runs on one thread at a time. Batches, the large updates of LU, Cholesky, QR and triangular
//! solves, the reduction of a symmetric matrix and the SVD are cut up here by size alone and shared out on
//! the one pool. LU, Cholesky and triangular solves work in FLOAT or DOUBLE, and the rest in DOUBLE.

mod blocks;
pub mod cholesky;
pub mod compact;
pub mod eigen;
mod elimination;
pub mod least_squares;
pub mod lu;
pub mod qr;
mod reflections;
mod scaling;
pub mod square_root;
mod stack;
pub mod svd;
pub mod triangular;
mod tridiagonal;
