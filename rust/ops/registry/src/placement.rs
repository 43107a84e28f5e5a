//! The operands of a call while a GPU is in use. Each moves only when a kernel asks for it, to the
//! side that asks.

use nd4rs_core::memory::{Intent, Residence};
use nd4rs_core::{Error, ErrorKind, Output, Result, View};
use nd4rs_op::{Call, Op};

use crate::operand::Operand;

/// A residence for each operand that has elements, inputs first.
pub struct Residences<'a>(Vec<Option<Residence<'a>>>);

impl<'a> Residences<'a> {
    pub fn of(inputs: &[Operand<'a>], outputs: &[Operand<'a>]) -> Result<Self> {
        let inputs = inputs.iter().map(|input| input.residence(Intent::Read));
        let outputs = outputs.iter().map(|output| output.residence(Intent::Write));
        inputs.chain(outputs).collect::<Result<_>>().map(Self)
    }

    pub fn place<'b>(&'b self, views: &[View<'b>]) -> Vec<View<'b>> {
        let place = |(&view, residence): (&View<'b>, &'b Option<Residence>)| {
            residence.as_ref().map_or(view, |at| view.residing(at))
        };
        views.iter().zip(&self.0).map(place).collect()
    }

    pub fn split(&self, input_count: usize) -> Placement<'_> {
        let (inputs, outputs) = self.0.split_at(input_count);
        Placement { inputs, outputs }
    }
}

/// The residences that the views of a call refer to.
pub struct Placement<'a> {
    pub inputs: &'a [Option<Residence<'a>>],
    pub outputs: &'a [Option<Residence<'a>>],
}

impl Placement<'_> {
    /// Runs a call that has passed its checks. `replaces` says whether it replaces all of an output
    /// unread.
    pub fn run(
        &self,
        op: &Op,
        call: &Call,
        replaces: impl Fn(&Output) -> bool,
        run: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let Self { inputs, outputs } = *self;
        let unread = usize::from(!op.behaviour.reads_first_input(call));
        // These hold old values that matter, so once one is written the call cannot be made again.
        let mut changed: Vec<&Residence> =
            inputs.iter().take(op.changed_inputs).flatten().collect();
        changed.iter().for_each(|input| input.intend(Intent::Write));
        // A kernel that works in place may write an output through the input that it coincides
        // with.
        let aliased = call
            .inputs
            .iter()
            .zip(inputs)
            .filter(|input| call.outputs.iter().any(|output| output.overlaps(input.0)));
        aliased.filter_map(|input| input.1.as_ref()).for_each(|input| input.intend(Intent::Write));
        for (output, residence) in
            call.outputs.iter().zip(outputs).filter_map(|(view, at)| Some((view, at.as_ref()?)))
        {
            let is_alone = call
                .inputs
                .iter()
                .skip(unread)
                .chain(Output::views(call.outputs))
                .filter(|other| other.overlaps(output))
                .count()
                == 1;
            if is_alone && replaces(output) {
                residence.intend(Intent::Overwrite)
            } else {
                changed.push(residence)
            }
        }
        let outcome = crate::execute::caught(run).map_err(|error| match error.kind() {
            ErrorKind::DeviceFull if changed.iter().any(|at| at.is_written()) => {
                Error::new(ErrorKind::OutOfMemory, error)
            }
            _ => error,
        });
        outcome.and(inputs.iter().chain(outputs).flatten().try_for_each(Residence::settle))
    }
}
