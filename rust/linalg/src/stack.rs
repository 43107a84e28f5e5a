//! Working copies of views, as faer's matrices.

use std::marker::PhantomData;
use std::sync::Mutex;

use faer::MatMut;
use faer::dyn_stack::{MemBuffer, StackReq};
use faer::traits::RealField;
use nd4rs_core::memory::ensure_room_for;
use nd4rs_core::{Dims, Element, Error, ErrorKind, Layout, Order, Output, Result, Tensor, View};
use nd4rs_host::Host;
use num_traits::Float;

/// What it costs to start on a matrix however small, in streamed elements.
const WORK_PER_MATRIX: usize = 1000;

pub trait Real: Element + RealField + Float + Into<f64> {}
impl Real for f32 {}
impl Real for f64 {}

/// Evaluates the body with `T` standing for the type that a `DType` is factorised in.
macro_rules! with_real {
    ($dtype:expr, $T:ident => $body:expr) => {
        if $dtype.real() == nd4rs_core::DType::F32 {
            type $T = f32;
            $body
        } else {
            type $T = f64;
            $body
        }
    };
}
pub(crate) use with_real;

/// The batch of a view of matrices, and their rows and columns.
pub fn sides<'a>(view: View<'a>) -> (&'a [usize], usize, usize) {
    let (batch, &[rows, columns]) =
        view.layout().shape().split_last_chunk().expect("a matrix has two axes");
    (batch, rows, columns)
}

/// Column-major matrices, one after another.
pub struct Stack<T> {
    memory: Tensor,
    layout: Layout,
    element: PhantomData<T>,
}

impl<T: Real> Stack<T> {
    /// Zeros: faer leaves parts of some outputs as it finds them, such as a corner of a tall
    /// matrix's square U.
    pub fn new(host: &Host, batch: &[usize], rows: usize, columns: usize) -> Result<Self> {
        let stack = Self::unset(host, batch, rows, columns)?;
        host.copy(View::scalar(&0_u8), stack.memory.output());
        Ok(stack)
    }

    fn unset(host: &Host, batch: &[usize], rows: usize, columns: usize) -> Result<Self> {
        let shape: Dims = batch.iter().copied().chain([rows, columns]).collect();
        let innermost_first =
            [batch.len(), batch.len() + 1].into_iter().chain((0..batch.len()).rev());
        let layout = Layout::dense_along(&shape, innermost_first)?;
        Ok(Self {
            memory: host.scratch(T::DTYPE, &shape, Order::RowMajor)?,
            layout,
            element: PhantomData,
        })
    }

    /// Room for an output. One that is not wanted gets matrices without elements.
    pub fn room_for(host: &Host, batch: &[usize], output: Option<Output>) -> Result<Self> {
        let (_, rows, columns) = output.map(Output::view).map_or((batch, 0, 0), sides);
        Self::new(host, batch, rows, columns)
    }

    pub fn copy_of(host: &Host, view: View) -> Result<Self> {
        let (batch, rows, columns) = sides(view);
        let stack = Self::unset(host, batch, rows, columns)?;
        host.copy(view, stack.memory.output().relaid(&stack.layout));
        Ok(stack)
    }

    fn view(&self) -> View<'_> {
        self.memory.view().relaid(&self.layout)
    }

    /// A target of vectors or of numbers leaves out the last axis or two, whose size here is one.
    pub fn write_to(&self, host: &Host, target: Output) -> Result<()> {
        host.copy(self.view().relaid(&self.layout.select(0..target.rank())?), target);
        Ok(())
    }

    /// The matrix of a stack without a batch.
    pub fn only(&mut self) -> MatMut<'_, T> {
        assert_eq!(self.layout.rank(), 2);
        // SAFETY: there is one matrix, and `self` is borrowed for as long as it.
        unsafe { matrix_at(self.view(), 0) }
    }
}

/// # Safety
/// The view is that of a [`Stack`], `index` is within its batch, and nothing else uses that matrix
/// meanwhile.
unsafe fn matrix_at<T: Real>(stack: View<'_>, index: usize) -> MatMut<'_, T> {
    let (_, rows, columns) = sides(stack);
    let len = rows * columns;
    let first = stack.typed::<T>().cast_mut();
    // SAFETY: a stack's tensor is writable and holds `len` initialised elements for each index, and
    // the caller has these to itself.
    let elements = unsafe { std::slice::from_raw_parts_mut(first.add(index * len), len) };
    MatMut::from_column_major_slice_mut(elements, rows, columns)
}

/// Runs `task` on the matrices at each index of the stacks' batch. Of several failures, it reports
/// the first.
pub fn for_each_matrix<T: Real, const N: usize>(
    host: &Host,
    stacks: [&mut Stack<T>; N],
    task: &(dyn Fn([MatMut<T>; N]) -> Result<()> + Sync),
) -> Result<()> {
    let stacks = stacks.each_ref().map(|stack| stack.view());
    let (batch, rows, columns) = sides(stacks[0]);
    assert!(stacks.iter().all(|&stack| sides(stack).0 == batch));
    if stacks.iter().all(|stack| stack.is_empty()) {
        return Ok(());
    }
    let count: usize = batch.iter().product();
    let work = (rows * columns).saturating_mul(rows.min(columns)).saturating_add(WORK_PER_MATRIX);
    let failures = Mutex::new(Vec::new());
    host.for_each_range(count, work.saturating_mul(count), &|mut indices| {
        // SAFETY: the stacks are borrowed exclusively, and each index of their batch goes to one
        // task.
        let run = |index| task(stacks.map(|stack| unsafe { matrix_at(stack, index) }));
        let failure = indices.find_map(|index| Some((index, run(index).err()?)));
        failures.lock().expect("nothing panics under this lock").extend(failure);
    });
    let failures = failures.into_inner().expect("nothing panics under this lock");
    match failures.into_iter().min_by_key(|failure| failure.0) {
        None => Ok(()),
        Some((_, error)) if batch.is_empty() => Err(error),
        Some((index, error)) => Err(error.within(format_args!("at index {index} of the batch"))),
    }
}

/// Scratch memory for faer, whose own way of getting it aborts the process when there is none.
pub fn scratch(needed: StackReq) -> Result<MemBuffer> {
    ensure_room_for::<u8>(needed.size_bytes())?;
    MemBuffer::try_new(needed)
        .map_err(|_| Error::new(ErrorKind::OutOfMemory, "no memory for a factorisation"))
}

/// A column of a column-major matrix.
#[inline(always)]
pub fn column_of<T>(matrix: MatMut<'_, T>, column: usize) -> &mut [T] {
    matrix.col_mut(column).try_as_col_major_mut().expect("a stack is column-major").as_slice_mut()
}

pub fn set_identity<T: Real>(mut matrix: MatMut<T>) {
    matrix.fill(T::zero());
    matrix.diagonal_mut().fill(T::one());
}

pub fn clear_above_diagonal<T: Real>(mut matrix: MatMut<T>) {
    for column in 0..matrix.ncols() {
        let above = column.min(matrix.nrows());
        matrix.as_mut().col_mut(column).subrows_mut(0, above).fill(T::zero());
    }
}
