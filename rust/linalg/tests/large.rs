//! Factorisations that are large enough for threads to share.
#![cfg(not(miri))]

use faer::Mat;
use nd4rs_core::{Layout, Order, Output, View};
use nd4rs_host::Host;
use nd4rs_linalg::{eigen, qr, svd};

/// Of full rank, or else with columns that are zero or repeat earlier ones.
fn sample(rows: usize, columns: usize, has_full_rank: bool) -> Mat<f64> {
    let mut random = fastrand::Rng::with_seed(1);
    let values = Mat::from_fn(rows, columns, |_, _| random.f64() - 0.5);
    Mat::from_fn(rows, columns, |row, column| match column % 7 {
        _ if has_full_rank => values[(row, column)],
        0 => 0.0,
        _ => values[(row, column % 45)],
    })
}

/// Returns the outputs, once it has seen that one thread and three give the same bits.
fn factors<const N: usize>(
    a: &Mat<f64>,
    shapes: [&[usize]; N],
    factor: impl Fn(&Host, View, [Output; N]),
) -> [Mat<f64>; N] {
    let dense = |shape: &[usize]| Layout::dense(shape, Order::ColumnMajor).unwrap();
    let elements: Vec<f64> = a.col_iter().flat_map(|column| column.iter().copied()).collect();
    let (layout, layouts) = (dense(&[a.nrows(), a.ncols()]), shapes.map(dense));
    let [alone, shared] = [1, 3].map(|threads| {
        let mut results = layouts.each_ref().map(|layout| vec![f64::NAN; layout.len()]);
        let mut layouts = layouts.iter();
        let outputs = results.each_mut().map(|it| Output::of_slice(it, layouts.next().unwrap()));
        factor(&Host::with_threads(threads), View::of_slice(&elements, &layout), outputs);
        results
    });
    assert!(alone == shared, "the threads changed the result");
    std::array::from_fn(|i| {
        let rows = shapes[i][0];
        Mat::from_fn(rows, alone[i].len() / rows, |row, column| alone[i][column * rows + row])
    })
}

fn assert_near(found: Mat<f64>, expected: &Mat<f64>) {
    let error = found - expected;
    assert!(error.is_all_finite() && error.norm_max() < 1e-11, "off by {}", error.norm_max());
}

fn assert_orthonormal(q: &Mat<f64>) {
    assert_near(q.transpose() * q, &Mat::identity(q.ncols(), q.ncols()));
}

#[test]
fn qr_of_any_shape_and_rank() {
    for (rows, columns, kept) in [(300, 210, 210), (210, 300, 210), (260, 150, 260)] {
        for has_full_rank in [true, false] {
            let a = sample(rows, columns, has_full_rank);
            let [q, r] = factors(&a, [&[rows, kept], &[kept, columns]], |host, a, [q, r]| {
                qr::factor(host, a, q, r).unwrap()
            });
            assert_orthonormal(&q);
            assert!(
                (0..columns).all(|column| (column + 1..kept).all(|row| r[(row, column)] == 0.0))
            );
            assert_near(q * r, &a);
        }
    }
}

/// With vectors and without. Orthogonal factors that give `a` back prove the values.
fn assert_svd_is_right(a: &Mat<f64>, is_full: bool) -> Mat<f64> {
    let ((rows, columns), count) = (a.shape(), a.nrows().min(a.ncols()));
    let [left, right] = if is_full { [rows, columns] } else { [count; 2] };
    let shapes: [&[usize]; 3] = [&[count], &[rows, left], &[columns, right]];
    let [values, u, v] = factors(a, shapes, |host, a, [values, u, v]| {
        svd::factor(host, a, values, Some(u), Some(v)).unwrap()
    });
    [&u, &v].into_iter().for_each(assert_orthonormal);
    assert!(values.col(0).iter().rev().is_sorted() && values[(count - 1, 0)] >= 0.0);
    let scaled = u.subcols(0, count) * values.col(0).as_diagonal();
    assert_near(scaled * v.subcols(0, count).transpose(), a);
    let [alone] = factors(a, [&[count]], |host, a, [values]| {
        svd::factor(host, a, values, None, None).unwrap()
    });
    assert_near(alone, &values);
    let [_, only_u] = factors(a, [shapes[0], shapes[1]], |host, a, [values, u]| {
        svd::factor(host, a, values, Some(u), None).unwrap()
    });
    assert_near(only_u, &u);
    values
}

#[test]
fn svd_of_tall_and_wide_matrices() {
    for (rows, columns) in [(400, 80), (80, 400), (201, 131), (131, 201)] {
        for is_full in [false, true] {
            assert_svd_is_right(&sample(rows, columns, !is_full), is_full);
        }
    }
}

#[test]
fn svd_of_awkward_square_matrices() {
    const SIZE: usize = 140;
    let square = |element: &dyn Fn(usize, usize) -> f64| Mat::from_fn(SIZE, SIZE, element);
    let full = sample(SIZE, SIZE, true);
    let mut awkward = vec![
        sample(SIZE, SIZE, false),
        Mat::<f64>::identity(SIZE, SIZE) + &full * 1e-9,
        square(&|i, j| f64::from(j == i + 1)),
        square(&|i, j| f64::from(j == i + 1) + f64::from(i == j && i % 5 != 2)),
        square(&|i, j| f64::from(j == i + 1) + 1e-3 * f64::from(i == j)),
        square(&|i, j| 1.0 / (1 + i + j) as f64),
        Mat::ones(SIZE, SIZE),
        Mat::zeros(SIZE, SIZE),
    ];
    for ratio in [0.9_f64, 0.7, 0.05] {
        let fall = |steps: usize| ratio.powi(steps as i32);
        awkward.push(square(&|i, j| full[(i, j)] * fall(i + j)));
        awkward.push(square(&|i, j| full[(i, j)] * fall(2 * SIZE - i - j)));
        awkward.push(square(&|i, j| f64::from(j == i || j == i + 1) * fall(SIZE - i)));
        let valley = |i: usize| fall(2 * i.min(SIZE - i));
        awkward.push(square(&|i, j| f64::from(j == i || j == i + 1) * valley(i)));
    }
    awkward.iter().for_each(|a| _ = assert_svd_is_right(a, false));

    let power = |place: usize| 0.01_f64.powi(place as i32);
    let values = assert_svd_is_right(&square(&|i, j| -f64::from(i == j) * power(i)), false);
    assert!((0..SIZE).all(|place| values[(place, 0)] == power(place)));
}

#[test]
fn svd_of_bidiagonal_matrices_of_any_grading() {
    const SIZE: usize = 130;
    let mut random = fastrand::Rng::with_seed(2);
    for round in 0..60 {
        let (mut a, mut depth) = (Mat::zeros(SIZE, SIZE), 0.0_f64);
        let pace = [0.5, 3.0, 15.0, 100.0][round % 4];
        for place in 0..2 * SIZE - 1 {
            depth = (depth + pace * (2.0 * random.f64() - 1.0)).abs().min(320.0);
            let is_zero = round % 3 == 0 && random.u8(..20) == 0;
            a[(place / 2, place.div_ceil(2))] = if is_zero { 0.0 } else { 0.1_f64.powf(depth) };
        }
        assert_svd_is_right(&a, false);
    }
}

#[test]
fn svd_of_a_matrix_whose_steps_are_shared() {
    assert_svd_is_right(&sample(300, 290, true), false);
}

#[test]
fn eigenvectors_of_a_symmetric_matrix() {
    const SIZE: usize = 403;
    let half = sample(SIZE, SIZE, true);
    let dense = &half + half.transpose();
    // Some columns of separate blocks need no reflection.
    let blocks =
        Mat::from_fn(SIZE, SIZE, |i, j| if i / 50 == j / 50 { dense[(i, j)] } else { 0.0 });
    for a in [dense, blocks] {
        let [values, vectors] =
            factors(&a, [&[SIZE], &[SIZE, SIZE]], |host, a, [values, vectors]| {
                eigen::symmetric(host, a, values, Some(vectors)).unwrap()
            });
        assert!(values.col(0).iter().is_sorted());
        assert_orthonormal(&vectors);
        assert_near(&vectors * values.col(0).as_diagonal() * vectors.transpose(), &a);
    }
}
