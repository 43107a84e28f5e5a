//! Host memory, its pool, and the record of which side holds fresh data.

mod block;
mod limit;
mod mirror;
mod pool;
mod residence;
mod storage;
mod ticks;

pub use limit::{ensure_room_for, limit, peak_bytes, set_limit};
pub use pool::{Contents, Lease, bytes_in_use, bytes_pooled, trim_pool};
pub use residence::Residence;
pub use storage::{Pin, Storage};
pub use ticks::{Intent, Side};
