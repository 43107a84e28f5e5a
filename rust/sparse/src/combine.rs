//! Elementwise arithmetic between two sparse arrays.

use std::cmp::Ordering;

use nd4rs_core::{Result, ensure};
use nd4rs_host::Host;

use crate::Entries;
use crate::stored::rounded;
use crate::triplets::Triplets;

impl Entries {
    pub fn plus(&self, host: &Host, other: &Self) -> Result<Self> {
        self.combine(host, other, |a, b| a + b)
    }

    pub fn times(&self, host: &Host, other: &Self) -> Result<Self> {
        self.combine(host, other, |a, b| a * b)
    }

    /// Visits every place where either has an entry, so that infinity times nothing is NaN, as in a
    /// dense array. The result has this array's format, and no zeros.
    fn combine(
        &self,
        host: &Host,
        other: &Self,
        formula: impl Fn(f64, f64) -> f64,
    ) -> Result<Self> {
        ensure!(self.shape == other.shape, "{self} and {other} differ in shape");
        ensure!(
            self.dtype() == other.dtype(),
            "{self} and {other} differ in type: castTo() one of them"
        );
        let left = self.triplets(host, 0..self.nnz())?;
        let right = other.triplets(host, 0..other.nnz())?;
        let mut result = Triplets::with_capacity(&self.shape, left.len() + right.len())?;
        let (mut i, mut j) = (0, 0);
        loop {
            let order = match (i < left.len(), j < right.len()) {
                (true, true) => left.compare(i, &right, j),
                (true, false) => Ordering::Less,
                (false, true) => Ordering::Greater,
                (false, false) => return result.store_sorted(host, self.dtype(), self.format()),
            };
            let a = if order.is_le() { left.values[i] } else { 0.0 };
            let b = if order.is_ge() { right.values[j] } else { 0.0 };
            let value = rounded(formula(a, b), self.dtype());
            if value != 0.0 {
                result.push(
                    if order.is_le() { left.coordinates(i) } else { right.coordinates(j) },
                    value,
                )?;
            }
            i += usize::from(order.is_le());
            j += usize::from(order.is_ge());
        }
    }
}
