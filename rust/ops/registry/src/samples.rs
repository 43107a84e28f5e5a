//! Writes small calls that gave results to the file that `ND4RS_SAMPLES` names. The hostile calls
//! start from them.
//!
//! A sample is a line of numbers: the op's id, then counted lists of inputs, outputs, integers,
//! floats, flags and types. An array is its type, a counted list of sides, and a counted list of
//! values.

use std::collections::{HashMap, HashSet};
use std::fmt::Display;
use std::fs::File;
use std::io::Write;
use std::sync::{LazyLock, Mutex, PoisonError};

use nd4rs_core::{Result, invalid};
use nd4rs_dispatch::elements_of;
use nd4rs_op::Arguments;

use crate::Operand;

const MOST_ELEMENTS: usize = 2000;
const MOST_OF_ONE_OP: usize = 40;

struct Samples {
    file: File,
    /// For each op, the distinct choices of ranks, integers and flags that have a line.
    kinds: HashMap<usize, HashSet<String>>,
}

static SAMPLES: LazyLock<Mutex<Samples>> = LazyLock::new(|| {
    let path = std::env::var_os("ND4RS_SAMPLES").expect("ND4RS_SAMPLES names a file");
    let file = File::create(path).expect("the file of samples can be made");
    Mutex::new(Samples { file, kinds: HashMap::new() })
});

fn counted<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    let words: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    format!("{} {}", words.len(), words.join(" "))
}

fn arrays(operands: &[Operand]) -> Result<String> {
    let describe = |operand: &Operand| {
        // SAFETY: the pin outlives the view.
        let (_pin, view) = unsafe { operand.hold() }?;
        Ok(format!(
            "{} {} {}",
            view.dtype().code(),
            counted(view.shape()),
            counted(elements_of::<f64>(view)?)
        ))
    };
    operands.iter().map(describe).collect::<Result<Vec<String>>>().map(counted)
}

#[cold]
pub fn offer(
    id: usize,
    inputs: &[Operand],
    outputs: &[Operand],
    arguments: &Arguments,
) -> Result<()> {
    let layouts = || inputs.iter().chain(outputs).map(|operand| operand.shape.layout());
    let is_small = || layouts().map(|layout| layout.len()).sum::<usize>() <= MOST_ELEMENTS;
    if nd4rs_core::device::has_gpu() || !is_small() {
        return Ok(());
    }
    let (ints, flags) = (counted(arguments.ints), counted(arguments.flags));
    let kind = format!("{} {ints} {flags}", counted(layouts().map(|layout| layout.shape().len())));
    let mut samples = SAMPLES.lock().unwrap_or_else(PoisonError::into_inner);
    let of_op = samples.kinds.entry(id).or_default();
    if of_op.len() < MOST_OF_ONE_OP && of_op.insert(kind) {
        let (inputs, outputs) = (arrays(inputs)?, arrays(outputs)?);
        let (floats, types) = (counted(arguments.floats), counted(arguments.dtypes));
        let line = format!("{id} {inputs} {outputs} {ints} {floats} {flags} {types}\n");
        samples
            .file
            .write_all(line.as_bytes())
            .map_err(|cause| invalid!("cannot write a sample: {cause}"))?;
    }
    Ok(())
}
