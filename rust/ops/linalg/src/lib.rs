//! The ops of linear algebra.

mod blas;
mod factors;
mod lapack;
mod matrices;
mod products;
mod solvers;

use nd4rs_op::Op;

pub static TABLES: &[&[Op]] = &[blas::OPS, factors::OPS, lapack::OPS, products::OPS, solvers::OPS];
