//! Prefix beam search, after Hannun and others (2014).

use std::collections::HashMap;

use nd4rs_core::Result;
use nd4rs_core::memory::scratch;

use super::{Frames, LOG_ZERO, log_add};

#[derive(Debug)]
pub struct Hypothesis {
    pub labels: Vec<usize>,
    pub log_prob: f64,
}

/// A label sequence: the number that [`Trie`] gave to all of it but the last label, and that
/// label. `None` is the empty sequence.
type Node = Option<(usize, usize)>;

/// Numbers the sequences that have been in the beam, so that they share their beginnings and
/// compare in constant time.
#[derive(Default)]
struct Trie {
    by_number: Vec<Node>,
    numbers: HashMap<Node, usize>,
}

impl Trie {
    fn number(&mut self, node: Node) -> Result<usize> {
        scratch::reserve_entries(&mut self.numbers, 1)?;
        scratch::reserve(&mut self.by_number, 1)?;
        Ok(*self.numbers.entry(node).or_insert_with(|| {
            self.by_number.push(node);
            self.by_number.len() - 1
        }))
    }

    fn labels(&self, node: Node) -> Result<Vec<usize>> {
        let backwards = std::iter::successors(node, |&(rest, _)| self.by_number[rest]);
        let mut labels = scratch::collect(backwards.map(|(_, label)| label))?;
        labels.reverse();
        Ok(labels)
    }
}

/// A sequence, with the probabilities of the paths that spell it and end in a blank, in its last
/// label, and in either.
#[derive(Clone, Copy)]
struct Prefix {
    node: Node,
    in_blank: f64,
    in_label: f64,
    total: f64,
}

impl Prefix {
    fn new(node: Node, in_blank: f64, in_label: f64) -> Self {
        Self { node, in_blank, in_label, total: log_add(in_blank, in_label) }
    }

    /// The probability of the paths after which `label` is a new one.
    fn open_to(&self, label: usize) -> f64 {
        if self.node.is_some_and(|(_, last)| last == label) { self.in_blank } else { self.total }
    }
}

/// The likeliest label sequences, best first, that a beam of `width` finds: `count` of them, or all
/// that can occur.
pub fn beam_search(frames: Frames, width: usize, count: usize) -> Result<Vec<Hypothesis>> {
    let mut trie = Trie::default();
    let mut beam = vec![Prefix::new(None, 0.0, LOG_ZERO)];
    for row in frames.rows() {
        beam = successors(&beam, row, frames.blank, &mut trie)?;
        beam.retain(|prefix| prefix.total != LOG_ZERO);
        if beam.len() > width {
            beam.select_nth_unstable_by(width, likelier_first);
            beam.truncate(width);
        }
    }
    scratch::sort_by(&mut beam, likelier_first)?;
    let hypothesis = |prefix: &Prefix| {
        Ok(Hypothesis { labels: trie.labels(prefix.node)?, log_prob: prefix.total })
    };
    scratch::try_collect(beam.iter().take(count).map(hypothesis))
}

fn likelier_first(a: &Prefix, b: &Prefix) -> std::cmp::Ordering {
    b.total.total_cmp(&a.total).then_with(|| a.node.cmp(&b.node))
}

/// What each prefix becomes with each class of the next frame. The blank's place holds the prefix
/// itself.
fn successors(beam: &[Prefix], row: &[f64], blank: usize, trie: &mut Trie) -> Result<Vec<Prefix>> {
    let mut next = scratch::with_capacity(beam.len().saturating_mul(row.len()))?;
    let mut starts = HashMap::new();
    scratch::reserve_entries(&mut starts, beam.len())?;
    for prefix in beam {
        let number = trie.number(prefix.node)?;
        starts.insert(number, next.len());
        let longer = |(label, log_prob)| {
            Prefix::new(Some((number, label)), LOG_ZERO, prefix.open_to(label) + log_prob)
        };
        next.extend(row.iter().enumerate().map(longer));
    }
    for (place, prefix) in beam.iter().enumerate() {
        let mut in_label = LOG_ZERO;
        if let Some((rest, last)) = prefix.node {
            // If the beam also holds this sequence without its last label, that one has just grown
            // into a twin.
            let twin = starts
                .get(&rest)
                .map(|start| std::mem::replace(&mut next[start + last].total, LOG_ZERO));
            in_label = log_add(prefix.in_label + row[last], twin.unwrap_or(LOG_ZERO));
        }
        next[place * row.len() + blank] =
            Prefix::new(prefix.node, prefix.total + row[blank], in_label);
    }
    Ok(next)
}
