//! Which part of the underlying array a view shows.

use nd4rs_core::{Dims, Result, ensure, invalid};
use nd4rs_host::Host;

use crate::buffer::Buffer;
use crate::triplets::Triplets;
use crate::{Entries, Format};

/// One of ND4J's indices. A negative point or begin counts from the end, and any negative end means
/// the end.
#[derive(Clone, Copy, Debug)]
pub enum Pick {
    Point(i64),
    Interval { begin: i64, end: i64, step: i64 },
    NewAxis,
}

/// The coordinates that a view shows of one underlying axis.
#[derive(Clone, Copy, PartialEq)]
struct Span {
    offset: usize,
    step: usize,
    len: usize,
}

impl Span {
    fn end(self) -> usize {
        self.offset + if self.len == 0 { 0 } else { (self.len - 1) * self.step + 1 }
    }

    #[inline]
    fn holds(self, coordinate: i64) -> bool {
        let coordinate = coordinate as usize;
        (self.offset..self.end()).contains(&coordinate)
            && (self.step == 1 || (coordinate - self.offset).is_multiple_of(self.step))
    }
}

#[derive(Clone, PartialEq)]
pub struct Selection {
    pub shape: Dims,
    /// For each axis of the view, its underlying axis. These ascend, so a view keeps the order of
    /// the entries.
    sources: Vec<Option<usize>>,
    /// For each underlying axis. One that is no axis's source is fixed at its offset.
    spans: Vec<Span>,
}

fn resolve(index: i64, side: usize) -> Option<usize> {
    usize::try_from(if index < 0 { index + side as i64 } else { index }).ok()
}

impl Selection {
    pub fn whole(shape: &[usize]) -> Self {
        let spans = shape.iter().map(|&len| Span { offset: 0, step: 1, len }).collect();
        Self { shape: shape.into(), sources: (0..shape.len()).map(Some).collect(), spans }
    }

    /// Axes without a pick are kept whole.
    pub fn pick(&self, picks: &[Pick]) -> Result<Self> {
        let mut picked =
            Self { shape: Dims::new(), sources: Vec::new(), spans: self.spans.clone() };
        let mut axis = 0;
        for &pick in picks {
            let is_new = matches!(pick, Pick::NewAxis);
            ensure!(
                is_new || axis < self.shape.len(),
                "there are too many indices for shape {:?}",
                self.shape
            );
            let (side, source) =
                if is_new { (1, None) } else { (self.shape[axis], self.sources[axis]) };
            let part = match pick {
                Pick::NewAxis => Some(Span { offset: 0, step: 1, len: 1 }),
                Pick::Point(at) => resolve(at, side).filter(|&at| at < side).map(|at| Span {
                    offset: at,
                    step: 1,
                    len: 1,
                }),
                Pick::Interval { begin, end, step } => interval(begin, end, step, side),
            };
            let part = part.ok_or_else(|| {
                invalid!("{pick:?} does not fit axis {axis} of shape {:?}", self.shape)
            })?;
            if let Some(source) = source {
                let outer = self.spans[source];
                // An empty part may start a whole step past the end.
                let offset = outer
                    .end()
                    .min(outer.offset.saturating_add(part.offset.saturating_mul(outer.step)));
                picked.spans[source] = Span { offset, step: outer.step * part.step, len: part.len };
            }
            if !matches!(pick, Pick::Point(_)) {
                picked.shape.push(part.len);
                picked.sources.push(source);
            }
            axis += usize::from(!is_new);
        }
        picked.shape.extend_from_slice(&self.shape[axis..]);
        picked.sources.extend_from_slice(&self.sources[axis..]);
        Ok(picked)
    }

    /// The underlying coordinates of an element. A negative index counts from the end of its axis.
    pub fn locate(&self, index: &[i64]) -> Result<Dims> {
        let outside = || invalid!("index {index:?} is outside shape {:?}", self.shape);
        ensure!(
            index.len() == self.shape.len(),
            "index {index:?} does not have the rank of shape {:?}",
            self.shape
        );
        let mut underlying: Dims = self.spans.iter().map(|span| span.offset).collect();
        for ((&at, &side), &source) in index.iter().zip(&self.shape).zip(&self.sources) {
            let at = resolve(at, side).filter(|&at| at < side).ok_or_else(outside)?;
            if let Some(source) = source {
                underlying[source] += at * self.spans[source].step;
            }
        }
        Ok(underlying)
    }

    /// A view is CSR only if it has the rows and columns of a CSR matrix.
    pub fn format(&self, underlying: Format) -> Format {
        if self.sources == [Some(0), Some(1)] { underlying } else { Format::Coo }
    }

    /// The words of ND4J's sparse information buffer: flags, offsets and hidden axes, each after
    /// its count, and then the underlying rank.
    pub fn information(&self) -> Vec<i64> {
        let flags = (0..self.spans.len())
            .map(|axis| i64::from(!self.sources.contains(&Some(axis))))
            .collect();
        let offsets = self.spans.iter().map(|span| span.offset as i64).collect();
        let hidden: Vec<i64> =
            (0..).zip(&self.sources).filter(|axis| axis.1.is_none()).map(|axis| axis.0).collect();
        let lists = [flags, offsets, if hidden.is_empty() { vec![-1] } else { hidden }];
        let words = lists.into_iter().flat_map(|list| [vec![list.len() as i64], list]).flatten();
        words.chain([self.spans.len() as i64]).collect()
    }

    /// A copy of the entries that show, and their positions in `entries`.
    pub fn select(&self, host: &Host, entries: &Entries) -> Result<(Entries, Buffer<i64>)> {
        let mut candidates = 0..entries.nnz();
        for (axis, span) in self.spans.iter().enumerate() {
            candidates = entries.narrow(candidates, axis, span.offset..span.end());
            if span.len != 1 {
                break;
            }
        }
        if self.shape.contains(&0) {
            candidates = 0..0;
        }
        let all = entries.triplets(host, candidates.clone())?;
        let mut shown = Buffer::with_capacity(all.len())?;
        for k in (0..all.len())
            .filter(|&k| all.coordinates(k).zip(&self.spans).all(|(at, span)| span.holds(at)))
        {
            shown.push(k as i64)?;
        }
        let axis = |source: &Option<usize>| {
            let Some(source) = *source else { return Buffer::zeros(shown.len()) };
            let (offset, step) = (self.spans[source].offset as i64, self.spans[source].step as i64);
            let distances = shown.iter().map(|&k: &i64| all.axes[source][k as usize] - offset);
            if step == 1 {
                Buffer::collect(distances)
            } else {
                Buffer::collect(distances.map(|at| at / step))
            }
        };
        let selected = Triplets {
            shape: self.shape.clone(),
            axes: self.sources.iter().map(axis).collect::<Result<_>>()?,
            values: Buffer::collect(shown.iter().map(|&k| all.values[k as usize]))?,
        };
        shown.iter_mut().for_each(|k| *k += candidates.start as i64);
        Ok((selected.store_sorted(host, entries.dtype(), self.format(entries.format()))?, shown))
    }
}

fn interval(begin: i64, end: i64, step: i64, side: usize) -> Option<Span> {
    let (offset, end) = (resolve(begin, side)?, usize::try_from(end).unwrap_or(side));
    let step =
        usize::try_from(step).ok().filter(|&step| step > 0 && offset <= end && end <= side)?;
    let len = (end - offset).div_ceil(step);
    // A step that is never taken could overflow in a view of this view.
    Some(Span { offset, step: if len > 1 { step } else { 1 }, len })
}
