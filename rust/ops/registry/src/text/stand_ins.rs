//! The numbers that an op gets in place of strings, as its row's [`Text`] says.

use nd4rs_core::memory::scratch;
use nd4rs_core::{DType, Error, ErrorKind, Result, unsupported};
use nd4rs_op::{Op, Text};

use super::vocabulary::Vocabulary;
use super::{NUMBERED, TextOperand};
use crate::temporary::Temporary;

/// For each input that the op gets, its stand-in, or none if the caller's own goes through.
pub type StandIns = Vec<Option<Temporary>>;

fn refusal(op: &Op, fault: &str) -> Error {
    Error::new(ErrorKind::IllegalArgument, format_args!("Op {} {fault}", op.name))
}

pub fn mixture(op: &Op) -> Error {
    refusal(op, "cannot mix strings with numbers")
}

pub fn for_inputs(
    op: &Op,
    inputs: &[TextOperand],
    vocabulary: &mut Vocabulary,
) -> Result<StandIns> {
    let starts_with_text = inputs.first().is_some_and(TextOperand::is_text);
    match op.text {
        Text::Messages if !starts_with_text => {
            inputs.iter().map(|input| input.is_text().then(|| message(input)).transpose()).collect()
        }
        Text::NotNumeric if starts_with_text => Ok(vec![Some(Temporary::zeros(DType::Bool, &[])?)]),
        Text::Pieces => split(op, inputs, vocabulary),
        _ => elements(op, inputs, vocabulary),
    }
}

fn elements(op: &Op, inputs: &[TextOperand], vocabulary: &mut Vocabulary) -> Result<StandIns> {
    let stand_in = |(place, input): (usize, &TextOperand)| {
        let holds_elements = match op.text {
            Text::Elements(places) => places.contains(&place),
            // The op could not tell such numbers from strings.
            Text::AnyInputs => input.is_text() || input.operand.shape.dtype()? == NUMBERED,
            _ => false,
        };
        match (input.is_text(), holds_elements) {
            (true, true) => numbered(input, vocabulary).map(Some),
            (true, false) => Err(unsupported!("the op {} on UTF8 arrays", op.name)),
            (false, true) => Err(mixture(op)),
            (false, false) => Ok(None),
        }
    };
    inputs.iter().enumerate().map(stand_in).collect()
}

fn numbered(text: &TextOperand, vocabulary: &mut Vocabulary) -> Result<Temporary> {
    let mut numbers = scratch::with_capacity(text.layout().len())?;
    text.for_each_string(|string| {
        numbers.push(vocabulary.number_of(string)?);
        Ok(())
    })?;
    Temporary::of_numbers(text.layout().shape(), &numbers)
}

fn joined(text: &TextOperand) -> Result<String> {
    let mut joined = Vec::new();
    text.for_each_string(|string| {
        scratch::reserve(&mut joined, string.len() + 1)?;
        joined.extend_from_slice(string.as_bytes());
        joined.push(b' ');
        Ok(())
    })?;
    joined.pop();
    Ok(String::from_utf8(joined).expect("it is strings and spaces"))
}

fn message(text: &TextOperand) -> Result<Temporary> {
    Temporary::of_bytes(joined(text)?.as_bytes())
}

fn split(op: &Op, inputs: &[TextOperand], vocabulary: &mut Vocabulary) -> Result<StandIns> {
    let is_one_string = |input: &TextOperand| input.is_text() && input.layout().len() == 1;
    let (strings, delimiter) = match inputs {
        [strings, delimiter, ..] if strings.is_text() && is_one_string(delimiter) => {
            (strings, joined(delimiter)?)
        }
        _ => return Err(refusal(op, "needs strings, and then one delimiter")),
    };
    if delimiter.is_empty() {
        return Err(refusal(op, "cannot split at an empty delimiter"));
    }
    let mut counts = scratch::with_capacity(strings.layout().len())?;
    let mut pieces = Vec::new();
    strings.for_each_string(|string| {
        let before = pieces.len();
        for piece in string.split(&delimiter) {
            scratch::push(&mut pieces, vocabulary.number_of(piece)?)?;
        }
        counts.push((pieces.len() - before) as u64);
        Ok(())
    })?;
    let counts = Temporary::of_numbers(strings.layout().shape(), &counts)?;
    let pieces = Temporary::of_numbers(&[pieces.len()], &pieces)?;
    Ok(vec![Some(counts), Some(pieces)])
}
