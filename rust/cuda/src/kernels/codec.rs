//! The threshold and bitmap formats. `values` is a dense vector of a floating type that is not
//! empty, `marks` a dense vector of LONG with a bit for each value, and a message's `body` a dense
//! vector of INT.

use nd4rs_core::{Access, DType, Layout, Order, Output, Result, Strided, Tensor, View};

use super::launcher::{Launcher, MOST_THREADS, Operand, fetch, or_decline, suffix};
use crate::driver::Kernel;

const MARKS_PER_WORD: usize = 64;
const MARKS_PER_THREAD: usize = 8;
const BITMAP_LANES: usize = 16;

const CHUNK_COUNTS: Kernel = Kernel { module: "codec", name: ["chunk", "counts"] };
const MISPLACED_ENTRIES: Kernel = Kernel { module: "codec", name: ["misplaced", "entries"] };

/// The amounts that a message can add, and the least magnitude that gets a sign bit, as the values'
/// type holds them.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Steps {
    pub whole: f64,
    pub negative_half: f64,
    pub signed_from: f64,
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
struct CodecArguments {
    len: usize,
    entries: usize,
    steps: Steps,
    values: Operand,
    marks: u64,
    words: u64,
    totals: u64,
}

fn kernel<A: Access>(name: &'static str, values: Strided<A>) -> Kernel {
    Kernel { module: "codec", name: [name, suffix(values.dtype().real())] }
}

fn arguments(values: &Layout, steps: Steps, others: &[&Layout]) -> CodecArguments {
    assert!(others.iter().chain([&values]).all(|view| view.is_dense(Order::RowMajor)));
    CodecArguments { len: values.len(), steps, ..CodecArguments::default() }
}

/// Queues a kernel that adds to a count, and waits for that.
///
/// # Safety
/// As for [`Launcher::over_indices`].
unsafe fn counted(
    launcher: &Launcher,
    kernel: Kernel,
    indices: usize,
    arguments: CodecArguments,
) -> Result<usize> {
    let total = launcher.zeros(DType::I64, 1)?;
    let totals = launcher.output(total.output())?.first;
    // SAFETY: the caller's guarantee.
    unsafe { launcher.over_indices(kernel, indices, &CodecArguments { totals, ..arguments }) }?;
    Ok(fetch::<i64>(total.view())?[0] as usize)
}

/// Marks the values that reach the whole step, and counts them.
pub fn mark(
    launcher: &Launcher,
    values: View,
    steps: Steps,
    marks: Output,
) -> Result<Option<usize>> {
    assert_eq!(marks.len(), values.len().div_ceil(MARKS_PER_WORD));
    let mut arguments = arguments(&values, steps, &[&marks]);
    arguments.values = Operand::at(launcher.address(values)?, values);
    arguments.marks = launcher.output(marks)?.first;
    let indices = values.len().div_ceil(MARKS_PER_THREAD);
    // SAFETY: both are on the GPU, with the lengths checked above.
    unsafe { counted(launcher, kernel("mark", values), indices, arguments) }.map(Some)
}

/// Fills `body` with the first marked values, and leaves their residual. It declines if there are
/// too few.
pub fn take(
    launcher: &Launcher,
    values: Output,
    steps: Steps,
    marks: View,
    body: Output,
) -> Result<Option<()>> {
    assert_eq!(marks.len(), values.len().div_ceil(MARKS_PER_WORD));
    let chunks = marks.len().div_ceil(MOST_THREADS);
    let counts = Tensor::mirrored(DType::I64, &[chunks], Order::RowMajor)?;
    let mut arguments =
        CodecArguments { entries: body.len(), ..arguments(&values, steps, &[&marks, &body]) };
    arguments.marks = launcher.address(marks)?;
    arguments.totals = launcher.output(counts.output())?.first;
    // SAFETY: there is a count for each block, and a thread reads a word of marks only if there
    // is one.
    unsafe { launcher.gpu.launch(CHUNK_COUNTS, chunks, MOST_THREADS, &arguments) }?;
    let (mut before, mut total) = (fetch::<i64>(counts.view())?, 0);
    before.iter_mut().for_each(|count| total += std::mem::replace(count, total));
    or_decline!((total as usize).checked_sub(body.len()));
    arguments.totals = launcher.upload(&before)?;
    arguments.words = launcher.output(body)?.first;
    arguments.values = launcher.output(values)?;
    // SAFETY: as above, and the kernel checks each position and entry against the lengths.
    unsafe { launcher.gpu.launch(kernel("take", values), chunks, MOST_THREADS, &arguments) }
        .map(Some)
}

/// Adds a threshold message's entries. It declines unless they ascend inside the values.
pub fn add_entries(
    launcher: &Launcher,
    body: View,
    steps: Steps,
    values: Output,
) -> Result<Option<()>> {
    let mut arguments =
        CodecArguments { entries: body.len(), ..arguments(&values, steps, &[&body]) };
    arguments.words = launcher.address(body)?;
    // SAFETY: the kernel reads only the entries.
    if unsafe { counted(launcher, MISPLACED_ENTRIES, body.len(), arguments) }? > 0 {
        return Ok(None);
    }
    arguments.values = launcher.output(values)?;
    // SAFETY: the entries were just found to be distinct, and inside the values.
    unsafe { launcher.over_indices(kernel("add_entries", values), body.len(), &arguments) }
}

/// Fills a bitmap's body, leaves the residual, and returns how many values gave something up.
pub fn encode_bitmap(
    launcher: &Launcher,
    values: Output,
    steps: Steps,
    body: Output,
) -> Result<Option<usize>> {
    assert_eq!(body.len(), values.len() / BITMAP_LANES + 1);
    let mut arguments = arguments(&values, steps, &[&body]);
    arguments.words = launcher.output(body)?.first;
    arguments.values = launcher.output(values)?;
    // SAFETY: both are on the GPU, with the lengths checked above.
    unsafe { counted(launcher, kernel("encode_bitmap", values), body.len(), arguments) }.map(Some)
}

pub fn add_bitmap(
    launcher: &Launcher,
    body: View,
    steps: Steps,
    values: Output,
) -> Result<Option<()>> {
    assert_eq!(body.len(), values.len() / BITMAP_LANES + 1);
    let mut arguments = arguments(&values, steps, &[&body]);
    arguments.words = launcher.address(body)?;
    arguments.values = launcher.output(values)?;
    // SAFETY: both are on the GPU, with the lengths checked above.
    unsafe { launcher.over_indices(kernel("add_bitmap", values), values.len(), &arguments) }
}
