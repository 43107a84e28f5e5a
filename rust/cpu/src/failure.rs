//! Carries an error out of tasks, which return nothing.

use std::sync::OnceLock;

use nd4rs_core::{Error, Result};

#[derive(Default)]
pub(crate) struct Failure(OnceLock<Error>);

impl Failure {
    /// Runs `step`, unless an earlier one has failed.
    #[inline(always)]
    pub fn attempt(&self, step: impl FnOnce() -> Result<()>) {
        if self.0.get().is_none()
            && let Err(error) = step()
        {
            self.0.get_or_init(|| error);
        }
    }

    pub fn into_result(self) -> Result<()> {
        self.0.into_inner().map_or(Ok(()), Err)
    }
}
