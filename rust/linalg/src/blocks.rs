//! Shares the columns of a matrix out among the pool's threads.

use std::sync::OnceLock;

use faer::MatMut;
use nd4rs_core::Result;
use nd4rs_host::{Host, parallel};

/// Multiply-adds below which one thread is quicker.
pub const PARALLEL_FROM: usize = 2 << 20;
/// Every block packs the operand that all share, which costs little once blocks are this wide.
const EFFICIENT_WIDTH: usize = 128;
const LEAST_WIDTH: usize = 16;

/// Runs `task` on blocks of columns, each with the index of its first. The blocks depend on the
/// sizes alone.
pub fn for_column_blocks<T: Send + Sync>(
    host: &Host,
    matrix: MatMut<T>,
    work_per_column: usize,
    task: &(dyn Fn(usize, MatMut<T>) + Sync),
) {
    let columns = matrix.ncols();
    if columns < 2 * LEAST_WIDTH || columns.saturating_mul(work_per_column) < PARALLEL_FROM {
        return task(0, matrix);
    }
    let (blocks, whole) = ((columns / EFFICIENT_WIDTH).max(2), matrix.as_ref());
    host.for_each(blocks, &|index| {
        let own = parallel::part(columns, blocks, index);
        // SAFETY: the matrix is borrowed exclusively, and the blocks are disjoint.
        task(own.start, unsafe { whole.subcols(own.start, own.len()).const_cast() });
    });
}

/// As [`for_column_blocks`], for a task that can fail.
pub fn try_for_column_blocks<T: Send + Sync>(
    host: &Host,
    matrix: MatMut<T>,
    work_per_column: usize,
    task: &(dyn Fn(usize, MatMut<T>) -> Result<()> + Sync),
) -> Result<()> {
    let failure = OnceLock::new();
    for_column_blocks(host, matrix, work_per_column, &|start, block| {
        if let Err(error) = task(start, block) {
            failure.get_or_init(|| error);
        }
    });
    failure.into_inner().map_or(Ok(()), Err)
}
