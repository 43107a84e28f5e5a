//! Finds one place in each lane. A lane is all that lies along the marked axes, in row-major order.

mod bundled;

use nd4rs_core::{Layout, Order, Output, Result, View};
use nd4rs_host::{Host, simd};
use nd4rs_spec::formulas::comparison::holds;
use nd4rs_spec::number::Number;
use nd4rs_spec::{IndexReduction, offset_of, with_wide_number};

use crate::bundles::for_each_bundle;
use crate::fold::{Combine, Max, Min, OfMagnitudes, fold_run};
use crate::lanes::for_each_lane;
use crate::pieces::{PIECE_LEN, summarise_pieces};

/// The work of one element of a bundle, in streamed elements.
const WORK: usize = 3;

/// `key` is what the fold compares of each value.
fn place_of_extreme<T: Number, F: Combine>(x: &[T], key: impl Fn(T) -> T) -> Option<usize> {
    simd::dispatch(
        #[inline(always)]
        || {
            let extreme = fold_run::<T, T, F>(x);
            let is_it = |x: T| (key(x) == extreme) | x.is_unordered();
            let mut start = 0;
            for group in x.as_chunks::<{ simd::GROUP }>().0 {
                if group.iter().fold(false, |any, &x| any | is_it(x)) {
                    break;
                }
                start += simd::GROUP;
            }
            x[start..].iter().position(|&x| is_it(x)).map(|place| start + place)
        },
    )
}

fn place_in<T: Number>(reduction: IndexReduction, x: &[T]) -> Option<usize> {
    match reduction {
        IndexReduction::Largest => place_of_extreme::<T, Max>(x, |x| x),
        IndexReduction::Smallest => place_of_extreme::<T, Min>(x, |x| x),
        IndexReduction::LargestMagnitude => {
            place_of_extreme::<T, OfMagnitudes<Max>>(x, T::magnitude)
        }
        IndexReduction::SmallestMagnitude => {
            place_of_extreme::<T, OfMagnitudes<Min>>(x, T::magnitude)
        }
        IndexReduction::FirstMatch(condition) => x.iter().position(|&x| holds(x, &condition)),
        IndexReduction::LastMatch(condition) => x.iter().rposition(|&x| holds(x, &condition)),
    }
}

fn as_index(place: Option<usize>) -> i64 {
    place.map_or(-1, |place| place as i64)
}

fn lane_len(x: View, along: &[bool]) -> usize {
    x.shape().iter().zip(along).map(|(&size, &marked)| if marked { size } else { 1 }).product()
}

/// The layout with the marked axes moved to the end, and the number of the others.
fn lanes_last(x: View, along: &[bool]) -> Result<(Layout, usize)> {
    let axes = |marked: bool| (0..along.len()).filter(move |&axis| along[axis] == marked);
    Ok((x.select(axes(false).chain(axes(true)))?, axes(false).count()))
}

/// Each piece has a winner, and the same search among those finds the lane's.
fn search_long_lanes<T: Number>(
    host: &Host,
    reduction: IndexReduction,
    x: View,
    along: &[bool],
) -> Result<Vec<i64>> {
    let (layout, batch_rank) = lanes_last(x, along)?;
    let winner =
        |start, piece: &[T]| place_in(reduction, piece).map(|place| (start + place, piece[place]));
    let winners = summarise_pieces(host, x.relaid(&layout), batch_rank, &winner)?;
    let lanes = winners.chunks(winners.len() / (x.len() / lane_len(x, along))).map(|lane| {
        let (places, values): (Vec<usize>, Vec<T>) = lane.iter().flatten().copied().unzip();
        as_index(place_in(reduction, &values).map(|best| places[best]))
    });
    Ok(lanes.collect())
}

fn has_long_lanes(x: View, along: &[bool]) -> bool {
    !x.is_empty() && lane_len(x, along) > PIECE_LEN
}

fn index_in_bundles<T: Number>(
    host: &Host,
    reduction: IndexReduction,
    x: View,
    along: &[bool],
    output: Output,
) -> Result<bool> {
    for_each_bundle(
        host,
        along,
        [x],
        output,
        WORK * x.len(),
        #[inline(always)]
        |[x], places, _| bundled::index_of::<T>(reduction, x, places),
    )
}

fn mark_in_bundles<T: Number>(
    host: &Host,
    x: View,
    along: &[bool],
    output: Output,
) -> Result<bool> {
    for_each_bundle(
        host,
        along,
        [x],
        output,
        WORK * x.len(),
        #[inline(always)]
        |x, marks, _| bundled::mark_largest::<T>(x, marks),
    )
}

/// Writes the index within each lane that the reduction picks, or -1. The output has size one on
/// the marked axes.
pub fn index_of(
    host: &Host,
    reduction: IndexReduction,
    x: View,
    along: &[bool],
    output: Output,
) -> Result<()> {
    with_wide_number!(x.dtype().computed_as(), T => if has_long_lanes(x, along) {
        let places = search_long_lanes::<T>(host, reduction, x, along)?;
        let layout = Layout::dense(output.shape(), Order::RowMajor)?;
        host.copy(View::of_slice(&places, &layout), output);
        Ok(())
    } else if index_in_bundles::<T>(host, reduction, x, along, output)? {
        Ok(())
    } else {
        for_each_lane(host, along, [x], output, |[x]: [&[T]; 1], index: &mut [i64]| {
            index[0] = as_index(place_in(reduction, x));
        })
    })
}

/// Writes 1 at the first largest value of each lane, and 0 elsewhere. The output may coincide with
/// the input.
pub fn mark_largest(host: &Host, x: View, along: &[bool], output: Output) -> Result<()> {
    if !has_long_lanes(x, along) {
        return with_wide_number!(x.dtype().computed_as(), T => {
            if mark_in_bundles::<T>(host, x, along, output)? {
                return Ok(());
            }
            for_each_lane(host, along, [x], output, |[x], marks: &mut [T]| {
                marks.fill(T::ZERO);
                let largest = place_in::<T>(IndexReduction::Largest, x);
                marks[largest.expect("a lane is not empty")] = T::ONE;
            })
        });
    }
    let places = with_wide_number!(x.dtype().computed_as(), T => {
        search_long_lanes::<T>(host, IndexReduction::Largest, x, along)
    })?;
    let (layout, _) = lanes_last(output.view(), along)?;
    let one = View::scalar(&1_i64);
    host.copy(View::scalar(&0_i64), output);
    for (lane, place) in places.into_iter().enumerate() {
        let offset = offset_of(&layout, layout.rank(), lane * lane_len(x, along) + place as usize);
        host.copy(one, output.part(offset, one.layout()));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use nd4rs_core::DType;
    use nd4rs_testing::{Sample, indices};

    use super::*;

    #[test]
    #[cfg_attr(miri, ignore = "too slow")]
    fn long_lanes_in_any_layout_give_the_first_largest() {
        let host = &Host::with_threads(3);
        let mut random = fastrand::Rng::with_seed(8);
        for shape in [[2, 3, 33_000], [2, 300, 130], [1, 40_000, 1]] {
            let x = Sample::new(&mut random, DType::I16, &shape, -9000..9000);
            let [places, marks] = [&[shape[0], 1, 1], &shape]
                .map(|shape| Sample::new(&mut random, DType::I32, shape, 5..9));
            index_of(
                host,
                IndexReduction::Largest,
                x.view(),
                &[false, true, true],
                places.output(),
            )
            .unwrap();
            mark_largest(host, x.view(), &[false, true, true], marks.output()).unwrap();
            let values: Vec<f64> = indices(&shape).iter().map(|index| x.at(index)).collect();
            let (len, marks) = (shape[1] * shape[2], marks.values());
            for ((lane, marks), place) in
                values.chunks(len).zip(marks.chunks(len)).zip(places.values())
            {
                let largest = lane.iter().copied().fold(f64::MIN, f64::max);
                assert_eq!(lane.iter().position(|&x| x == largest), Some(place as usize));
                assert_eq!((marks[place as usize], marks.iter().sum()), (1.0, 1.0));
            }
        }
    }
}
