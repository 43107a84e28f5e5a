//! An orthogonal matrix Q as a product of Householder reflections, in faer's blocks. Each column
//! that they are applied to is independent of the others, so threads share those.

use faer::dyn_stack::MemStack;
use faer::linalg::householder::{
    apply_block_householder_sequence_on_the_left_in_place_scratch as reflect_scratch,
    apply_block_householder_sequence_on_the_left_in_place_with_conj as reflect,
    apply_block_householder_sequence_transpose_on_the_left_in_place_with_conj as reflect_back,
};
use faer::linalg::matmul::matmul;
use faer::linalg::qr::no_pivoting::factor::recommended_block_size;
use faer::{Accum, Conj, MatMut, MatRef, Par};
use nd4rs_core::Result;
use nd4rs_host::Host;

use crate::blocks::try_for_column_blocks;
use crate::stack::{Stack, clear_above_diagonal, scratch, set_identity};

#[derive(Clone, Copy)]
pub struct Reflections<'a> {
    /// Each reflection's vector is a column, below a diagonal that is taken to be ones.
    pub vectors: MatRef<'a, f64>,
    /// The triangular factor of each block of reflections, side by side.
    pub factors: MatRef<'a, f64>,
}

impl Reflections<'_> {
    /// target = Q·target.
    pub fn apply(self, host: &Host, target: MatMut<f64>) -> Result<()> {
        try_for_column_blocks(host, target, self.work_per_column(), &|_, block| {
            self.run(false, block)
        })
    }

    /// target = Qᵀ·target.
    pub fn undo(self, host: &Host, target: MatMut<f64>) -> Result<()> {
        try_for_column_blocks(host, target, self.work_per_column(), &|_, block| {
            self.run(true, block)
        })
    }

    /// Writes the first columns of Q.
    pub fn write(self, host: &Host, mut q: MatMut<f64>) -> Result<()> {
        set_identity(q.as_mut());
        try_for_column_blocks(host, q, self.work_per_column(), &|start, block| {
            // A reflection leaves the identity's earlier columns as they are.
            let end = (start + block.ncols()).next_multiple_of(self.factors.nrows());
            let count = end.min(self.factors.ncols());
            let [vectors, factors] = [self.vectors, self.factors].map(|all| all.subcols(0, count));
            Self { vectors, factors }.run(false, block)
        })
    }

    fn work_per_column(self) -> usize {
        2 * self.vectors.nrows() * self.vectors.ncols()
    }

    fn run(self, is_transposed: bool, target: MatMut<f64>) -> Result<()> {
        let needed = reflect_scratch::<f64>(target.nrows(), self.factors.nrows(), target.ncols());
        let mut memory = scratch(needed)?;
        let apply = if is_transposed { reflect_back } else { reflect };
        apply(self.vectors, self.factors, Conj::No, target, Par::Seq, MemStack::new(&mut memory));
        Ok(())
    }
}

/// The factors of the reflections I − v·vᵀ/τ, given each τ. Their vectors lie under the diagonal of
/// `basis`, the rest of which is overwritten.
pub fn block_factors(host: &Host, mut basis: MatMut<f64>, divisors: &[f64]) -> Result<Stack<f64>> {
    let block = recommended_block_size::<f64>(basis.nrows(), basis.ncols());
    let mut factors = Stack::new(host, &[], block, basis.ncols())?;
    clear_above_diagonal(basis.as_mut());
    basis.as_mut().diagonal_mut().fill(1.0);
    // A block's factor is the inner products of its vectors, with each τ on the diagonal.
    for (divisors, start) in divisors.chunks(block).zip((0..).step_by(block)) {
        let columns = start..start + divisors.len();
        let vectors = basis.as_ref().get(start.., columns.clone());
        let mut factor = factors.only().get_mut(..divisors.len(), columns);
        matmul(factor.as_mut(), Accum::Replace, vectors.transpose(), vectors, 1.0, Par::Seq);
        divisors.iter().enumerate().for_each(|(i, &divisor)| factor[(i, i)] = divisor);
    }
    Ok(factors)
}
