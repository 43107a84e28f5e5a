//! Index spaces: the sides that a kernel's threads count through, with each operand's stride along
//! them.

use nd4rs_core::View;
use smallvec::SmallVec;

const MOST_AXES: usize = 8;

/// A side, and the operands' strides along it.
pub type Axis<const N: usize> = (usize, [isize; N]);

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Space<const N: usize> {
    pub count: usize,
    pub rank: usize,
    pub sides: [usize; MOST_AXES],
    pub strides: [[isize; N]; MOST_AXES],
}

/// The axes of `shape`, to which the views broadcast. Operands beyond the views stay in place.
pub fn axes_of<const N: usize>(
    shape: &[usize],
    views: &[View],
) -> impl DoubleEndedIterator<Item = Axis<N>> + ExactSizeIterator + Clone {
    shape.iter().enumerate().map(move |(axis, &side)| {
        (
            side,
            std::array::from_fn(|i| {
                views.get(i).map_or(0, |view| view.broadcast_stride(axis, shape.len()))
            }),
        )
    })
}

/// Those of the axes that have this mark.
pub fn marked<const N: usize>(
    axes: impl DoubleEndedIterator<Item = Axis<N>> + ExactSizeIterator,
    marks: &[bool],
    mark: bool,
) -> impl DoubleEndedIterator<Item = Axis<N>> {
    axes.zip(marks).filter(move |axis| *axis.1 == mark).map(|axis| axis.0)
}

impl<const N: usize> Space<N> {
    /// Outermost first.
    pub fn axes(&self) -> impl DoubleEndedIterator<Item = Axis<N>> {
        (0..self.rank).rev().map(|axis| (self.sides[axis], self.strides[axis]))
    }

    /// Counts in row-major order. There is none if too many axes remain once all that can be are
    /// fused.
    pub fn in_order(outermost_first: impl DoubleEndedIterator<Item = Axis<N>>) -> Option<Self> {
        let mut space =
            Self { count: 1, rank: 0, sides: [1; MOST_AXES], strides: [[0; N]; MOST_AXES] };
        for (side, strides) in outermost_first.rev().filter(|axis| axis.0 != 1) {
            space.count *= side;
            let continues = |inner: usize| {
                (0..N).all(|i| {
                    space.strides[inner][i].checked_mul(space.sides[inner] as isize)
                        == Some(strides[i])
                })
            };
            match space.rank.checked_sub(1).filter(|&inner| continues(inner)) {
                Some(inner) => space.sides[inner] *= side,
                None => {
                    (*space.sides.get_mut(space.rank)?, space.strides[space.rank]) =
                        (side, strides);
                    space.rank += 1;
                }
            }
        }
        if space.count == 0 {
            space.rank = 0;
        }
        Some(space)
    }

    /// Counts through the first operand's memory, so that neighbouring threads touch neighbouring
    /// addresses.
    pub fn in_memory_order(axes: impl Iterator<Item = Axis<N>>) -> Option<Self> {
        let mut axes: SmallVec<[Axis<N>; MOST_AXES]> = axes.collect();
        axes.sort_by_key(|axis| std::cmp::Reverse(axis.1[0].unsigned_abs()));
        Self::in_order(axes.into_iter())
    }

    /// The distance between the first operand's neighbouring elements. One element has no
    /// neighbour.
    pub fn closest(&self) -> usize {
        if self.rank == 0 { usize::MAX } else { self.strides[0][0].unsigned_abs() }
    }
}
