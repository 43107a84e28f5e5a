//! The threshold and bitmap formats. `values` is a dense vector of a floating type that is not empty, `marks` a dense
//! vector of LONG with a bit for each value, and a message's `body` a dense vector of INT.

use nd4rs_core::{DType, Order, Result, Tensor, View};

use super::launcher::{Launcher, MOST_THREADS, Operand, fetch, offload, or_decline, suffix};
use crate::driver::Kernel;

const MARKS_PER_WORD: usize = 64;
const MARKS_PER_THREAD: usize = 8;
const BITMAP_LANES: usize = 16;

/// The amounts that a message can add, and the least magnitude that gets a sign bit, as the values' type holds them.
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

fn kernel(name: &'static str, values: View) -> Kernel {
    Kernel { module: "codec", name: [name, suffix(values.dtype().real())] }
}

fn arguments(values: View, steps: Steps, others: &[View]) -> CodecArguments {
    assert!(others.iter().chain([&values]).all(|view| view.is_dense(Order::RowMajor)));
    CodecArguments { len: values.len(), steps, ..CodecArguments::default() }
}

/// Queues a kernel that adds to a count, and waits for that.
///
/// # Safety
/// As for [`Launcher::over_indices`].
unsafe fn counted(launcher: &Launcher, kernel: Kernel, indices: usize, arguments: CodecArguments) -> Result<usize> {
    let total = launcher.zeros(DType::I64, 1)?;
    let totals = launcher.output(total.view())?.first;
    // SAFETY: the caller's guarantee.
    unsafe { launcher.over_indices(kernel, indices, &CodecArguments { totals, ..arguments }) }?;
    Ok(fetch::<i64>(total.view())?[0] as usize)
}

/// Marks the values that reach the whole step, and counts them.
pub fn mark(values: View, steps: Steps, marks: View) -> Option<usize> {
    assert_eq!(marks.len(), values.len().div_ceil(MARKS_PER_WORD));
    let mut count = None;
    offload(&[marks], |launcher| {
        let mut arguments = arguments(values, steps, &[marks]);
        arguments.values = Operand::at(launcher.address(values)?, values);
        arguments.marks = launcher.output(marks)?.first;
        let indices = values.len().div_ceil(MARKS_PER_THREAD);
        // SAFETY: both are on the GPU, with the lengths checked above.
        count = Some(unsafe { counted(launcher, kernel("mark", values), indices, arguments) }?);
        Ok(Some(()))
    });
    count
}

/// Fills `body` with the first marked values, and leaves their residual. It declines if there are too few.
pub fn take(values: View, steps: Steps, marks: View, body: View) -> bool {
    assert_eq!(marks.len(), values.len().div_ceil(MARKS_PER_WORD));
    offload(&[values, body], |launcher| {
        let chunks = marks.len().div_ceil(MOST_THREADS);
        let counts = Tensor::new(DType::I64, &[chunks], Order::RowMajor)?;
        let mut arguments = CodecArguments { entries: body.len(), ..arguments(values, steps, &[marks, body]) };
        (arguments.marks, arguments.totals) = (launcher.address(marks)?, launcher.output(counts.view())?.first);
        // SAFETY: there is a count for each block, and a thread reads a word of marks only if there is one.
        unsafe {
            launcher.gpu.launch(Kernel { module: "codec", name: ["chunk", "counts"] }, chunks, MOST_THREADS, &arguments)
        }?;
        let (mut before, mut total) = (fetch::<i64>(counts.view())?, 0);
        before.iter_mut().for_each(|count| total += std::mem::replace(count, total));
        or_decline!((total as usize).checked_sub(body.len()));
        arguments.totals = launcher.upload(&mut before)?;
        (arguments.words, arguments.values) = (launcher.output(body)?.first, launcher.output(values)?);
        // SAFETY: as above, and the kernel checks each position and entry against the lengths.
        unsafe { launcher.gpu.launch(kernel("take", values), chunks, MOST_THREADS, &arguments) }.map(Some)
    })
}

/// Adds a threshold message's entries. It declines unless they ascend inside the values.
pub fn add_entries(body: View, steps: Steps, values: View) -> bool {
    offload(&[values], |launcher| {
        let mut arguments = CodecArguments { entries: body.len(), ..arguments(values, steps, &[body]) };
        arguments.words = launcher.address(body)?;
        // SAFETY: the first kernel reads only the entries, and finds them distinct and inside before the second runs.
        unsafe {
            if counted(launcher, Kernel { module: "codec", name: ["misplaced", "entries"] }, body.len(), arguments)? > 0
            {
                return Ok(None);
            }
            arguments.values = launcher.output(values)?;
            launcher.over_indices(kernel("add_entries", values), body.len(), &arguments)
        }
    })
}

/// Fills a bitmap's body, leaves the residual, and returns how many values gave something up.
pub fn encode_bitmap(values: View, steps: Steps, body: View) -> Option<usize> {
    assert_eq!(body.len(), values.len() / BITMAP_LANES + 1);
    let mut count = None;
    offload(&[values, body], |launcher| {
        let mut arguments = arguments(values, steps, &[body]);
        (arguments.words, arguments.values) = (launcher.output(body)?.first, launcher.output(values)?);
        // SAFETY: both are on the GPU, with the lengths checked above.
        count = Some(unsafe { counted(launcher, kernel("encode_bitmap", values), body.len(), arguments) }?);
        Ok(Some(()))
    });
    count
}

pub fn add_bitmap(body: View, steps: Steps, values: View) -> bool {
    assert_eq!(body.len(), values.len() / BITMAP_LANES + 1);
    offload(&[values], |launcher| {
        let mut arguments = arguments(values, steps, &[body]);
        (arguments.words, arguments.values) = (launcher.address(body)?, launcher.output(values)?);
        // SAFETY: both are on the GPU, with the lengths checked above.
        unsafe { launcher.over_indices(kernel("add_bitmap", values), values.len(), &arguments) }
    })
}
