//! Arrays as sets of values. Results keep the order of first appearance, and NaN equals nothing.

use std::collections::HashMap;
use std::hash::Hash;

use nd4rs_core::memory::scratch;
use nd4rs_core::{DType, Element, Layout, Order, Output, Result, Subview, Tensor, View, ensure};
use nd4rs_dispatch::{Context, elements_of};
use nd4rs_op::{Call, Plan, Reshaped, Spec};

use crate::index::gather::gather_elements;

/// An array is read so many elements at a time.
const PIECE_LEN: usize = 16 << 10;

/// Holds a value's key, and also its number among the distinct values.
trait Word: Element + Eq + Hash {
    fn bits_of(value: f64) -> Self;
}

impl Word for u32 {
    fn bits_of(value: f64) -> Self {
        (value as f32).to_bits()
    }
}

impl Word for u64 {
    fn bits_of(value: f64) -> Self {
        value.to_bits()
    }
}

fn suits_narrow_words(x: View) -> bool {
    x.dtype().width() <= size_of::<u32>() && u32::try_from(x.len()).is_ok()
}

/// Visits a key for each value in row-major order, a piece at a time and with the piece's first
/// place. Keys are equal if the values are. NaN has none.
fn for_each_piece<W: Word>(
    cx: &Context,
    x: View,
    mut visit: impl FnMut(i64, Vec<Option<W>>) -> Result<()>,
) -> Result<()> {
    let flat = Reshaped::new(cx, x, &[x.len()])?;
    for start in (0..x.len()).step_by(PIECE_LEN) {
        let piece = Subview::new(flat.view()).range(0, start, PIECE_LEN.min(x.len() - start))?;
        let keys = if x.dtype().is_float() {
            // Adding zero turns -0 into 0.
            let key = |&value: &f64| (!value.is_nan()).then(|| W::bits_of(value + 0.0));
            scratch::collect(elements_of(piece.view())?.iter().map(key))
        } else {
            scratch::collect(elements_of::<W>(piece.view())?.iter().copied().map(Some))
        };
        visit(start as i64, keys?)?;
    }
    Ok(())
}

fn values_at(x: View, places: Vec<i64>) -> Result<Plan> {
    Plan::one(Spec::new(x.dtype(), &[places.len()]), move |cx, output| {
        gather_elements(cx, x, places, output)
    })
}

fn longs<'a>(values: Vec<i64>) -> Result<Plan<'a>> {
    Plan::listing(Spec::new(DType::I64, &[values.len()]), values)
}

/// For each element, the number of its value. They wait for their output in pieces, each of the
/// narrowest type that holds it.
#[derive(Default)]
struct Numbers(Vec<Tensor>);

impl Numbers {
    /// The numbers are below `bound`.
    fn append<W: Word>(&mut self, cx: &Context, numbers: &[W], bound: usize) -> Result<()> {
        let dtype = match bound {
            ..=0x100 => DType::U8,
            0x101..=0x1_0000 => DType::U16,
            _ => W::DTYPE,
        };
        let layout = Layout::dense(&[numbers.len()], Order::RowMajor)?;
        let host = cx.on_host(&[], &[])?;
        let piece = host.duplicate(View::of_slice(numbers, &layout), dtype, Order::RowMajor)?;
        scratch::push(&mut self.0, piece)
    }

    fn write(&self, cx: &Context, output: Output) -> Result<()> {
        for (piece, start) in self.0.iter().map(Tensor::view).zip((0..).step_by(PIECE_LEN)) {
            cx.copy(piece, Subview::new(output).range(0, start, piece.len())?.output())?;
        }
        Ok(())
    }
}

/// The distinct values of an array.
#[derive(Default)]
struct Distinct {
    /// Where each first stands.
    firsts: Vec<i64>,
    /// How often each stands, if that is wanted.
    counts: Vec<i64>,
    numbers: Numbers,
}

impl Distinct {
    fn of<W: Word>(cx: &Context, x: View, wants_counts: bool) -> Result<Self> {
        let Self { mut firsts, mut counts, mut numbers } = Self::default();
        let mut known: HashMap<W, W> = HashMap::new();
        let mut piece: Vec<W> = scratch::with_capacity(PIECE_LEN.min(x.len()))?;
        for_each_piece(cx, x, |start, keys| {
            piece.clear();
            for (key, place) in keys.into_iter().zip(start..) {
                let next: W = (firsts.len() as u64).convert();
                scratch::reserve_entries(&mut known, 1)?;
                let number = key.map_or(next, |key| *known.entry(key).or_insert(next));
                if number == next {
                    scratch::push(&mut firsts, place)?;
                }
                piece.push(number);
            }
            if wants_counts {
                let added = firsts.len() - counts.len();
                scratch::reserve(&mut counts, added)?;
                counts.resize(firsts.len(), 0);
                piece.iter().for_each(|number| counts[number.to_i64() as usize] += 1);
            }
            numbers.append(cx, &piece, firsts.len())
        })?;
        Ok(Self { firsts, counts, numbers })
    }
}

fn distinct_values(call: Call, wants_counts: bool) -> Result<Plan> {
    let x = call.inputs[0];
    let find = if suits_narrow_words(x) { Distinct::of::<u32> } else { Distinct::of::<u64> };
    let Distinct { firsts, counts, numbers } = find(call.cx, x, wants_counts)?;
    let numbers =
        Plan::one(Spec::new(DType::I64, &[x.len()]), move |cx, output| numbers.write(cx, output))?;
    let plan = values_at(x, firsts)?.and(numbers)?;
    if wants_counts { plan.and(longs(counts)?) } else { Ok(plan) }
}

/// The distinct values, and each element's number among them.
pub fn unique(call: Call) -> Result<Plan> {
    distinct_values(call, false)
}

/// As [`unique`], and then how often each value stands.
pub fn unique_with_counts(call: Call) -> Result<Plan> {
    distinct_values(call, true)
}

fn places_without<W: Word>(cx: &Context, x: View, unwanted: View) -> Result<Vec<i64>> {
    let mut known: HashMap<W, ()> = HashMap::new();
    for_each_piece(cx, unwanted, |_, keys| {
        scratch::reserve_entries(&mut known, keys.len())?;
        keys.into_iter().flatten().for_each(|key| _ = known.insert(key, ()));
        Ok(())
    })?;
    let mut places = Vec::new();
    for_each_piece(cx, x, |start, keys| {
        let is_kept = |key: Option<W>| key.is_none_or(|key| !known.contains_key(&key));
        let mut kept = keys.into_iter().zip(start..).filter(|&(key, _)| is_kept(key));
        kept.try_for_each(|(_, place)| scratch::push(&mut places, place))
    })?;
    Ok(places)
}

/// The elements of the first vector that the second lacks, and their places.
pub fn difference(call: Call) -> Result<Plan> {
    let [x, unwanted] = call.first_inputs()?;
    ensure!(x.rank() == 1 && unwanted.rank() == 1, "both inputs must be vectors");
    ensure!(x.dtype() == unwanted.dtype(), "the inputs differ in type");
    let find = if suits_narrow_words(x) { places_without::<u32> } else { places_without::<u64> };
    let places = find(call.cx, x, unwanted)?;
    values_at(x, scratch::copy_of(&places)?)?.and(longs(places)?)
}
