//! The library that Java loads. It converts arguments, turns errors and panics into exceptions, and
//! forwards `log`. Every native method is static, and the hot ones take only numbers.

mod ballast;
mod boundary;
#[cfg(test)]
mod declarations;
mod devices;
mod files;
mod frame;
mod gpus;
mod graphs;
mod handle;
mod held;
mod jvm;
mod lifetime;
mod logging;
mod memory;
mod profile;
mod programs;
mod random;
mod reclaiming;
mod runs;
mod runtime;
mod shapes;
mod sparse;
#[cfg(windows)]
mod stack;
mod supplied;
mod text;

#[global_allocator]
static ALLOCATOR: nd4rs_core::memory::CountingAllocator = nd4rs_core::memory::CountingAllocator;
