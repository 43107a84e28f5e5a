//! Interned shape descriptions. Equal words give the same [`Shape`] for as long as anybody holds
//! it.

use std::sync::{Arc, LazyLock};

use dashmap::DashMap;

use crate::memory::{Contents, Storage};
use crate::{DType, Dims, Layout, Order, Result, Strides, ensure, invalid};

const EMPTY_BIT: i64 = 1 << 3;

/// As in NumPy.
const MOST_AXES: usize = 64;

pub fn check_rank(rank: usize) -> Result<()> {
    ensure!(rank <= MOST_AXES, "a shape has {rank} axes, and the most is {MOST_AXES}");
    Ok(())
}

/// ND4J's shape information, checked and parsed once.
pub struct Shape {
    /// Rank, shape, strides, extras, element-wise stride, order.
    words: Arc<[i64]>,
    /// A copy of the words for Java's `DataBuffer`. Kernels never read it, so a stray write there
    /// harms none.
    published: Storage,
    dtype: Option<DType>,
    layout: Layout,
}

impl Shape {
    fn parse(words: &[i64]) -> Result<Self> {
        let rank = words.len().saturating_sub(4) / 2;
        ensure!(
            words.len() == 2 * rank + 4 && words[0] == rank as i64,
            "{words:?} is not shape information"
        );
        check_rank(rank)?;
        let sizes = &words[1..=rank];
        let strides = &words[rank + 1..=2 * rank];
        let extras = words[2 * rank + 1];
        let shape: Dims = sizes
            .iter()
            .map(|&size| {
                usize::try_from(size).map_err(|_| invalid!("shape {sizes:?} has a negative side"))
            })
            .collect::<Result<_>>()?;
        let strides: Strides = strides.iter().map(|&stride| stride as isize).collect();
        // ND4J can mark any shape as empty, rank 0 above all; here emptiness always shows as a zero
        // side.
        let marked_only = extras & EMPTY_BIT != 0 && !shape.contains(&0);
        let layout =
            if marked_only { Layout::new(&[0], &[1]) } else { Layout::new(&shape, &strides) }?;
        let published = Storage::allocate(size_of_val(words), Contents::Any)?;
        // SAFETY: the storage is new, aligned and exactly as long as the words.
        unsafe {
            published.host().cast::<i64>().copy_from_nonoverlapping(words.as_ptr(), words.len())
        };
        Ok(Self { words: words.into(), published, dtype: DType::from_extras(extras), layout })
    }

    /// A row-major shape that is not interned, for an array that Java never sees.
    pub fn row_major(dtype: DType, shape: &[usize]) -> Result<Self> {
        let layout = Layout::dense(shape, Order::RowMajor)?;
        let mut words = vec![shape.len() as i64];
        words.extend(shape.iter().map(|&side| side as i64));
        words.extend(layout.strides().iter().map(|&stride| stride as i64));
        words.extend([dtype.extras(), 1, b'c'.into()]);
        Self::parse(&words)
    }

    #[inline]
    pub fn dtype(&self) -> Result<DType> {
        self.dtype.ok_or_else(|| invalid!("an operand is neither numeric nor BOOL"))
    }

    #[inline]
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    pub fn published(&self) -> &Storage {
        &self.published
    }
}

static SHAPES: LazyLock<DashMap<Arc<[i64]>, Arc<Shape>>> = LazyLock::new(DashMap::new);

/// Every result must go back through [`release`].
pub fn intern(words: &[i64]) -> Result<Arc<Shape>> {
    if let Some(known) = SHAPES.get(words) {
        return Ok(Arc::clone(&known));
    }
    let shape = Shape::parse(words)?;
    Ok(Arc::clone(&SHAPES.entry(Arc::clone(&shape.words)).or_insert_with(|| Arc::new(shape))))
}

/// Gives up one hold on a shape, and forgets the shape if that was the last.
pub fn release(shape: Arc<Shape>) {
    let words = Arc::clone(&shape.words);
    // Dropping under the shard's lock stops two releases from each leaving the removal to the
    // other.
    SHAPES.remove_if(&words, |_, cached| {
        drop(shape);
        Arc::strong_count(cached) == 1
    });
}

/// Frees every shape, whoever holds it.
///
/// # Safety
/// No result of [`intern`] is ever used, released or dropped again.
pub unsafe fn release_all() {
    SHAPES.retain(|_, shape| {
        for _ in 1..Arc::strong_count(shape) {
            // SAFETY: this is the count of a hold that its owner will never give up.
            unsafe { Arc::decrement_strong_count(Arc::as_ptr(shape)) };
        }
        false
    });
    SHAPES.shrink_to_fit();
}

/// The number of distinct shapes that are held.
pub fn live_count() -> usize {
    SHAPES.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    const FLOAT: i64 = 1 << 13;

    #[test]
    fn equal_words_share_a_shape_until_the_last_release() {
        let words = [2, 3, 71, 71, 1, FLOAT, 1, 99];
        let (first, second) = (intern(&words).unwrap(), intern(&words).unwrap());
        assert!(Arc::ptr_eq(&first, &second));
        assert_eq!((first.dtype().unwrap(), first.layout().len()), (DType::F32, 213));
        release(first);
        assert!(SHAPES.contains_key(words.as_slice()));
        release(second);
        assert!(!SHAPES.contains_key(words.as_slice()));
    }

    #[test]
    fn a_rank_zero_empty_array_has_no_elements() {
        assert!(intern(&[0, FLOAT | EMPTY_BIT, 1, 99]).unwrap().layout().is_empty());
    }

    #[test]
    fn malformed_words_are_refused() {
        for words in
            [&[][..], &[1, 2, 1, FLOAT, 99], &[2, 2, 1, FLOAT, 1, 99], &[1, -2, 1, FLOAT, 1, 99]]
        {
            assert!(intern(words).is_err(), "{words:?}");
        }
    }
}
