use nd4rs_core::{DType, ErrorKind, Layout, Order, Output, Result};
use nd4rs_host::Host;
use nd4rs_sparse::Entries;

/// The length chooses, so that a fixture is an input as it stands.
pub fn dtype_for(file: &[u8]) -> DType {
    [DType::F16, DType::F32, DType::F64][file.len() % 3]
}

/// A small file is never a reason to run out of memory.
pub fn accepted<T>(read: Result<T>) -> Option<T> {
    read.inspect_err(|error| assert_eq!(error.kind(), ErrorKind::Invalid, "{error}")).ok()
}

/// Checks what the kernels rely on: that the entries lie inside the shape, in order, and that none
/// repeats.
pub fn check(entries: &Entries) {
    let (shape, nnz) = (entries.shape(), entries.nnz());
    let layout = Layout::dense(&[nnz, shape.len()], Order::RowMajor).unwrap();
    let mut joined = vec![0_i64; layout.len()];
    entries.export_coordinates(&Host::default(), Output::of_slice(&mut joined, &layout)).unwrap();
    let coordinates = || (0..nnz).map(|k| &joined[k * shape.len()..][..shape.len()]);
    assert!(coordinates().is_sorted_by(|a, b| a < b));
    assert!(
        coordinates().all(|index| index.iter().zip(shape).all(|(&at, &side)| (at as usize) < side))
    );
}
