//! Building, converting, and putting elements.

use nd4rs_core::{DType, Result};
use nd4rs_sparse::{Entries, Format, RowPointers, SparseArray};

use crate::model::{
    Dense, TYPES, any_shape, assert_refused, for_each_seed, host, indices_of, listed, signed,
    tensor,
};

fn coo(values: &[f64], coordinates: &[i64], shape: &[i64], dtype: DType) -> Result<Entries> {
    let coordinates = tensor(coordinates, DType::I64, &[values.len(), shape.len()]);
    Entries::coo(&host(), tensor(values, dtype, &[values.len()]).view(), coordinates.view(), shape)
}

fn csr(values: &[f64], columns: &[i64], pointers: &[i64], shape: &[i64]) -> Result<Entries> {
    let [columns, pointers] =
        [columns, pointers].map(|numbers| tensor(numbers, DType::I32, &[numbers.len()]));
    let values = tensor(values, DType::F32, &[values.len()]);
    Entries::csr(
        &host(),
        values.view(),
        columns.view(),
        RowPointers::Joined(pointers.view()),
        shape,
    )
}

#[test]
fn conversions_and_transposes_keep_every_element() {
    for_each_seed(300, |rng, dtype| {
        let dense = Dense::of_any_rank(rng);
        let sparse = dense.sparse(rng, dtype);
        assert_eq!(
            (Dense::of(&sparse), sparse.nnz(), sparse.dtype()),
            (dense.clone(), dense.non_zeros(), dtype)
        );
        let new_type = TYPES[rng.usize(..3)];
        let format = Format::csr_if(dense.shape.len() == 2 && rng.bool());
        let converted = sparse.converted(&host(), new_type, format).unwrap();
        assert_eq!(
            (Dense::of(&converted), converted.dtype(), converted.format()),
            (dense.clone(), new_type, format)
        );
        assert_eq!(Dense::of(&sparse.transposed(&host()).unwrap()), dense.transposed());
    });
}

#[test]
fn coordinates_come_in_any_order_and_those_that_repeat_are_summed() {
    for_each_seed(300, |rng, dtype| {
        let mut dense = Dense::of_any_rank(rng).map(|_| 0.0);
        let (all, mut coordinates, mut values) = (indices_of(&dense.shape), Vec::new(), Vec::new());
        for _ in 0..rng.usize(..=40.min(5 * all.len())) {
            let (offset, value) = (rng.usize(..all.len()), f64::from(rng.i8(-3..=3)));
            dense.elements[offset] += value;
            coordinates.extend(signed(&all[offset]));
            values.push(value);
        }
        assert_eq!(
            Dense::of(&coo(&values, &coordinates, &signed(&dense.shape), dtype).unwrap()),
            dense
        );
    });
}

#[test]
fn a_row_of_csr_comes_in_any_order_and_may_repeat_a_column() {
    for_each_seed(200, |rng, _| {
        let shape = any_shape(rng, 2);
        let mut dense = Dense::of_formula(&shape, |_| 0.0);
        let mut values = Vec::new();
        let mut columns = Vec::new();
        let mut pointers = vec![0];
        for row in 0..shape[0] {
            for _ in 0..rng.usize(..=shape[1]) {
                let (column, value) = (rng.usize(..shape[1]), f64::from(rng.i8(-3..=3)));
                dense.elements[row * shape[1] + column] += value;
                columns.push(column as i64);
                values.push(value);
            }
            pointers.push(values.len() as i64);
        }
        assert_eq!(Dense::of(&csr(&values, &columns, &pointers, &signed(&shape)).unwrap()), dense);
    });
}

#[test]
fn indices_past_32_bits_are_sorted_put_and_transposed() {
    let far = 1 << 40;
    let entries =
        coo(&[1.0, 2.0, 4.0], &[far, 1, 5, far, far, 1], &[far + 1, 2 * far], DType::F16).unwrap();
    let array = SparseArray::new(entries);
    array.put(&[6, -1], 8.0).unwrap();
    let transposed = array.entries(&host()).unwrap().transposed(&host()).unwrap();
    assert_eq!(
        listed(&transposed),
        (vec![vec![1, far], vec![far, 5], vec![2 * far - 1, 6]], vec![5.0, 2.0, 8.0])
    );
}

#[test]
fn puts_read_back_at_once_and_zero_removes() {
    for_each_seed(60, |rng, dtype| {
        let shape = [&[300][..], &[17, 19], &[5, 7, 9], &[]][rng.usize(..4)];
        let mut dense = Dense::random(rng, shape);
        let (array, all) = (SparseArray::new(dense.sparse(rng, dtype)), indices_of(shape));
        for _ in 0..600 {
            let (offset, value) = (rng.usize(..all.len()), f64::from(rng.i8(-1..=2)));
            array.put(&signed(&all[offset]), value).unwrap();
            dense.elements[offset] = value;
            let other = rng.usize(..all.len());
            assert_eq!(array.get(&signed(&all[offset])).unwrap(), value);
            assert_eq!(array.get(&signed(&all[other])).unwrap(), dense.elements[other]);
            if rng.usize(..200) == 0 {
                assert_eq!(array.entries(&host()).unwrap().nnz(), dense.non_zeros());
            }
        }
        let entries = array.entries(&host()).unwrap();
        assert_eq!((entries.nnz(), Dense::of(&entries)), (dense.non_zeros(), dense));
    });
}

#[test]
fn a_reader_keeps_what_it_took_through_a_put_and_a_close() {
    let array = SparseArray::new(coo(&[1.0, 2.0], &[0, 2], &[3], DType::F32).unwrap());
    let taken = array.entries(&host()).unwrap();
    [(0, 0.0), (1, 5.0), (2, 6.0)]
        .into_iter()
        .for_each(|(at, value)| array.put(&[at], value).unwrap());
    assert_eq!(Dense::of(&array.entries(&host()).unwrap()).elements, [0.0, 5.0, 6.0]);
    array.close();
    assert_refused("closed", array.get(&[0]));
    assert_eq!(Dense::of(&taken).elements, [1.0, 0.0, 2.0]);
}

#[test]
fn what_does_not_fit_the_shape_is_refused() {
    assert_refused(
        "entry 1 has index 3 on axis 1",
        coo(&[1.0, 2.0], &[0, 0, 1, 3], &[2, 3], DType::F32),
    );
    assert_refused("index -1", coo(&[1.0], &[-1], &[2], DType::F32));
    assert_refused("negative side", coo(&[], &[], &[2, -3], DType::F32));
    assert_refused("HALF, FLOAT or DOUBLE", coo(&[1.0], &[0], &[2], DType::I32));
    assert_refused("index 3 on axis 1", csr(&[1.0], &[3], &[0, 1], &[1, 3]));
    assert_refused("2 values, but 1 indices", csr(&[1.0, 2.0], &[0], &[0, 2], &[1, 3]));
    assert_refused("needs a matrix", csr(&[], &[], &[0], &[3]));
    let with_pointers = |pointers: &[i64]| csr(&[1.0, 2.0], &[0, 1], pointers, &[3, 2]);
    assert_refused("3 rows need 4 pointers", with_pointers(&[0, 1, 2]));
    assert_refused("run from 1 to 2", with_pointers(&[1, 1, 2, 2]));
    assert_refused("run from 0 to 1", with_pointers(&[0, 1, 1, 1]));
    for pointers in [[0, 2, 1, 2], [0, -1, 1, 2], [0, 9, 9, 2]] {
        assert_refused("out of order", with_pointers(&pointers));
    }
}
