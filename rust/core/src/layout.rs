use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use crate::{Result, ensure, invalid};

pub type Dims = SmallVec<[usize; 6]>;
pub type Strides = SmallVec<[isize; 6]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// ND4J's 'c'.
    RowMajor,
    /// ND4J's 'f'.
    ColumnMajor,
}

/// Keeps every byte offset, and sums of a few of them, far inside `isize`.
const MAX_ELEMENTS: usize = isize::MAX as usize >> 7;

/// A shape and its strides in elements. Making one checks that nothing derived from it can
/// overflow.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    shape: Dims,
    strides: Strides,
    len: usize,
    reach: Range<isize>,
    row_major: bool,
    column_major: bool,
}

impl Layout {
    pub fn new(shape: &[usize], strides: &[isize]) -> Result<Self> {
        ensure!(
            shape.len() == strides.len(),
            "shape {shape:?} and strides {strides:?} differ in rank"
        );
        let len = element_count(shape)?;
        let mut reach = 0..isize::from(len > 0);
        for (&size, &stride) in shape.iter().zip(strides).filter(|_| len > 0) {
            let far = stride.saturating_mul(size as isize - 1);
            let end = if far < 0 { &mut reach.start } else { &mut reach.end };
            *end = end.saturating_add(far);
            ensure!(
                end.unsigned_abs() <= MAX_ELEMENTS,
                "strides {strides:?} of shape {shape:?} reach too far"
            );
        }
        let axes = || shape.iter().copied().zip(strides.iter().copied());
        Ok(Self {
            shape: short_copy(shape),
            strides: short_copy(strides),
            len,
            reach,
            row_major: len == 0 || has_no_gaps(axes().rev()),
            column_major: len == 0 || has_no_gaps(axes()),
        })
    }

    pub fn dense(shape: &[usize], order: Order) -> Result<Self> {
        match order {
            Order::RowMajor => Self::dense_along(shape, (0..shape.len()).rev()),
            Order::ColumnMajor => Self::dense_along(shape, 0..shape.len()),
        }
    }

    /// A layout without gaps, whose axes lie in memory in the given sequence, innermost first.
    pub fn dense_along(
        shape: &[usize],
        innermost_first: impl Iterator<Item = usize>,
    ) -> Result<Self> {
        element_count(shape)?;
        let mut strides: Strides = short_list(shape.len(), |_| 0);
        let mut step = 1;
        for axis in innermost_first {
            strides[axis] = step;
            step *= shape[axis].max(1) as isize;
        }
        Self::new(shape, &strides)
    }

    #[inline]
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    #[inline]
    pub fn strides(&self) -> &[isize] {
        &self.strides
    }

    #[inline]
    pub fn rank(&self) -> usize {
        self.shape.len()
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The element offsets that the layout touches, counted from its first element.
    #[inline]
    pub fn reach(&self) -> Range<isize> {
        self.reach.clone()
    }

    /// Whether the elements lie side by side in that order. Vectors without gaps are dense in both.
    #[inline]
    pub fn is_dense(&self, order: Order) -> bool {
        match order {
            Order::RowMajor => self.row_major,
            Order::ColumnMajor => self.column_major,
        }
    }

    /// Whether the elements fill their reach.
    #[inline]
    pub fn fills_reach(&self) -> bool {
        self.len == self.reach.len() && !self.repeats_elements()
    }

    /// Whether the layout is dense in one of the orders, and `other` has its shape and is dense in
    /// the same.
    #[inline]
    pub fn is_dense_like(&self, other: &Self) -> bool {
        ((self.row_major && other.row_major) || (self.column_major && other.column_major))
            && (std::ptr::eq(self, other) || self.shape().iter().eq(other.shape()))
    }

    /// The order in which a result made from this array should lie.
    #[inline]
    pub fn order(&self) -> Order {
        if self.column_major && !self.row_major { Order::ColumnMajor } else { Order::RowMajor }
    }

    /// Whether some axis is a broadcast, which makes the layout unfit for an output.
    #[inline]
    pub fn repeats_elements(&self) -> bool {
        !self.row_major
            && self.shape.iter().zip(&self.strides).any(|(&size, &stride)| size > 1 && stride == 0)
    }

    /// The stride along `axis` of a shape of `rank` axes to which this layout is broadcast.
    #[inline]
    pub fn broadcast_stride(&self, axis: usize, rank: usize) -> isize {
        match (axis + self.rank()).checked_sub(rank) {
            Some(own) if self.shape[own] != 1 => self.strides[own],
            _ => 0,
        }
    }

    /// Keeps the given axes in the given sequence: a permutation, or a sub-array at index 0 of the
    /// other axes.
    pub fn select(&self, axes: impl IntoIterator<Item = usize>) -> Result<Self> {
        let (mut shape, mut strides) = (Dims::new(), Strides::new());
        for axis in axes {
            shape.push(self.shape()[axis]);
            strides.push(self.strides()[axis]);
        }
        Self::new(&shape, &strides)
    }

    /// The first `size` positions along `axis`.
    pub fn shortened(&self, axis: usize, size: usize) -> Result<Self> {
        let mut shape = self.shape.clone();
        shape[axis] = size.min(shape[axis]);
        Self::new(&shape, &self.strides)
    }

    /// The same elements in row-major sequence under another shape, if strides can express that.
    pub fn reshaped(&self, shape: &[usize]) -> Option<Self> {
        if element_count(shape).ok()? != self.len {
            return None;
        }
        if self.row_major {
            return Self::dense(shape, Order::RowMajor).ok();
        }
        // From the innermost axis out, each new axis takes its elements from a run of evenly spaced
        // old ones.
        let mut old = self.shape.iter().zip(&self.strides).rev().filter(|axis| *axis.0 != 1);
        let mut strides: Strides = smallvec![0; shape.len()];
        let (mut run, mut step) = (1, 0);
        for (&size, stride) in shape.iter().zip(&mut strides).rev() {
            while run % size != 0 {
                let (&old_size, &old_stride) = old.next()?;
                if run == 1 {
                    step = old_stride;
                } else if old_stride != step * run as isize {
                    return None;
                }
                run *= old_size;
            }
            *stride = step;
            step *= size as isize;
            run /= size;
        }
        Self::new(shape, &strides).ok()
    }
}

/// Fills all of the inline array, which is quicker than a call of `memcpy` for a part of it.
#[inline(always)]
fn short_list<T: Copy + Default>(len: usize, item: impl Fn(usize) -> T) -> SmallVec<[T; 6]> {
    if len > 6 {
        return (0..len).map(item).collect();
    }
    SmallVec::from_buf_and_len(
        std::array::from_fn(|i| if i < len { item(i) } else { T::default() }),
        len,
    )
}

#[inline(always)]
fn short_copy<T: Copy + Default>(items: &[T]) -> SmallVec<[T; 6]> {
    short_list(items.len(), |i| items[i])
}

fn element_count(shape: &[usize]) -> Result<usize> {
    // Zero sides count as one here, so that the strides of an empty array cannot overflow either.
    let bound = shape.iter().fold(1_usize, |product, &size| product.saturating_mul(size.max(1)));
    ensure!(bound <= MAX_ELEMENTS, "shape {shape:?} has too many elements");
    Ok(if shape.contains(&0) { 0 } else { bound })
}

fn has_no_gaps(innermost_first: impl Iterator<Item = (usize, isize)>) -> bool {
    let mut expected = 1;
    innermost_first.filter(|axis| axis.0 != 1).all(|(size, stride)| {
        let fits = stride == expected;
        expected *= size as isize;
        fits
    })
}

/// NumPy's broadcasting rule.
#[inline]
pub fn broadcast_shapes(a: &[usize], b: &[usize]) -> Result<Dims> {
    let (long, short) = if a.len() >= b.len() { (a, b) } else { (b, a) };
    let mut shape = Dims::from_slice(long);
    for (size, &other) in shape.iter_mut().rev().zip(short.iter().rev()) {
        if *size == 1 {
            *size = other;
        } else if other != 1 && other != *size {
            return Err(invalid!("shapes {a:?} and {b:?} cannot be broadcast together"));
        }
    }
    Ok(shape)
}

/// Whether `shape` broadcasts to `target`. Surplus leading axes of size one are allowed.
#[inline]
pub fn broadcasts_to(shape: &[usize], target: &[usize]) -> bool {
    let mut targets = target.iter().rev();
    shape.iter().rev().all(|size| targets.next() == Some(size) || *size == 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn offsets(layout: &Layout) -> Vec<isize> {
        layout.shape().iter().zip(layout.strides()).fold(vec![0], |outer, (&size, &stride)| {
            outer
                .iter()
                .flat_map(|base| (0..size as isize).map(move |i| base + i * stride))
                .collect()
        })
    }

    #[test]
    fn overflowing_shapes_and_strides_are_refused() {
        assert!(Layout::dense(&[1 << 32, 1 << 32], Order::RowMajor).is_err());
        assert!(Layout::dense(&[0, 1 << 40, 1 << 40], Order::RowMajor).is_err());
        assert!(Layout::new(&[3], &[isize::MAX]).is_err());
        assert!(Layout::new(&[3], &[isize::MIN]).is_err());
    }

    #[test]
    fn reach_covers_negative_strides() {
        assert_eq!(Layout::new(&[3, 4], &[-10, 2]).unwrap().reach(), -20..7);
    }

    #[test]
    #[cfg_attr(miri, ignore = "it is long, and runs no unsafe code")]
    fn a_reshape_visits_the_same_offsets() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut views = 0;
        for _ in 0..3000 {
            let shape: Vec<usize> =
                (0..3).map(|_| *random.choice(&[1, 2, 4, 6]).unwrap()).collect();
            let padded: Vec<usize> = shape.iter().map(|size| size + random.usize(0..2)).collect();
            let layout =
                Layout::new(&shape, Layout::dense(&padded, Order::RowMajor).unwrap().strides())
                    .unwrap();
            let first = *random.choice(&[1, 2, 3, 4]).unwrap();
            let target = [first, 1, layout.len() / first];
            if let Some(reshaped) = layout.reshaped(&target) {
                assert_eq!(offsets(&reshaped), offsets(&layout), "{layout:?} as {target:?}");
                views += usize::from(!layout.is_dense(Order::RowMajor));
            }
        }
        assert!(views > 100, "only {views} strided cases became views");
    }

    #[test]
    fn broadcasting_follows_numpy() {
        assert_eq!(broadcast_shapes(&[3, 1], &[2, 1, 0]).unwrap().as_slice(), [2, 3, 0]);
        assert!(broadcast_shapes(&[3, 7], &[3]).is_err());
        assert!(broadcasts_to(&[1, 1, 7], &[3, 7]));
        assert!(!broadcasts_to(&[2, 1, 7], &[3, 7]));
    }
}
