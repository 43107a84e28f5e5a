//! Runs a kernel on each item of a batch: a row, an image plane, an example. The kernel sees plain
//! slices in row-major order; operands that lie otherwise, or have another type, are staged.

use std::sync::Mutex;

use nd4rs_core::walk::{MAX_OPERANDS, Patch, Walk};
use nd4rs_core::{DType, Element, Layout, Order, Output, Result, Tensor, View};
use nd4rs_host::Host;
use nd4rs_host::copy::copy_tiles;
use smallvec::SmallVec;

/// The first `batch_rank` axes of all operands number the items. `work` is the whole job's, in
/// streamed elements. The kernel must write all of its output, which may coincide with an input.
pub fn for_each_item<I: Element, O: Element, const N: usize>(
    host: &Host,
    batch_rank: usize,
    inputs: [View; N],
    output: Output,
    work: usize,
    kernel: impl Fn([&[I]; N], &mut [O]) + Sync,
) -> Result<()> {
    let mut operands: SmallVec<[(View, DType); 3]> =
        inputs.iter().map(|&input| (input, I::DTYPE)).collect();
    operands.push((output.view(), O::DTYPE));
    drive(host, batch_rank, &operands, work, &|items| {
        // SAFETY: `drive` passes packed items of the requested types, and an output that overlaps
        // nothing.
        unsafe {
            let inputs =
                std::array::from_fn(|i| std::slice::from_raw_parts(items[i].0.cast(), items[i].1));
            kernel(inputs, std::slice::from_raw_parts_mut(items[N].0.cast(), items[N].1));
        }
    })
}

/// An item's first element and length.
type Item = (*mut u8, usize);

struct Operand<'a> {
    whole: View<'a>,
    item: Layout,
    /// The type to stage it in, if the kernel cannot use it where it lies.
    staged_as: Option<DType>,
}

impl Operand<'_> {
    fn item_start(&self, batch_rank: usize, mut number: usize) -> *mut u8 {
        let mut offset = 0;
        for axis in (1..batch_rank).rev() {
            offset += (number % self.whole.shape()[axis]) as isize * self.whole.strides()[axis];
            number /= self.whole.shape()[axis];
        }
        if batch_rank > 0 {
            offset += number as isize * self.whole.strides()[0];
        }
        self.whole.first().cast_mut().wrapping_offset(offset * self.whole.dtype().width() as isize)
    }
}

/// The last operand is a view of the output.
fn drive(
    host: &Host,
    batch_rank: usize,
    views: &[(View, DType)],
    work: usize,
    kernel: &(dyn Fn(&[Item]) + Sync),
) -> Result<()> {
    let last = views.len() - 1;
    let output = views[last].0;
    if output.is_empty() {
        return Ok(());
    }
    let batch = &output.shape()[..batch_rank];
    let lies_ready = |(view, dtype): &(View, DType)| {
        view.dtype() == *dtype && view.is_dense(Order::RowMajor) && view.shape().starts_with(batch)
    };
    if views.iter().all(lies_ready) && !views[..last].iter().any(|input| input.0.overlaps(&output))
    {
        run_adjoining_items(host, batch.iter().product(), views, work, kernel);
        return Ok(());
    }
    let mut operands: SmallVec<[Operand; 3]> = SmallVec::new();
    for (i, &(whole, dtype)) in views.iter().enumerate() {
        assert!(whole.shape().starts_with(batch), "operands differ in their batch axes");
        let item = whole.select(batch_rank..whole.rank())?;
        let is_aliased = i == last && views[..last].iter().any(|input| input.0.overlaps(&whole));
        let is_usable = whole.dtype() == dtype && item.is_dense(Order::RowMajor) && !is_aliased;
        operands.push(Operand { whole, item, staged_as: (!is_usable).then_some(dtype) });
    }
    let failure = Mutex::new(Ok(()));
    host.for_each_range(batch.iter().product(), work, &|numbers| {
        if let Err(error) = run_items(host, batch_rank, &operands, numbers, kernel) {
            *failure.lock().expect("nothing panics under this lock") = Err(error);
        }
    });
    failure.into_inner().expect("nothing panics under this lock")
}

fn run_adjoining_items(
    host: &Host,
    count: usize,
    views: &[(View, DType)],
    work: usize,
    kernel: &(dyn Fn(&[Item]) + Sync),
) {
    let mut firsts = [(Patch::packed(std::ptr::null_mut(), DType::U8, 0), 0); MAX_OPERANDS];
    for (first, (view, _)) in firsts.iter_mut().zip(views) {
        *first = (Patch::of_dense(*view, view.len() / count), view.len() / count);
    }
    host.for_each_range(count, work, &|numbers| {
        let mut items = [(std::ptr::null_mut(), 0); MAX_OPERANDS];
        for number in numbers {
            for (item, (patch, len)) in items.iter_mut().zip(&firsts[..views.len()]) {
                *item = (patch.first.wrapping_offset(number as isize * patch.row_stride), *len);
            }
            kernel(&items[..views.len()]);
        }
    });
}

fn run_items(
    host: &Host,
    batch_rank: usize,
    operands: &[Operand],
    numbers: std::ops::Range<usize>,
    kernel: &dyn Fn(&[Item]),
) -> Result<()> {
    let last = operands.len() - 1;
    let scratch: SmallVec<[Option<Tensor>; 3]> = operands
        .iter()
        .map(|operand| {
            operand
                .staged_as
                .map(|dtype| host.scratch(dtype, operand.item.shape(), Order::RowMajor))
                .transpose()
        })
        .collect::<Result<_>>()?;
    // Each walk has its target first: the scratch for an input, the array for the output.
    let mut walks: SmallVec<[Option<Walk>; 3]> = SmallVec::new();
    for (i, (operand, tensor)) in operands.iter().zip(&scratch).enumerate() {
        walks.push(tensor.as_ref().map(|tensor| {
            let item = operand.whole.relaid(&operand.item);
            Walk::new(&if i == last { [item, tensor.view()] } else { [tensor.view(), item] })
        }));
    }
    let stage = |walk: &mut Walk, array_side: usize, start: *mut u8| {
        walk.rebase(array_side, start);
        // SAFETY: `start` is an item of the operand that the walk was made for, and the scratch is
        // this task's.
        unsafe { copy_tiles(walk, 0..walk.tile_count()) };
    };
    let mut items: SmallVec<[Item; 3]> = SmallVec::new();
    for number in numbers {
        items.clear();
        for (i, operand) in operands.iter().enumerate() {
            let start = operand.item_start(batch_rank, number);
            if let Some(walk) = walks[i].as_mut().filter(|_| i != last) {
                stage(walk, 1, start);
            }
            items.push((
                scratch[i].as_ref().map_or(start, |tensor| tensor.output().first()),
                operand.item.len(),
            ));
        }
        kernel(&items);
        if let Some(walk) = &mut walks[last] {
            stage(walk, 0, operands[last].item_start(batch_rank, number));
        }
    }
    Ok(())
}
