//! Small calls that gave results, kept on request. The hostile calls start from them.
//!
//! A sample is a line of numbers: the op's id, then counted lists of inputs, outputs, integers, floats, flags and types.
//! An array is its type, a counted list of sides, and a counted list of values.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use nd4rs_core::Result;
use nd4rs_op::{Arguments, elements_of};

use crate::Operand;

const MOST_ELEMENTS: usize = 2000;
const MOST_OF_ONE_OP: usize = 40;

static IS_ON: AtomicBool = AtomicBool::new(false);

/// For each op, a line for each distinct choice of ranks, integers and flags.
static SAMPLES: Mutex<BTreeMap<usize, BTreeMap<String, String>>> = Mutex::new(BTreeMap::new());

pub fn start() {
    IS_ON.store(true, Relaxed);
}

fn counted<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    let words: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    format!("{} {}", words.len(), words.join(" "))
}

fn arrays(operands: &[Operand]) -> Result<String> {
    let describe = |operand: &Operand| {
        // SAFETY: the pin outlives the view.
        let (_pin, view) = unsafe { operand.hold() }?;
        Ok(format!("{} {} {}", view.dtype().code(), counted(view.shape()), counted(elements_of::<f64>(view)?)))
    };
    operands.iter().map(describe).collect::<Result<Vec<String>>>().map(counted)
}

#[cold]
pub fn offer(id: usize, inputs: &[Operand], outputs: &[Operand], arguments: &Arguments) -> Result<()> {
    let layouts = || inputs.iter().chain(outputs).map(|operand| operand.shape.layout());
    let is_small = || layouts().map(|layout| layout.len()).sum::<usize>() <= MOST_ELEMENTS;
    if !IS_ON.load(Relaxed) || nd4rs_core::device::has_gpu() || !is_small() {
        return Ok(());
    }
    let (ints, flags) = (counted(arguments.ints), counted(arguments.flags));
    let kind = format!("{} {ints} {flags}", counted(layouts().map(|layout| layout.shape().len())));
    let mut samples = SAMPLES.lock().unwrap_or_else(PoisonError::into_inner);
    let of_op = samples.entry(id).or_default();
    if of_op.len() < MOST_OF_ONE_OP && !of_op.contains_key(&kind) {
        let (floats, types) = (counted(arguments.floats), counted(arguments.dtypes));
        of_op.insert(kind, format!("{id} {} {} {ints} {floats} {flags} {types}\n", arrays(inputs)?, arrays(outputs)?));
    }
    Ok(())
}

pub fn lines() -> String {
    let samples = SAMPLES.lock().unwrap_or_else(PoisonError::into_inner);
    samples.values().flat_map(BTreeMap::values).map(String::as_str).collect()
}
