//! Makes sure that a native method has as much stack on Windows as elsewhere.
//!
//! The JVM throws `StackOverflowError` unless 80 KB are free for native code, which is enough for any
//! kernel. On Windows it asks for only about 30.

use windows_sys::Win32::System::Threading::GetCurrentThreadStackLimits;

/// Those 80 KB, and the guard pages of the JVM and of the system.
const LEAST_BYTES: usize = (80 + 32) << 10;

#[inline]
pub fn has_room() -> bool {
    let (mut lowest, mut highest) = (0, 0);
    // SAFETY: both can be written.
    unsafe { GetCurrentThreadStackLimits(&mut lowest, &mut highest) };
    (&raw const lowest).addr().wrapping_sub(lowest) >= LEAST_BYTES
}

/// The body's frame, which may be large, is thus made only after the check.
#[inline(never)]
pub fn in_new_frame<T>(body: impl FnOnce() -> T) -> T {
    body()
}
