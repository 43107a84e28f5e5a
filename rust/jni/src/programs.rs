//! SameDiff's graphs.

use jni::objects::JLongArray;
use nd4rs_core::{Order, Result, Tensor, View};
use nd4rs_dispatch::Context;
use nd4rs_graph::Model;
use nd4rs_graph::program::{self, Program};
use nd4rs_op::array::Array;

use crate::boundary::{natives, size, with_env};
use crate::devices::context;
use crate::files::loaded::{Loaded, Named};
use crate::handle::{Handle, Released, into_handle};
use crate::held::Held;
use crate::supplied::long_array;

/// The kinds of records, for Java.
#[cfg(test)]
pub const WORDS: &[(&str, usize)] = &[
    ("RECORD_INPUT", program::records::INPUT),
    ("RECORD_WEIGHTS", program::records::WEIGHTS),
    ("RECORD_NUMBER", program::records::NUMBER),
    ("RECORD_OP", program::records::OP),
    ("RECORD_OUTPUT", program::records::OUTPUT),
];

/// Java gets the very memory of a result on the host, if nothing else has a share in it.
fn hand_over(result: Array) -> Result<Loaded> {
    let (cx, code, shape) = (result.cx(), result.dtype().code(), result.shape().into());
    let result = match result.into_tensor().map(Tensor::into_storage) {
        Ok(Ok(storage)) => return Ok(Loaded { storage, code, order: Order::RowMajor, shape }),
        Ok(Err(tensor)) => Array::owning(cx, tensor),
        Err(shared) => shared,
    };
    let copy = Loaded::placed_like(result.view(), |target| Model::deliver(&result, target))?;
    Ok(Loaded { shape, ..copy })
}

fn run(model: &Model, cx: &Context, held: &[Held]) -> Result<Vec<Loaded>> {
    let run = |inputs: &[View]| model.run(cx, inputs)?.into_iter().map(hand_over).collect();
    if !cx.is_on_gpu() {
        return run(&held.iter().map(Held::numbers).collect::<Result<Vec<_>>>()?);
    }
    let placed: Vec<_> = held.iter().map(Held::numbers_with_residence).collect::<Result<_>>()?;
    let results = run(&placed.iter().map(|(view, home)| view.residing(home)).collect::<Vec<_>>());
    placed.iter().try_for_each(|(_, home)| home.settle()).and(results)
}

/// Each is named after its place.
fn numbered(arrays: Vec<Loaded>) -> Result<i64> {
    Named::handle_of(arrays.into_iter().enumerate().map(|(at, array)| Ok((at.to_string(), array))))
}

natives! {
    /// Compiles a graph from its records. Returns a handle to a program, which must go back through
    /// programRelease.
    fn programCompile(env, records: JLongArray<'local>) -> i64 {
        let words = with_env(env, |env| {
            let mut words = vec![0; records.len(env)?];
            records.get_region(env, 0, &mut words).map(|()| words)
        })?;
        Program::new(&words).map(into_handle)
    }

    /// Returns two words for each factor, which is weights that may be laid out in panels: its place
    /// among the inputs, and 1 if it is transposed.
    fn programFactors(env, program: Handle<'local, Program>) -> JLongArray<'local> {
        let words = program.factors.iter().flat_map(|it| [it.input as i64, it.is_transposed.into()]);
        with_env(env, |env| long_array(env, &words.collect::<Vec<_>>()))
    }

    /// Returns whether any run so far would have used the panels of a factor.
    fn programWantsPanels(_, program: Handle<'local, Program>, factor: i32) -> bool {
        Ok(program.factors[size(factor)?].wants_panels())
    }

    /// Lays out one matrix, given as for npzWrite, in panels. Returns as programRun does.
    fn programPanels(env, weights: JLongArray<'local>, isTransposed: bool) -> i64 {
        // SAFETY: this method's contract.
        let held = unsafe { Held::all(env, &weights) }?;
        let panels = program::lay_out(held[0].numbers()?, isTransposed)?;
        numbered(vec![hand_over(Array::owning(&Context::default(), panels))?])
    }

    /// Runs a program, on the GPU with this id if there are any. Its inputs are as for npzWrite, and
    /// the panels or again the weights of each factor follow them. Returns a handle to named arrays,
    /// which must go back through namedClose.
    fn programRun(env, program: Handle<'local, Program>, id: i32, inputs: JLongArray<'local>) -> i64 {
        // SAFETY: this method's contract.
        let held = unsafe { Held::all(env, &inputs) }?;
        numbered(run(&program.model, &context(id.into())?, &held)?)
    }

    /// Frees a program.
    fn programRelease(_, program: Released<Program>) -> () {
        program.free();
        Ok(())
    }
}
