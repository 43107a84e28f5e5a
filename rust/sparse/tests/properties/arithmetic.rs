use fastrand::Rng;
use nd4rs_core::{DType, Output};
use nd4rs_host::Host;
use nd4rs_sparse::{Entries, Format, level1, product};

use crate::model::{
    Dense, any_shape, assert_refused, exported, for_each_seed, host, indices_of, listed, tensor,
};

fn vector(elements: &[f64]) -> Entries {
    Entries::of_dense(&host(), tensor(elements, DType::F64, &[elements.len()]).view(), Format::Coo)
        .unwrap()
}

#[test]
fn level_1_touches_only_the_places_of_the_entries() {
    for_each_seed(300, |rng, dtype| {
        let x = Dense::of_any_rank(rng);
        let y = Dense::with_density(rng, &x.shape, 0.9);
        let at_entries = |formula: fn(f64, f64) -> f64| {
            x.zip(&y, |x, y| if x == 0.0 { 0.0 } else { formula(x, y) })
        };
        let elsewhere_y = |formula: fn(f64, f64) -> f64| {
            x.zip(&y, |x, y| if x == 0.0 { y } else { formula(x, y) })
        };
        let mut check = |action: &dyn Fn(&mut Entries, Output), new_x: &Dense, new_y: &Dense| {
            let (mut sparse, dense) = (x.sparse(rng, dtype), y.operand(rng, dtype));
            action(&mut sparse, dense.output());
            assert_eq!((&Dense::of(&sparse), &dense.into_dense()), (new_x, new_y));
        };
        check(&|x, y| level1::axpy(-0.5, x, y).unwrap(), &x, &x.zip(&y, |x, y| y - 0.5 * x));
        check(&|x, y| level1::scatter(x, y).unwrap(), &x, &elsewhere_y(|x, _| x));
        check(&|x, y| level1::gather(y.view(), x).unwrap(), &at_entries(|_, y| y), &y);
        check(&|x, _| level1::scal(1.5, x), &x.map(|x| 1.5 * x), &y);
        let rotated = (at_entries(|x, y| 0.5 * x + 2.0 * y), elsewhere_y(|x, y| 0.5 * y - 2.0 * x));
        check(&|x, y| level1::rot(x, y, 0.5, 2.0).unwrap(), &rotated.0, &rotated.1);
        let dot = x.zip(&y, |x, y| x * y).sum();
        check(&|x, y| assert_eq!(level1::dot(x, y.view()).unwrap(), dot), &x, &y);
        let norms = (x.map(f64::abs).sum(), x.map(|x| x * x).sum().sqrt());
        check(&|x, _| assert_eq!((level1::asum(x), level1::nrm2(x)), norms), &x, &y);
    });
}

#[test]
fn iamax_is_the_first_greatest_magnitude_of_a_row_or_a_column() {
    for_each_seed(200, |rng, dtype| {
        let len = rng.usize(1..20);
        let shape = [&[len][..], &[1, len], &[len, 1]][rng.usize(..3)].to_vec();
        let x = Dense::random(rng, &shape);
        let first = x.elements.iter().position(|a| x.elements.iter().all(|b| a.abs() >= b.abs()));
        assert_eq!(level1::iamax(&host(), &x.sparse(rng, dtype)).ok(), first.map(|at| at as i64));
    });
    assert_eq!(
        level1::iamax(&host(), &vector(&[9.0, 0.0, f64::NAN, f64::INFINITY, f64::NAN])).unwrap(),
        2
    );
    assert_refused("empty", level1::iamax(&host(), &vector(&[])));
}

#[test]
fn nrm2_neither_overflows_nor_underflows() {
    for scale in [2_f64.powi(1000), 2_f64.powi(-520), f64::from_bits(1)] {
        assert_eq!(level1::nrm2(&vector(&[3.0 * scale, 0.0, -4.0 * scale])), 5.0 * scale);
    }
    assert_eq!(level1::nrm2(&vector(&[f64::INFINITY, 1.0])), f64::INFINITY);
}

#[test]
fn sums_and_elementwise_products_of_two_keep_no_zero() {
    for_each_seed(300, |rng, dtype| {
        let a = Dense::of_any_rank(rng);
        let b = Dense::random(rng, &a.shape);
        let (left, right) = (a.sparse(rng, dtype), b.sparse(rng, dtype));
        for (result, expected) in [
            (left.plus(&host(), &right), a.zip(&b, |a, b| a + b)),
            (left.times(&host(), &right), a.zip(&b, |a, b| a * b)),
        ] {
            let result = result.unwrap();
            assert_eq!((result.nnz(), result.format()), (expected.non_zeros(), left.format()));
            assert_eq!(Dense::of(&result), expected);
        }
    });
    let product = vector(&[f64::INFINITY, 0.0]).times(&host(), &vector(&[0.0, 1.0])).unwrap();
    assert!(matches!(listed(&product).1[..], [value] if value.is_nan()));
}

#[test]
fn a_dense_factor_broadcasts() {
    for_each_seed(200, |rng, dtype| {
        let a = Dense::of_any_rank(rng);
        let skipped = rng.usize(..=a.shape.len());
        let shape = Vec::from_iter(
            a.shape[skipped..].iter().map(|&side| if rng.bool() { side } else { 1 }),
        );
        let b = Dense::with_density(rng, &shape, 0.9);
        let factor = |index: &[usize]| {
            b.at(&Vec::from_iter(index.iter().zip(&shape).map(|(at, side)| at % side)))
        };
        let product =
            level1::times_dense(&a.sparse(rng, dtype), b.operand(rng, dtype).view()).unwrap();
        assert_eq!(
            Dense::of(&product),
            Dense::of_formula(&a.shape, |index| a.at(index) * factor(&index[skipped..]))
        );
    });
}

#[test]
fn sums_run_along_any_axes() {
    for_each_seed(300, |rng, dtype| {
        let a = Dense::of_any_rank(rng);
        let is_summed = Vec::from_iter(a.shape.iter().map(|_| rng.bool()));
        let kept = |all: &[usize]| {
            Vec::from_iter((0..all.len()).filter(|&axis| !is_summed[axis]).map(|axis| all[axis]))
        };
        let mut expected = Dense::of_formula(&kept(&a.shape), |_| 0.0);
        for index in indices_of(&a.shape) {
            let offset = expected.offset(&kept(&index));
            expected.elements[offset] += a.at(&index);
        }
        let sums = expected.map(|_| f64::NAN).operand(rng, dtype);
        level1::sum(&host(), &a.sparse(rng, dtype), &is_summed, sums.output()).unwrap();
        assert_eq!(sums.into_dense(), expected);
    });
}

fn check_product(rng: &mut Rng, dtype: DType, a: &Dense, width: usize, is_transposed: bool) {
    let left = if is_transposed { a.transposed() } else { a.clone() };
    let (rows, depth) = (left.shape[0], left.shape[1]);
    let b = Dense::with_density(rng, &[depth, width], 0.9);
    let c = Dense::with_density(rng, &[rows, width], 0.9);
    let (alpha, beta) = ([1.0, -2.0, 0.0][rng.usize(..3)], [0.0, 1.0, -3.0][rng.usize(..3)]);
    let mut expected = c.map(|c| beta * c);
    for (k, &value) in left.elements.iter().enumerate().filter(|element| *element.1 != 0.0) {
        let sums = &mut expected.elements[k / depth * width..];
        let terms = &b.elements[k % depth * width..][..width];
        sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += alpha * value * term);
    }
    let result = c.map(|c| if beta == 0.0 { f64::NAN } else { c }).operand(rng, dtype);
    product::gemm(
        &host(),
        &a.sparse(rng, dtype),
        is_transposed,
        [alpha, beta],
        b.operand(rng, dtype).view(),
        result.output(),
    )
    .unwrap();
    assert_eq!(result.into_dense(), expected);
}

#[test]
fn products_take_every_width_of_block() {
    for_each_seed(450, |rng, dtype| {
        let mut shape = any_shape(rng, 2);
        shape[1] *= rng.usize(1..5);
        let a = Dense::random(rng, &shape);
        let width = [0, 1, 1, 1, 2, 3, 7, 8, 9, 16, 31, 32, 43, 63, 64, 65, 139][rng.usize(..17)];
        let is_transposed = rng.bool();
        check_product(rng, dtype, &a, width, is_transposed);
    });
}

#[test]
fn large_products_are_right_and_the_same_with_any_number_of_threads() {
    let rng = &mut Rng::with_seed(1);
    for (shape, density, width) in
        [([600, 150], 0.7, 1), ([600, 150], 0.5, 3), ([90, 200], 0.4, 70), ([2, 40_000], 0.9, 1)]
    {
        let a = Dense::with_density(rng, &shape, density);
        // Unlike integers, these sums are rounded, so their order shows.
        let sparse = a.map(|element| element / 7.0).sparse(rng, DType::F32);
        for (is_transposed, [rows, depth]) in [(false, shape), (true, [shape[1], shape[0]])] {
            let b = Dense::with_density(rng, &[depth, width], 0.9).operand(rng, DType::F32);
            let [alone, shared] = [1, 3].map(|threads| {
                let host = Host::with_threads(threads);
                exported::<f32>(&[rows, width], |c| {
                    product::gemm(&host, &sparse, is_transposed, [1.0, 0.0], b.view(), c)
                })
            });
            assert_eq!(alone, shared);
        }
        check_product(rng, DType::F32, &a, width, false);
        check_product(rng, DType::F64, &a, width, true);
    }
}
