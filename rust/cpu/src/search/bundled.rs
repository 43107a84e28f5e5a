//! The searches of [`super`], on bundles of lanes.

use nd4rs_host::simd::GROUP;
use nd4rs_spec::formulas::comparison::holds;
use nd4rs_spec::number::Number;
use nd4rs_spec::{IndexReduction, Params};

use crate::bundles::{Group, Source, Target, each};

/// The first place whose key is NaN, or else the first that no other beats.
#[inline(always)]
fn places_of_extremes<T: Number>(
    x: Source<T>,
    key: impl Fn(T) -> T,
    beats: impl Fn(T, T) -> bool,
) -> Group<i32> {
    let (first, mut places) = (x[0], [0; GROUP]);
    let mut best = each(|i| key(first[i]));
    for place in 1..x.len {
        let values = x[place];
        for i in 0..GROUP {
            let key = key(values[i]);
            let wins = (beats(key, best[i]) | key.is_unordered()) & !best[i].is_unordered();
            best[i] = if wins { key } else { best[i] };
            places[i] = if wins { place as i32 } else { places[i] };
        }
    }
    places
}

#[inline(always)]
fn places_of_matches<T: Number>(x: Source<T>, condition: Params, is_last: bool) -> Group<i32> {
    let mut places = [-1; GROUP];
    for step in 0..x.len {
        // Each match replaces the one before.
        let place = if is_last { step } else { x.len - 1 - step };
        let values = x[place];
        places = each(
            #[inline(always)]
            |i| if holds(values[i], &condition) { place as i32 } else { places[i] },
        );
    }
    places
}

#[inline(always)]
pub(super) fn index_of<T: Number>(
    reduction: IndexReduction,
    x: Source<T>,
    output: &mut Target<i64>,
) {
    let (is_above, is_below) = (|a: T, b: T| a > b, |a: T, b: T| a < b);
    let places = match reduction {
        IndexReduction::Largest => places_of_extremes(x, |x| x, is_above),
        IndexReduction::Smallest => places_of_extremes(x, |x| x, is_below),
        IndexReduction::LargestMagnitude => places_of_extremes(x, T::magnitude, is_above),
        IndexReduction::SmallestMagnitude => places_of_extremes(x, T::magnitude, is_below),
        IndexReduction::FirstMatch(condition) | IndexReduction::LastMatch(condition) => {
            places_of_matches(x, condition, matches!(reduction, IndexReduction::LastMatch(_)))
        }
    };
    output[0] = each(|i| places[i].into());
}

#[inline(always)]
pub(super) fn mark_largest<T: Number>([x]: [Source<T>; 1], marks: &mut Target<T>) {
    let places = places_of_extremes(x, |x| x, |a, b| a > b);
    for place in 0..x.len {
        nd4rs_host::simd::keep_loop_whole();
        marks[place] = each(|i| T::ONE.only_if(places[i] == place as i32));
    }
}
