//! Seeded tests of the encodings against plain models of their formats.

mod array;
mod lossy;
mod messages;
mod model;

use nd4rs_core::DType;
use nd4rs_host::Host;

const REALS: [DType; 4] = [DType::F16, DType::BF16, DType::F32, DType::F64];

fn host() -> Host {
    Host::with_threads(3)
}
