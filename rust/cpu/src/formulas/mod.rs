//! Every elementwise function, by subject.

pub mod activation;
pub mod arithmetic;
pub mod comparison;
pub mod math;
pub mod updater;
