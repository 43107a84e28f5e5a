//! How much free memory the pool may keep.
//!
//! It starts with a small allowance, so that an array which is closed for good goes straight back to
//! the system. Whatever it gives back and then has to fetch again is added to the allowance. So a
//! loop stops faulting after a step or two.

use std::time::Duration;

/// How often the pool is to be aged.
pub const AGING_PERIOD: Duration = Duration::from_millis(500);

/// For this many periods a page may lie unused, and a peak is remembered. It is longer than a
/// training step of a large model.
pub(super) const MEMORY_PERIODS: u8 = 40;

/// After this many periods with no request, the process is idle.
const IDLE_PERIODS: u8 = 6;

const LEAST_ALLOWANCE: usize = 160 << 20;

/// What fragments may add to the peak, besides half of it.
const SLACK: usize = 64 << 20;

pub(super) struct WorkingSet {
    allowance: usize,
    /// Bytes that were given back for want of allowance, and have not been fetched again.
    given_back: usize,
    /// The most bytes in use, in the last span of [`MEMORY_PERIODS`] and in this one.
    peaks: [usize; 2],
    periods_in_span: u8,
    quiet_periods: u8,
}

impl WorkingSet {
    pub const fn new() -> Self {
        Self {
            allowance: LEAST_ALLOWANCE,
            given_back: 0,
            peaks: [0; 2],
            periods_in_span: 0,
            quiet_periods: 0,
        }
    }

    /// `in_use` includes the request.
    pub fn note_request(&mut self, in_use: usize) {
        self.peaks[1] = self.peaks[1].max(in_use);
        self.quiet_periods = 0;
    }

    pub fn note_given_back(&mut self, bytes: usize) {
        self.given_back = self.given_back.saturating_add(bytes);
    }

    pub fn note_fetched(&mut self, bytes: usize) {
        let regretted = bytes.min(self.given_back);
        self.given_back -= regretted;
        self.allowance = self.allowance.saturating_add(regretted);
    }

    pub fn age(&mut self, in_use: usize) {
        self.quiet_periods = self.quiet_periods.saturating_add(1);
        self.periods_in_span = (self.periods_in_span + 1) % MEMORY_PERIODS;
        if self.periods_in_span == 0 {
            self.peaks = [self.peaks[1], in_use];
            self.allowance = self.allowance.min(self.most_resident()).max(LEAST_ALLOWANCE);
            self.given_back = self.given_back.min(self.most_resident());
        }
    }

    pub fn is_idle(&self) -> bool {
        self.quiet_periods >= IDLE_PERIODS
    }

    pub fn allowance(&self) -> usize {
        self.allowance
    }

    /// The most that the bytes in use and the pool may come to. It holds back a pool whose pieces
    /// never fit, as when each array is larger than the last.
    pub fn most_resident(&self) -> usize {
        let peak = self.peaks[0].max(self.peaks[1]);
        peak.saturating_add(peak / 2 + SLACK)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const GB: usize = 1 << 30;

    #[test]
    fn the_allowance_grows_by_what_was_missed_and_is_forgotten_with_the_peak() {
        let mut set = WorkingSet::new();
        set.note_request(GB);
        set.note_fetched(GB);
        assert_eq!(set.allowance(), LEAST_ALLOWANCE);
        set.note_given_back(GB / 2);
        set.note_fetched(GB);
        assert_eq!(set.allowance(), LEAST_ALLOWANCE + GB / 2);
        (0..MEMORY_PERIODS).for_each(|_| set.age(0));
        assert_eq!((set.allowance(), set.is_idle()), (LEAST_ALLOWANCE + GB / 2, true));
        (0..MEMORY_PERIODS).for_each(|_| set.age(0));
        assert_eq!((set.allowance(), set.most_resident()), (LEAST_ALLOWANCE, SLACK));
    }
}
