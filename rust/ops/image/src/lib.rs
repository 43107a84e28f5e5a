//! The ops on images, a folder for each family. They follow TensorFlow's: the channels are last
//! unless an op says otherwise.

mod boxes;
mod colour;
mod resize;

use nd4rs_op::Op;

pub static TABLES: &[&[Op]] = &[boxes::OPS, colour::OPS, resize::OPS];
