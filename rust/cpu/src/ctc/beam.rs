//! Prefix beam search, after Hannun and others (2014).

use std::collections::HashMap;

use nd4rs_core::Result;

use super::{Frames, NEVER, either, room_for};

#[derive(Debug)]
pub struct Guess {
    pub labels: Vec<usize>,
    pub chance: f64,
}

/// A label sequence: the number that [`Spellings`] gave to all of it but the last label, and that
/// label. `None` is the empty sequence.
type Spelling = Option<(usize, usize)>;

/// Numbers the sequences that have been in the beam, so that they share their beginnings and
/// compare in constant time.
#[derive(Default)]
struct Spellings {
    by_number: Vec<Spelling>,
    numbers: HashMap<Spelling, usize>,
}

impl Spellings {
    fn number(&mut self, spelling: Spelling) -> usize {
        *self.numbers.entry(spelling).or_insert_with(|| {
            self.by_number.push(spelling);
            self.by_number.len() - 1
        })
    }

    fn labels(&self, spelling: Spelling) -> Vec<usize> {
        let backwards = std::iter::successors(spelling, |&(rest, _)| self.by_number[rest]);
        let mut labels: Vec<usize> = backwards.map(|(_, label)| label).collect();
        labels.reverse();
        labels
    }
}

/// A sequence, with the chances of the paths that spell it and end in a blank, in its last label,
/// and in either.
#[derive(Clone, Copy)]
struct Prefix {
    spelling: Spelling,
    in_blank: f64,
    in_label: f64,
    total: f64,
}

impl Prefix {
    fn new(spelling: Spelling, in_blank: f64, in_label: f64) -> Self {
        Self { spelling, in_blank, in_label, total: either(in_blank, in_label) }
    }

    /// The chance of the paths after which `label` is a new one.
    fn open_to(&self, label: usize) -> f64 {
        if self.spelling.is_some_and(|(_, last)| last == label) {
            self.in_blank
        } else {
            self.total
        }
    }
}

/// The likeliest label sequences, best first, that a beam of `width` finds: `count` of them, or all
/// that can occur.
pub fn best_guesses(frames: Frames, width: usize, count: usize) -> Result<Vec<Guess>> {
    let mut spellings = Spellings::default();
    let mut beam = vec![Prefix::new(None, 0.0, NEVER)];
    for row in frames.rows() {
        beam = successors(&beam, row, frames.blank, &mut spellings)?;
        beam.retain(|prefix| prefix.total != NEVER);
        if beam.len() > width {
            beam.select_nth_unstable_by(width, likelier_first);
            beam.truncate(width);
        }
    }
    beam.sort_by(likelier_first);
    let guess =
        |prefix: &Prefix| Guess { labels: spellings.labels(prefix.spelling), chance: prefix.total };
    Ok(beam.iter().take(count).map(guess).collect())
}

fn likelier_first(a: &Prefix, b: &Prefix) -> std::cmp::Ordering {
    b.total.total_cmp(&a.total).then_with(|| a.spelling.cmp(&b.spelling))
}

/// What each prefix becomes with each class of the next frame. The blank's place holds the prefix
/// itself.
fn successors(
    beam: &[Prefix],
    row: &[f64],
    blank: usize,
    spellings: &mut Spellings,
) -> Result<Vec<Prefix>> {
    let mut next = room_for(beam.len(), row.len())?;
    let mut starts = HashMap::new();
    for prefix in beam {
        let number = spellings.number(prefix.spelling);
        starts.insert(number, next.len());
        let longer = |(label, chance)| {
            Prefix::new(Some((number, label)), NEVER, prefix.open_to(label) + chance)
        };
        next.extend(row.iter().enumerate().map(longer));
    }
    for (place, prefix) in beam.iter().enumerate() {
        let mut in_label = NEVER;
        if let Some((rest, last)) = prefix.spelling {
            // If the beam also holds this sequence without its last label, that one has just grown
            // into a twin.
            let twin = starts
                .get(&rest)
                .map(|start| std::mem::replace(&mut next[start + last].total, NEVER));
            in_label = either(prefix.in_label + row[last], twin.unwrap_or(NEVER));
        }
        next[place * row.len() + blank] =
            Prefix::new(prefix.spelling, prefix.total + row[blank], in_label);
    }
    Ok(next)
}
