//! The library that Java loads. It converts arguments, turns errors and panics into exceptions, and forwards `log`.
//!
//! Every native method is static, and the hot ones take only numbers. A handle is the address of a Rust object. Java
//! keeps the handle's owner reachable for the length of a call, and releases each handle once, after its owner has
//! been collected. That is the invariant behind every use of a handle here.

mod boundary;
#[cfg(test)]
mod declarations;
mod devices;
mod files;
mod frame;
mod gpus;
mod logging;
mod memory;
mod profile;
mod random;
mod runtime;
mod shapes;
mod sparse;
