//! What an op does with a call.

use nd4rs_core::Result;

use crate::{Call, Plan};

/// How a kernel treats its outputs.
#[derive(Clone, Copy, Default)]
pub struct Traits {
    /// An output may be the very elements of an input. Otherwise such an input is copied first.
    pub works_in_place: bool,
    /// The old values of the outputs matter.
    pub reads_outputs: bool,
}

impl Traits {
    pub const IN_PLACE: Self = Self { works_in_place: true, reads_outputs: false };
}

pub trait Behaviour: Sync {
    /// Checks everything about the call but its outputs, and returns what those must be and the
    /// work that fills them. It writes no operand, so a refused call changes nothing.
    fn plan<'a>(&'a self, call: Call<'a>) -> Result<Plan<'a>>;

    /// Runs the call at once if [`Self::plan`] would plainly accept it and ask for the outputs that
    /// it has. A plan costs as much as a small kernel, so this pays for ops that meet tiny arrays.
    fn run_if_plain(&self, _call: &Call) -> Option<Result<()>> {
        None
    }

    /// An input that an output would clobber is copied before the call is planned. This is asked
    /// first, with the arrays as they were given, so that an op can refuse instead.
    fn check_overlaps(&self, _call: &Call) -> Result<()> {
        Ok(())
    }

    /// False if the first input gives only a shape, as the target of an assignment does. A GPU then
    /// needs no copy of it.
    fn reads_first_input(&self, _call: &Call) -> bool {
        true
    }

    /// The call may not have been checked yet.
    fn traits(&self, _call: &Call) -> Traits {
        Traits::default()
    }
}
