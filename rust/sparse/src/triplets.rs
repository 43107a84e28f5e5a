use std::cmp::Ordering;

use nd4rs_core::{DType, Dims, Result, ensure};
use nd4rs_host::Host;

use crate::buffer::Buffer;
use crate::stored::{Indices, Values};
use crate::{Entries, Format};

/// Entries on their way to being stored, in any order and perhaps repeated. LONG and DOUBLE hold
/// every stored type exactly, so whatever rearranges entries is written and compiled once, for this
/// form.
pub struct Triplets {
    pub shape: Dims,
    pub axes: Vec<Buffer<i64>>,
    pub values: Buffer<f64>,
}

impl Triplets {
    pub fn with_capacity(shape: &[usize], capacity: usize) -> Result<Self> {
        let axes = shape.iter().map(|_| Buffer::with_capacity(capacity)).collect::<Result<_>>()?;
        Ok(Self { shape: shape.into(), axes, values: Buffer::with_capacity(capacity)? })
    }

    pub fn len(&self) -> usize {
        self.values.len()
    }

    #[inline]
    pub fn push(&mut self, coordinates: impl IntoIterator<Item = i64>, value: f64) -> Result<()> {
        self.axes
            .iter_mut()
            .zip(coordinates)
            .try_for_each(|(axis, coordinate)| axis.push(coordinate))?;
        self.values.push(value)
    }

    #[inline]
    pub fn coordinates(&self, position: usize) -> impl Iterator<Item = i64> {
        self.axes.iter().map(move |axis| axis[position])
    }

    #[inline]
    pub fn compare(&self, position: usize, other: &Self, other_position: usize) -> Ordering {
        self.coordinates(position).cmp(other.coordinates(other_position))
    }

    /// Checks the coordinates, sorts the entries, and sums those that repeat.
    pub fn store(self, host: &Host, dtype: DType, format: Format) -> Result<Entries> {
        for (axis, (coordinates, &side)) in self.axes.iter().zip(&self.shape).enumerate() {
            let count = coordinates.len();
            ensure!(count == self.len(), "there are {} values, but {count} indices", self.len());
            if let Some(entry) = coordinates.iter().position(|&at| !(0..side as i64).contains(&at))
            {
                let (at, shape) = (coordinates[entry], &self.shape);
                return Err(nd4rs_core::invalid!(
                    "entry {entry} has index {at} on axis {axis}, outside {shape:?}"
                ));
            }
        }
        if (1..self.len()).all(|next| self.compare(next - 1, &self, next).is_lt()) {
            return self.store_sorted(host, dtype, format);
        }
        self.into_sorted()?.store_sorted(host, dtype, format)
    }

    fn into_sorted(self) -> Result<Self> {
        let order = self.sorted_positions()?;
        let pick = |axis: Buffer<i64>| {
            Buffer::collect(order.iter().map(|&position| axis[position as usize]))
        };
        let mut sorted = Self {
            axes: self.axes.into_iter().map(pick).collect::<Result<_>>()?,
            values: Buffer::collect(order.iter().map(|&position| self.values[position as usize]))?,
            shape: self.shape,
        };
        let mut last = 0;
        for next in 1..sorted.len() {
            if sorted.compare(last, &sorted, next).is_eq() {
                sorted.values[last] += sorted.values[next];
            } else {
                last += 1;
                sorted.axes.iter_mut().for_each(|axis| axis[last] = axis[next]);
                sorted.values[last] = sorted.values[next];
            }
        }
        sorted.axes.iter_mut().for_each(|axis| axis.set_len(last + 1));
        sorted.values.set_len(last + 1);
        Ok(sorted)
    }

    /// A stable order. A counting sort on the first axis leaves short runs, which a transpose
    /// leaves sorted already.
    fn sorted_positions(&self) -> Result<Buffer<i64>> {
        let Some(leading) = self.axes.first() else {
            return Buffer::collect((0..self.len()).map(|k| k as i64));
        };
        // Neighbouring rows share a bucket if there are more rows than entries, so that memory
        // follows the entries.
        let shift = self.shape[0].ilog2().saturating_sub(self.len().ilog2());
        let mut next =
            starts(leading.iter().map(|row| row >> shift), (self.shape[0] >> shift) + 1)?;
        let mut order = Buffer::with_len(self.len())?;
        for (row, position) in leading.iter().zip(0..) {
            let slot = &mut next[(row >> shift) as usize];
            order[*slot as usize] = position;
            *slot += 1;
        }
        let mut start = 0;
        for &end in next.iter() {
            let bucket: &mut [i64] = &mut order[start..end as usize];
            bucket.sort_unstable_by(|&a, &b| {
                self.compare(a as usize, self, b as usize).then(a.cmp(&b))
            });
            start = end as usize;
        }
        Ok(order)
    }

    /// Stores entries that already are as [`Entries`] needs them.
    pub fn store_sorted(self, host: &Host, dtype: DType, format: Format) -> Result<Entries> {
        let is_csr = format == Format::Csr;
        ensure!(
            !is_csr || self.shape.len() == 2,
            "CSR needs a matrix, and not shape {:?}",
            self.shape
        );
        let values = Values::new(host, &self.values, dtype)?;
        let pointers =
            is_csr.then(|| starts(self.axes[0].iter().copied(), self.shape[0])).transpose()?;
        let listed = self.axes.iter().zip(&self.shape).skip(is_csr.into());
        let axes = listed
            .map(|(coordinates, &side)| Indices::new(host, coordinates, side))
            .collect::<Result<_>>()?;
        Ok(Entries { shape: self.shape, pointers, axes, values, cache: Default::default() })
    }
}

/// Where each of `count` groups starts once entries of these groups are sorted, and where the last
/// one ends.
pub fn starts(groups: impl Iterator<Item = i64>, count: usize) -> Result<Buffer<i64>> {
    let mut starts = Buffer::<i64>::zeros(count + 1)?;
    groups.for_each(|group| starts[group as usize + 1] += 1);
    (0..count).for_each(|group| starts[group + 1] += starts[group]);
    Ok(starts)
}
