//! A sparse matrix times a dense one. HALF computes in FLOAT.

use std::marker::PhantomData;
use std::ops::Range;

use nd4rs_core::{Element, Order, Output, Result, View, ensure, invalid};
use nd4rs_host::{Host, parallel, simd};
use num_traits::Float;

use crate::Entries;
use crate::buffer::{Buffer, Packed, copy_out};
use crate::stored::{Values, with_indices};
use crate::triplets::starts;

/// How many entries ahead the dense rows are asked for. They lie anywhere, so the processor cannot
/// guess them.
const PREFETCH_DISTANCE: usize = 16;
const CACHE_LINE: usize = 64;

/// How many entries ahead a product with a vector asks for the entries themselves. Among its
/// scattered reads of the vector, the processor's own prefetching falls behind.
const STREAM_DISTANCE: usize = 512;

/// What an entry costs besides its arithmetic, in the pool's unit of streamed elements.
const WORK_PER_ENTRY: usize = 3;

/// A transposed product gives each task a result of its own. Clearing and adding one must be small
/// beside its entries.
const ENTRIES_PER_PARTIAL_ELEMENT: usize = 8;
const MOST_PARTIAL_RESULTS: usize = 16;

/// From this many dense columns, an entry costs enough to be worth searching each row for a task's
/// share.
const STRIPS_FROM_WIDTH: usize = 16;

/// The rows and columns of `a`, transposed if asked. A vector is a row.
pub fn sides(shape: &[usize], is_transposed: bool) -> Result<[usize; 2]> {
    let [rows, columns] = match *shape {
        [columns] => [1, columns],
        [rows, columns] => [rows, columns],
        _ => {
            return Err(invalid!(
                "a sparse array of shape {shape:?} is neither a matrix nor a vector"
            ));
        }
    };
    Ok(if is_transposed { [columns, rows] } else { [rows, columns] })
}

/// c = alpha·op(a)·b + beta·c, for matrices b and c that do not overlap. If beta is zero, c is not
/// read.
pub fn gemm(
    host: &Host,
    a: &Entries,
    is_transposed: bool,
    [alpha, beta]: [f64; 2],
    b: View,
    c: Output,
) -> Result<()> {
    check(a, is_transposed, b, c.view())?;
    if c.is_empty() {
        return Ok(());
    }
    let product = Product { host, a, is_transposed, alpha, beta, b, c };
    match &a.values {
        Values::Half(values) => product.run::<f32>(&Buffer::converted(host, values)?),
        Values::Float(values) => product.run(values),
        Values::Double(values) => product.run(values),
    }
}

/// Checks the operands of [`gemm`].
pub fn check(a: &Entries, is_transposed: bool, b: View, c: View) -> Result<()> {
    a.check_dtype_of(b)?;
    a.check_dtype_of(c)?;
    let [rows, depth] = sides(&a.shape, is_transposed)?;
    let fits = b.rank() == 2 && b.shape()[0] == depth && c.shape() == [rows, b.shape()[1]];
    ensure!(fits, "a sparse {rows} x {depth} matrix times {b:?} does not give {c:?}");
    ensure!(!b.overlaps(&c) && !c.repeats_elements(), "the result shares memory");
    Ok(())
}

struct Product<'a> {
    host: &'a Host,
    a: &'a Entries,
    is_transposed: bool,
    alpha: f64,
    beta: f64,
    b: View<'a>,
    c: Output<'a>,
}

impl Product<'_> {
    fn run<T: Element + Float>(&self, values: &[T]) -> Result<()> {
        let Self { host, a, c, .. } = *self;
        let counted;
        let pointers: &[i64] = match (&a.pointers, &a.axes[..]) {
            (Some(pointers), _) => pointers,
            (None, [rows, _]) => {
                counted = with_indices!(rows, rows => {
                    starts(rows.iter().map(|row| row.to_i64()), a.shape[0])
                })?;
                &counted
            }
            _ => &[0, a.nnz() as i64],
        };
        let b = Packed::<T>::new(host, self.b)?;
        let width = c.shape()[1];
        let multiply = |c: &mut [T]| {
            let c = SharedSlice::new(c);
            with_indices!(&a.axes[a.axes.len() - 1], columns => {
                let (alpha, beta) = (self.alpha.convert(), self.beta.convert());
                let kernel =
                    Kernel { host, pointers, columns, values, b: &b, c, width, alpha, beta };
                if self.is_transposed { kernel.scatter_rows() } else { kernel.gather_rows() }
            })
        };
        if c.dtype() == T::DTYPE && c.is_dense(Order::RowMajor) {
            // SAFETY: the output is dense, and does not overlap `b`.
            return multiply(unsafe { std::slice::from_raw_parts_mut(c.typed(), c.len()) });
        }
        let mut staged = if self.beta == 0.0 {
            Buffer::<T>::with_len(c.len())
        } else {
            Buffer::of_view(host, c.view())
        }?;
        multiply(&mut staged)?;
        copy_out(host, &staged, c)
    }
}

/// `b` and `c` are packed rows of `width`, and as many as the sparse matrix needs.
struct Kernel<'a, T, I> {
    host: &'a Host,
    pointers: &'a [i64],
    columns: &'a [I],
    values: &'a [T],
    b: &'a [T],
    c: SharedSlice<'a, T>,
    width: usize,
    alpha: T,
    beta: T,
}

/// A slice whose disjoint parts go to different tasks.
struct SharedSlice<'a, T> {
    first: *mut T,
    len: usize,
    borrow: PhantomData<&'a mut [T]>,
}

// SAFETY: the elements are reached only through `part`, whose callers keep threads apart.
unsafe impl<T: Send> Sync for SharedSlice<'_, T> {}

impl<'a, T> SharedSlice<'a, T> {
    fn new(elements: &'a mut [T]) -> Self {
        Self { first: elements.as_mut_ptr(), len: elements.len(), borrow: PhantomData }
    }

    /// # Safety
    /// Nothing else uses these elements while the slice lives.
    #[inline(always)]
    unsafe fn part(&self, range: Range<usize>) -> &'a mut [T] {
        assert!(range.start <= range.end && range.end <= self.len);
        // SAFETY: the range was just checked, and the caller vouches for the rest.
        unsafe { std::slice::from_raw_parts_mut(self.first.add(range.start), range.len()) }
    }
}

impl<T: Element + Float, I: Element> Kernel<'_, T, I> {
    #[inline(always)]
    fn entries_of(&self, row: usize) -> Range<usize> {
        self.pointers[row] as usize..self.pointers[row + 1] as usize
    }

    /// Rows and entries together, which is what tasks share out evenly.
    fn size(&self) -> usize {
        self.pointers.len() - 1 + self.values.len()
    }

    fn task_count(&self) -> usize {
        parallel::task_count(self.size().saturating_mul(WORK_PER_ENTRY + self.width / 2))
            .min(self.pointers.len())
    }

    fn rows_of_task(&self, tasks: usize, task: usize) -> Range<usize> {
        let first_row_from = |size: usize| {
            let mut rows = 0..self.pointers.len() - 1;
            while !rows.is_empty() {
                let middle = rows.start.midpoint(rows.end);
                if middle + (self.pointers[middle] as usize) < size {
                    rows.start = middle + 1
                } else {
                    rows.end = middle
                }
            }
            rows.start
        };
        let share = parallel::part(self.size(), tasks, task);
        first_row_from(share.start)..first_row_from(share.end)
    }

    #[inline(always)]
    fn store(&self, sums: &[T], c: &mut [T]) {
        if self.beta.is_zero() {
            c.iter_mut().zip(sums).for_each(|(c, &sum)| *c = self.alpha * sum);
        } else {
            c.iter_mut().zip(sums).for_each(|(c, &sum)| *c = self.alpha * sum + self.beta * *c);
        }
    }

    /// Each row of c is a sum of rows of b.
    fn gather_rows(&self) -> Result<()> {
        let tasks = self.task_count();
        self.host.for_each(tasks, &|task| {
            let rows = self.rows_of_task(tasks, task);
            // SAFETY: tasks have different rows.
            let c = unsafe { self.c.part(rows.start * self.width..rows.end * self.width) };
            if self.width == 1 {
                return rows
                    .zip(c.chunks_exact_mut(1))
                    .for_each(|(row, c)| self.store(&[self.dot(row)], c));
            }
            simd::dispatch(
                #[inline(always)]
                || {
                    for (row, c) in rows.zip(c.chunks_exact_mut(self.width)) {
                        // The widest block fills eight AVX2 registers.
                        let done =
                            if size_of::<T>() == 4 { self.blocks::<64>(row, c, 0) } else { 0 };
                        let done = self.blocks::<32>(row, c, done);
                        let done = self.blocks::<8>(row, c, done);
                        let done = self.blocks::<2>(row, c, done);
                        self.blocks::<1>(row, c, done);
                    }
                },
            );
        });
        Ok(())
    }

    /// Four sums hide the latency of an addition.
    #[inline(always)]
    fn dot(&self, row: usize) -> T {
        let term = |column: I, value: T| {
            // SAFETY: b has an element for each column of the matrix.
            value * unsafe { *self.b.get_unchecked(Element::to_i64(column) as usize) }
        };
        let (columns, last_columns) = self.columns[self.entries_of(row)].as_chunks::<4>();
        let (values, last_values) = self.values[self.entries_of(row)].as_chunks::<4>();
        let mut sums = [T::zero(); 4];
        for (columns, values) in columns.iter().zip(values) {
            simd::prefetch(columns.as_ptr().wrapping_add(STREAM_DISTANCE));
            simd::prefetch(values.as_ptr().wrapping_add(STREAM_DISTANCE));
            sums = std::array::from_fn(|lane| sums[lane] + term(columns[lane], values[lane]));
        }
        let sum = (sums[0] + sums[1]) + (sums[2] + sums[3]);
        last_columns
            .iter()
            .zip(last_values)
            .fold(sum, |sum, (&column, &value)| sum + term(column, value))
    }

    /// Computes a row of c from `start` on, `N` elements at a time and in registers. Returns where
    /// it stopped.
    #[inline(always)]
    fn blocks<const N: usize>(&self, row: usize, c: &mut [T], mut start: usize) -> usize {
        while start + N <= self.width {
            let block = |column: I| {
                self.b.as_ptr().wrapping_add(Element::to_i64(column) as usize * self.width + start)
            };
            let mut sums = [T::zero(); N];
            for k in self.entries_of(row) {
                if let Some(&later) = self.columns.get(k + PREFETCH_DISTANCE) {
                    for line in 0..size_of::<[T; N]>().div_ceil(CACHE_LINE) {
                        simd::prefetch(block(later).wrapping_byte_add(line * CACHE_LINE));
                    }
                }
                let value = self.values[k];
                // SAFETY: b has a row for each column of the matrix, and the block ends inside it.
                let b = unsafe { &*block(self.columns[k]).cast::<[T; N]>() };
                for lane in 0..N {
                    sums[lane] = sums[lane] + value * b[lane];
                }
            }
            self.store(&sums, &mut c[start..start + N]);
            start += N;
        }
        start
    }

    /// For the transpose: each row of b is added to rows of c. Tasks share out the matrix's rows as
    /// far as partial results are affordable, and then its columns, which changes no sum's order.
    fn scatter_rows(&self) -> Result<()> {
        let (len, width) = (self.c.len, self.width);
        let affordable = self.values.len() / ENTRIES_PER_PARTIAL_ELEMENT / len;
        let bands = self.task_count().min(affordable).clamp(1, MOST_PARTIAL_RESULTS);
        let useful = self.host.threads().div_ceil(bands).min(self.task_count());
        let strips = if width < STRIPS_FROM_WIDTH { 1 } else { useful };
        let mut partials = Buffer::<T>::zeros(bands * len)?;
        let shared = SharedSlice::new(&mut partials);
        self.host.for_each(bands * strips, &|task| {
            let band = task / strips;
            let columns = parallel::part(len / width, strips, task % strips);
            let first = band * len + columns.start * width;
            // SAFETY: each band has its own partial result, and each strip its own rows of that.
            let sums = unsafe { shared.part(first..first + columns.len() * width) };
            let rows = self.rows_of_task(bands, band);
            simd::dispatch(
                #[inline(always)]
                || match width {
                    1 => rows.for_each(|row| self.add_row(row, self.entries_of(row), 0, 1, sums)),
                    _ => {
                        for row in rows {
                            self.add_row(
                                row,
                                self.entries_among(row, &columns),
                                columns.start,
                                width,
                                sums,
                            );
                        }
                    }
                },
            );
        });
        let (sums, others) = partials.split_at_mut(len);
        for other in others.chunks_exact(len) {
            sums.iter_mut().zip(other).for_each(|(sum, &term)| *sum = *sum + term);
        }
        // SAFETY: the tasks are over.
        self.store(sums, unsafe { self.c.part(0..len) });
        Ok(())
    }

    #[inline(always)]
    fn entries_among(&self, row: usize, columns: &Range<usize>) -> Range<usize> {
        let all = self.entries_of(row);
        let count_before = |bound| {
            self.columns[all.clone()].partition_point(|&at| (Element::to_i64(at) as usize) < bound)
        };
        all.start + count_before(columns.start)..all.start + count_before(columns.end)
    }

    /// `sums` starts at the row of c for `first_column`.
    #[inline(always)]
    fn add_row(
        &self,
        row: usize,
        entries: Range<usize>,
        first_column: usize,
        width: usize,
        sums: &mut [T],
    ) {
        let b = &self.b[row * width..][..width];
        for (&column, &value) in self.columns[entries.clone()].iter().zip(&self.values[entries]) {
            let sums =
                &mut sums[(Element::to_i64(column) as usize - first_column) * width..][..width];
            for lane in 0..width {
                sums[lane] = sums[lane] + value * b[lane];
            }
        }
    }
}
