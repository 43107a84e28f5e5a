use fastrand::Rng;
use nd4rs_core::DType;
use nd4rs_sparse::{Pick, SparseArray, level1};

use crate::model::{Dense, assert_refused, for_each_seed, host, indices_of, signed};

/// Any picks, and what they make of a dense array.
fn pick(rng: &mut Rng, dense: &Dense) -> (Vec<Pick>, Dense) {
    let (mut picks, mut shape) = (Vec::new(), Vec::new());
    // For each axis of `dense`: its offset, and the step and the axis of the view that runs along
    // it.
    let mut axes = Vec::new();
    for &side in &dense.shape {
        if rng.usize(..5) == 0 {
            picks.push(Pick::NewAxis);
            shape.push(1);
        }
        if side > 0 && rng.usize(..4) == 0 {
            let at = rng.usize(..side);
            picks.push(Pick::Point(at as i64 - if rng.bool() { side as i64 } else { 0 }));
            axes.push((at, None));
        } else {
            let (begin, step) = (rng.usize(..=side / 2), [1, 1, 2, 3][rng.usize(..4)]);
            let end = if rng.bool() { side } else { rng.usize(begin..=side) };
            picks.push(Pick::Interval { begin: begin as i64, end: end as i64, step: step as i64 });
            axes.push((begin, Some((step, shape.len()))));
            shape.push((begin..end).step_by(step).count());
        }
    }
    let element = |index: &[usize]| {
        let along = |run: Option<(usize, usize)>| run.map_or(0, |(step, axis)| step * index[axis]);
        dense.at(&Vec::from_iter(axes.iter().map(|&(offset, run)| offset + along(run))))
    };
    (picks, Dense::of_formula(&shape, element))
}

#[test]
fn views_of_views_show_and_change_the_right_elements() {
    for_each_seed(1000, |rng, dtype| {
        let mut dense = Dense::of_any_rank(rng);
        let array = SparseArray::new(dense.sparse(rng, dtype));
        let (outer, offsets) =
            pick(rng, &Dense::of_formula(&dense.shape, |index| dense.offset(index) as f64));
        let (inner, offsets) = if rng.bool() { pick(rng, &offsets) } else { (Vec::new(), offsets) };
        let view = array.view(&outer).unwrap().view(&inner).unwrap();
        assert_eq!(
            Dense::of(&view.entries(&host()).unwrap()),
            offsets.map(|offset| dense.elements[offset as usize])
        );

        let scale = |entries: &mut _| {
            level1::scal(2.0, entries);
            Ok(())
        };
        view.change_values(&host(), scale).unwrap();
        for (index, &offset) in indices_of(&offsets.shape).iter().zip(&offsets.elements) {
            let element = &mut dense.elements[offset as usize];
            *element *= 2.0;
            assert_eq!(view.get(&signed(index)).unwrap(), *element);
            if rng.usize(..3) == 0 {
                *element = f64::from(rng.i8(0..=1));
                view.put(&signed(index), *element).unwrap();
            }
        }
        assert_eq!(Dense::of(&array.entries(&host()).unwrap()), dense);
    });
}

#[test]
fn an_index_outside_a_view_is_refused_even_if_it_lies_inside_the_array() {
    let array =
        SparseArray::new(Dense::new(&[4], &[1.0; 4]).sparse(&mut Rng::with_seed(0), DType::F32));
    let interval = |begin, end, step| Pick::Interval { begin, end, step };
    let view = array.view(&[interval(1, 3, 1)]).unwrap();
    for index in [2, -3, i64::MAX, i64::MIN] {
        assert_refused("outside shape [2]", view.put(&[index], 5.0));
        assert_refused("does not fit", view.view(&[Pick::Point(index)]));
    }
    for pick in [
        interval(0, 3, 1),
        interval(2, 1, 1),
        interval(0, 2, 0),
        interval(0, 2, -1),
        interval(-3, 1, 1),
    ] {
        assert_refused("does not fit", view.view(&[pick]));
    }
    assert_refused("too many indices", view.view(&[Pick::Point(0), Pick::Point(0)]));
    assert_refused("rank", view.get(&[0, 0]));
    assert_eq!(view.view(&[interval(1, 2, i64::MAX)]).unwrap().shape(), [1]);
    assert_eq!(Dense::of(&array.entries(&host()).unwrap()).elements, [1.0; 4]);
}
