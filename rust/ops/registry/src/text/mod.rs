//! Calls that have strings among their inputs. The op runs on numbers that stand in for them, and
//! its results turn back into strings.

mod operand;
mod stand_ins;
mod vocabulary;

use std::cell::OnceCell;
use std::collections::BTreeMap;

use nd4rs_core::memory::{Intent, scratch};
use nd4rs_core::{DType, Result};
use nd4rs_dispatch::Context;
use nd4rs_formats::{Bytes, utf8};
use nd4rs_op::{Arguments, Op, Spec, Specs, Text};

use self::operand::damaged;
pub use self::operand::{Extent, TextOperand};
use self::stand_ins::{StandIns, mixture};
use self::vocabulary::Vocabulary;
use crate::Operand;
use crate::census::Meter;
use crate::temporary::Temporary;

/// The type of the numbers that stand for strings.
const NUMBERED: DType = DType::U64;

/// Strings change in length, so the buffer of an output is replaced whole.
pub struct NewBuffer {
    /// One of the outputs that lie in it.
    pub output: usize,
    pub laid_out: Bytes,
}

pub struct TextCall<'a> {
    op: &'a Op,
    inputs: &'a [TextOperand<'a>],
    stand_ins: StandIns,
    vocabulary: Vocabulary,
}

/// An output of strings, and the numbers that the op wrote for it.
struct Written<'a> {
    index: usize,
    output: &'a TextOperand<'a>,
    numbers: &'a Temporary,
}

impl<'a> TextCall<'a> {
    pub fn new(op: &'a Op, inputs: &'a [TextOperand<'a>]) -> Result<Self> {
        let mut vocabulary = Vocabulary::new();
        let stand_ins = stand_ins::for_inputs(op, inputs, &mut vocabulary)?;
        Ok(Self { op, inputs, stand_ins, vocabulary })
    }

    /// Whether this output is one of strings.
    pub fn is_text(&self, spec: &Spec) -> bool {
        spec.dtype == NUMBERED && self.op.text != Text::Messages
    }

    pub fn output_specs(&self, cx: &Context, arguments: &Arguments) -> Result<Specs> {
        let inputs = operands(self.inputs, &self.stand_ins, Intent::Read);
        crate::output_specs(cx, self.op, &inputs, arguments)
    }

    /// As [`crate::execute_supplied`]. It writes the outputs of numbers, and returns the buffers
    /// for those of strings.
    pub fn execute<'o>(
        &self,
        cx: &Context,
        arguments: &Arguments,
        meter: &Meter,
        supply: impl FnOnce(&[Spec]) -> Result<Vec<TextOperand<'o>>>,
    ) -> Result<Vec<NewBuffer>> {
        let inputs = operands(self.inputs, &self.stand_ins, Intent::Read);
        let supplied = OnceCell::new();
        let numeric_outputs = crate::execute_supplied(cx, self.op, &inputs, arguments, |specs| {
            let outputs = meter.pause(|| supply(specs))?;
            let stand_ins = self.stand_ins_for(&outputs, specs)?;
            let (outputs, stand_ins) = supplied.get_or_init(|| (outputs, stand_ins));
            Ok(operands(outputs, stand_ins, Intent::Overwrite))
        })?;
        meter.finish(cx, &inputs, &numeric_outputs, arguments)?;
        let (outputs, stand_ins) = supplied.get().expect("the op has run");
        self.new_buffers(outputs, stand_ins)
    }

    fn stand_ins_for(&self, outputs: &[TextOperand], specs: &[Spec]) -> Result<StandIns> {
        if outputs.iter().zip(specs).any(|(output, spec)| output.is_text() != self.is_text(spec)) {
            return Err(mixture(self.op));
        }
        let zeros = |output: &TextOperand| Temporary::zeros(NUMBERED, output.layout().shape());
        outputs.iter().map(|output| output.is_text().then(|| zeros(output)).transpose()).collect()
    }

    fn new_buffers(&self, outputs: &[TextOperand], stand_ins: &StandIns) -> Result<Vec<NewBuffer>> {
        let mut by_buffer: BTreeMap<_, Vec<Written>> = BTreeMap::new();
        for (index, (output, stand_in)) in outputs.iter().zip(stand_ins).enumerate() {
            if let Some(numbers) = stand_in
                && !output.layout().is_empty()
            {
                let written = Written { index, output, numbers };
                by_buffer.entry(output.buffer_id()).or_default().push(written);
            }
        }
        by_buffer.values().map(|sharers| self.new_buffer(sharers)).collect()
    }

    /// Keeps the old strings at the places that none of the buffer's outputs has.
    fn new_buffer(&self, sharers: &[Written]) -> Result<NewBuffer> {
        let first = &sharers[0];
        first.output.with_buffer(|old| {
            let mut strings =
                scratch::try_collect(old.strings().map(|string| string.ok_or_else(damaged)))?;
            for Written { output, numbers, .. } in sharers {
                for (place, number) in output.places()?.into_iter().zip(numbers.numbers()?) {
                    strings[place] = self.vocabulary.string_of(number)?;
                }
            }
            Ok(NewBuffer { output: first.index, laid_out: utf8::lay_out(&strings)? })
        })
    }
}

fn operands<'a>(
    given: &[TextOperand<'a>],
    stand_ins: &'a StandIns,
    intent: Intent,
) -> Vec<Operand<'a>> {
    let choose = |(given, stand_in): (&TextOperand<'a>, &'a Option<Temporary>)| {
        stand_in.as_ref().map_or(given.operand, |stand_in| stand_in.operand(intent))
    };
    given.iter().zip(stand_ins).map(choose).collect()
}
