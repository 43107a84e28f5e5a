//! Gathers and scatters.

use nd4rs_core::{Access, Layout, Output, Result, Strided, View};

/// How an update changes the value that is there.
#[repr(i64)]
#[derive(Clone, Copy, PartialEq)]
pub enum Combine {
    Replace,
    Add,
    Subtract,
    Multiply,
    Divide,
    ReverseSubtract,
    ReverseDivide,
    Max,
    Min,
}

/// Slices of one shape, at listed places in an array.
pub struct Picks {
    pub each: Layout,
    /// The distance in elements from the array's first element to that of each slice.
    pub starts: Vec<isize>,
}

impl Picks {
    /// The first slice's place in `whole`, as if it started where `whole` does.
    ///
    /// # Panics
    /// If any slice reaches outside `whole`.
    pub fn checked_in<'a, A: Access>(&'a self, whole: Strided<'a, A>) -> Strided<'a, A> {
        let widen = |(low, high), &start: &isize| (start.min(low), start.max(high));
        let (low, high) = self.starts.iter().fold((0, 0), widen);
        whole.part(low, &self.each);
        whole.part(high, &self.each);
        whole.relaid(&self.each)
    }

    pub fn is_empty(&self) -> bool {
        self.starts.is_empty() || self.each.is_empty()
    }

    /// The layout of the slices of `listed` along `axis`, which has one for each pick.
    pub fn slices_of(&self, listed: &Layout, axis: usize) -> Result<Layout> {
        listed.select((0..listed.rank()).filter(|&other| other != axis))
    }
}

/// Pairs of slices that lie inside two arrays of one type, which do not overlap. On one side the
/// slices are picked, and on the other they are all those along an axis.
pub struct PickedSlices<'a> {
    target: Output<'a>,
    source: View<'a>,
    starts: &'a [isize],
    step: isize,
    is_gather: bool,
}

impl<'a> PickedSlices<'a> {
    /// `each` is [`Picks::slices_of`] the target.
    pub fn gather(
        source: View<'a>,
        picks: &'a Picks,
        target: Output<'a>,
        axis: usize,
        each: &'a Layout,
    ) -> Self {
        let step = Self::checked_step(picks, target.view(), axis, each, source);
        let (target, source) = (target.relaid(each), picks.checked_in(source));
        Self { target, source, starts: &picks.starts, step, is_gather: true }
    }

    /// `each` is [`Picks::slices_of`] the source.
    pub fn scatter(
        source: View<'a>,
        axis: usize,
        each: &'a Layout,
        target: Output<'a>,
        picks: &'a Picks,
    ) -> Self {
        let step = Self::checked_step(picks, source, axis, each, target.view());
        let (target, source) = (picks.checked_in(target), source.relaid(each));
        Self { target, source, starts: &picks.starts, step, is_gather: false }
    }

    fn checked_step(
        picks: &Picks,
        listed: View,
        axis: usize,
        each: &Layout,
        picked: View,
    ) -> isize {
        let (count, step) = (listed.shape()[axis], listed.strides()[axis]);
        assert!(
            each.shape() == picks.each.shape() && count == picks.starts.len(),
            "the slices do not pair"
        );
        assert!(
            listed.dtype() == picked.dtype() && !listed.overlaps(&picked),
            "the arrays do not pair"
        );
        listed.part(count.saturating_sub(1) as isize * step, each);
        step
    }

    /// The target's and the source's slice at distance zero.
    pub fn origins(&self) -> (Output<'a>, View<'a>) {
        (self.target, self.source)
    }

    /// Where the picked slices start.
    pub fn starts(&self) -> &'a [isize] {
        self.starts
    }

    /// The distance between the slices that are not picked.
    pub fn step(&self) -> isize {
        self.step
    }

    /// Whether the source is the side that is picked.
    pub fn is_gather(&self) -> bool {
        self.is_gather
    }

    /// For each pair, the distances in elements of its target and its source from their origins.
    pub fn distances(&self) -> impl Iterator<Item = (isize, isize)> {
        let listed = (0..).map(|number| number * self.step);
        let order =
            |(listed, &picked)| if self.is_gather { (listed, picked) } else { (picked, listed) };
        listed.zip(self.starts).map(order)
    }
}

/// The offset of the element that is `number`th, in row-major order, along the first `rank` axes.
pub fn offset_of(layout: &Layout, rank: usize, mut number: usize) -> isize {
    let mut offset = 0;
    for (&size, &stride) in layout.shape()[..rank].iter().zip(layout.strides()).rev() {
        offset += (number % size) as isize * stride;
        number /= size;
    }
    offset
}
