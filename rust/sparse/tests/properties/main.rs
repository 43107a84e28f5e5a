//! Every operation against the same one on a dense array, on seeded random input.

mod arithmetic;
mod files;
mod model;
mod storage;
mod views;
