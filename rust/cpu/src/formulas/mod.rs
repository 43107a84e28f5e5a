//! Every elementwise function, by subject.

pub mod activation;
pub mod arithmetic;
pub mod comparison;
pub mod distance;
pub mod division;
pub mod gate;
pub mod logic;
pub mod loss;
pub mod math;
pub mod selection;
pub mod special;
pub mod updater;
