//! The transforms of F(4 × 4, 3 × 3), as Lavin and Gray set it out in "Fast Algorithms for
//! Convolutional Neural Networks" (2016), and their transposes for the gradient at the weights.
//!
//! They evaluate polynomials at 0, ±[`NEAR`], ±[`FAR`] and infinity. These points round several
//! times better than the usual ±1 and ±2, and cost no more with fused multiply-adds.
//!
//! Each function needs the processor to have `V`.
#![allow(unsafe_op_in_unsafe_fn)] // Nothing here but vector arithmetic, loads and stores.
#![allow(clippy::needless_range_loop)] // Constant indices keep the values in registers.

use super::super::vector::RealVector;

const NEAR: f64 = 0.625;
const FAR: f64 = 1.5;
const NEAR_2: f64 = NEAR * NEAR;
const FAR_2: f64 = FAR * FAR;

/// One over the product of a point's distances from the other finite ones.
const ZERO_WEIGHT: f64 = 1.0 / (NEAR_2 * FAR_2);
const NEAR_WEIGHT: f64 = 1.0 / (2.0 * NEAR_2 * (NEAR_2 - FAR_2));
const FAR_WEIGHT: f64 = 1.0 / (2.0 * FAR_2 * (FAR_2 - NEAR_2));

/// A linear map of one line of a square.
pub trait Transform<const FROM: usize, const TO: usize> {
    unsafe fn of<V: RealVector>(line: [V; FROM]) -> [V; TO];
}

/// `even ± point · odd`.
#[inline(always)]
unsafe fn either_side<V: RealVector>(even: V, point: f64, odd: V) -> [V; 2] {
    [odd.scaled_plus(point, even), odd.scaled_plus(-point, even)]
}

/// Bᵀ.
pub struct OfPixels;

impl Transform<6, 6> for OfPixels {
    #[inline(always)]
    unsafe fn of<V: RealVector>([d0, d1, d2, d3, d4, d5]: [V; 6]) -> [V; 6] {
        let near = either_side(d2.scaled_plus(-FAR_2, d4), NEAR, d1.scaled_plus(-FAR_2, d3));
        let far = either_side(d2.scaled_plus(-NEAR_2, d4), FAR, d1.scaled_plus(-NEAR_2, d3));
        let zero = d0.scaled_plus(NEAR_2 * FAR_2, d2.scaled_plus(-NEAR_2 - FAR_2, d4));
        let infinity = d1.scaled_plus(NEAR_2 * FAR_2, d3.scaled_plus(-NEAR_2 - FAR_2, d5));
        [zero, near[0], near[1], far[0], far[1], infinity]
    }
}

/// G.
pub struct OfWeights;

impl Transform<3, 6> for OfWeights {
    #[inline(always)]
    unsafe fn of<V: RealVector>([g0, g1, g2]: [V; 3]) -> [V; 6] {
        let near =
            either_side(g2.scaled_plus(NEAR_2, g0).scaled(NEAR_WEIGHT), NEAR * NEAR_WEIGHT, g1);
        let far = either_side(g2.scaled_plus(FAR_2, g0).scaled(FAR_WEIGHT), FAR * FAR_WEIGHT, g1);
        [g0.scaled(ZERO_WEIGHT), near[0], near[1], far[0], far[1], g2]
    }
}

/// Aᵀ.
pub struct ToWindows;

impl Transform<6, 4> for ToWindows {
    #[inline(always)]
    unsafe fn of<V: RealVector>([m0, m1, m2, m3, m4, m5]: [V; 6]) -> [V; 4] {
        let (near_even, near_odd) = (m1.plus(m2), m1.minus(m2));
        let (far_even, far_odd) = (m3.plus(m4), m3.minus(m4));
        [
            m0.plus(near_even).plus(far_even),
            near_odd.scaled_plus(NEAR, far_odd.scaled(FAR)),
            near_even.scaled_plus(NEAR_2, far_even.scaled(FAR_2)),
            near_odd.scaled_plus(NEAR_2 * NEAR, far_odd.scaled_plus(FAR_2 * FAR, m5)),
        ]
    }
}

/// A.
pub struct OfWindows;

impl Transform<4, 6> for OfWindows {
    #[inline(always)]
    unsafe fn of<V: RealVector>([y0, y1, y2, y3]: [V; 4]) -> [V; 6] {
        let near = either_side(y2.scaled_plus(NEAR_2, y0), NEAR, y3.scaled_plus(NEAR_2, y1));
        let far = either_side(y2.scaled_plus(FAR_2, y0), FAR, y3.scaled_plus(FAR_2, y1));
        [y0, near[0], near[1], far[0], far[1], y3]
    }
}

/// Gᵀ.
pub struct ToWeights;

impl Transform<6, 3> for ToWeights {
    #[inline(always)]
    unsafe fn of<V: RealVector>([u0, u1, u2, u3, u4, u5]: [V; 6]) -> [V; 3] {
        let (near_even, far_even) =
            (u1.plus(u2).scaled(NEAR_WEIGHT), u3.plus(u4).scaled(FAR_WEIGHT));
        let far_odd = u3.minus(u4).scaled(FAR * FAR_WEIGHT);
        [
            u0.scaled_plus(ZERO_WEIGHT, near_even.plus(far_even)),
            u1.minus(u2).scaled_plus(NEAR * NEAR_WEIGHT, far_odd),
            near_even.scaled_plus(NEAR_2, far_even.scaled_plus(FAR_2, u5)),
        ]
    }
}

/// A square of vectors in memory. The strides count elements.
#[derive(Clone, Copy)]
pub struct Square<T> {
    pub first: *mut T,
    pub row_stride: isize,
    pub column_stride: isize,
}

impl<T> Square<T> {
    /// Its vectors are `stride` apart, row by row.
    #[inline(always)]
    pub fn evenly(first: *mut T, side: isize, stride: isize) -> Self {
        Self { first, row_stride: side * stride, column_stride: stride }
    }

    #[inline(always)]
    fn at(&self, row: usize, column: usize) -> *mut T {
        self.first
            .wrapping_offset(row as isize * self.row_stride + column as isize * self.column_stride)
    }
}

/// Transforms the rows and then the columns of `source`, and gives `store` each vector with its
/// place in `target`.
///
/// # Safety
/// The processor has `V`, and `source` has `FROM` vectors each way.
#[inline(always)]
pub unsafe fn both_ways<V, F, const FROM: usize, const TO: usize>(
    source: Square<V::Element>,
    target: Square<V::Element>,
    mut store: impl FnMut(V, *mut V::Element),
) where
    V: RealVector,
    F: Transform<FROM, TO>,
{
    let mut halfway = [[V::zero(); TO]; FROM];
    for row in 0..FROM {
        let mut line = [V::zero(); FROM];
        for column in 0..FROM {
            line[column] = V::load(source.at(row, column));
        }
        halfway[row] = F::of(line);
    }
    for column in 0..TO {
        let mut line = [V::zero(); FROM];
        for row in 0..FROM {
            line[row] = halfway[row][column];
        }
        let transformed = F::of(line);
        for row in 0..TO {
            store(transformed[row], target.at(row, column));
        }
    }
}

/// # Safety
/// As for [`both_ways`], and `target` is writable, with `TO` vectors each way.
#[inline(always)]
pub unsafe fn transform<V, F, const FROM: usize, const TO: usize>(
    source: Square<V::Element>,
    target: Square<V::Element>,
) where
    V: RealVector,
    F: Transform<FROM, TO>,
{
    both_ways::<V, F, FROM, TO>(
        source,
        target,
        #[inline(always)]
        |vector, place| vector.store(place),
    );
}
