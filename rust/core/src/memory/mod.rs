//! Host memory, its pool and its limit, and the record of which side holds fresh data.

mod address_space;
mod arenas;
mod block;
mod claims;
mod counting;
mod free_list;
mod limit;
mod mirror;
mod pool;
mod reservation;
mod residence;
pub mod scratch;
mod shelves;
mod storage;
mod system;
mod ticks;
mod working_set;

pub use claims::Launch;
pub use counting::CountingAllocator;
pub use limit::{bytes_in_use, ensure_room_for, limit, peak_bytes, set_limit, set_room_maker};
pub use pool::{Contents, Lease, age_pool, bytes_pooled, pressure, trim_pool};
pub use residence::Residence;
pub use storage::{Pin, Storage};
pub use ticks::{Intent, Side};
pub use working_set::AGING_PERIOD;
