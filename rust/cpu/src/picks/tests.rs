use nd4rs_testing::{Sample, indices, random_shape};

use super::*;

fn host() -> Host {
    Host::with_threads(3)
}

const TYPES: [DType; 6] = [DType::I8, DType::F16, DType::I32, DType::F32, DType::F64, DType::I64];

/// An array, an axis of it, places along that, and an array with one slice for each place.
fn for_each_setting(check: impl Fn(&Sample, usize, &[usize], &Picks, &Sample)) {
    let mut random = fastrand::Rng::with_seed(11);
    for round in 0..nd4rs_testing::rounds(200) {
        let is_long = round < 2 && !cfg!(miri);
        let mut shape = if is_long { vec![2100] } else { random_shape(&mut random) };
        let axis = random.usize(0..=shape.len());
        shape.insert(axis, random.usize(1..6));
        let count = if is_long { 40 } else { random.usize(0..8) };
        let places: Vec<usize> = (0..count).map(|_| random.usize(0..shape[axis])).collect();
        let dtypes = [(); 2].map(|()| random.choice(TYPES).unwrap());
        let array = Sample::new(&mut random, dtypes[0], &shape, -3..4);
        shape[axis] = count;
        let slices = Sample::new(&mut random, dtypes[1], &shape, -3..4);
        let picks = Picks {
            each: array.view().select((0..shape.len()).filter(|&other| other != axis)).unwrap(),
            starts: places
                .iter()
                .map(|&place| place as isize * array.view().strides()[axis])
                .collect(),
        };
        check(&array, axis, &places, &picks, &slices);
    }
}

fn moved(index: &[usize], axis: usize, place: usize) -> Vec<usize> {
    [&index[..axis], &[place], &index[axis + 1..]].concat()
}

#[test]
fn a_gather_copies_the_picked_slices() {
    for_each_setting(|array, axis, places, picks, slices| {
        gather(&host(), array.view(), picks, slices.output(), axis).unwrap();
        for index in indices(slices.view().shape()) {
            assert_eq!(slices.at(&index), array.at(&moved(&index, axis, places[index[axis]])));
        }
        slices.assert_gaps_untouched();
    });
}

#[test]
fn a_scatter_applies_repeated_places_in_order() {
    type Plain = fn(f64, f64) -> f64;
    let rules: [(Combine, Plain); 2] =
        [(Combine::Replace, |_, new| new), (Combine::ReverseSubtract, |old, new| new - old)];
    for (combine, rule) in rules {
        for_each_setting(|array, axis, places, picks, slices| {
            let expected_at = |index: &Vec<usize>| {
                let own = (0..places.len()).filter(|&i| places[i] == index[axis]);
                own.map(|i| slices.at(&moved(index, axis, i))).fold(array.at(index), rule)
            };
            let expected: Vec<f64> =
                indices(array.view().shape()).iter().map(expected_at).collect();
            scatter(&host(), combine, slices.view(), axis, array.output(), picks).unwrap();
            assert_eq!(array.values(), expected);
            array.assert_gaps_untouched();
        });
    }
}

#[test]
#[should_panic(expected = "outside its parent")]
fn a_pick_outside_the_array_touches_nothing() {
    let [source, target] =
        [(); 2].map(|()| host().scratch(DType::F32, &[1], Order::RowMajor).unwrap());
    let picks = Picks { each: source.view().select([]).unwrap(), starts: vec![1] };
    gather(&host(), source.view(), &picks, target.output(), 0).unwrap();
}
