//! The ops of neural networks, a folder for each family.

mod activation;
mod channels;
mod convolution;
mod dense;
mod normalisation;
mod updater;

use nd4rs_op::Op;

pub static TABLES: &[&[Op]] =
    &[activation::OPS, convolution::OPS, dense::OPS, normalisation::OPS, updater::OPS];
