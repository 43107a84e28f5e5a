//! Any bytes are refused, or are a sound matrix with no more entries than bytes.

#![no_main]

use nd4rs_host::Host;
use nd4rs_sparse::files::{ValueType, matrix_market};
use nd4rs_sparse_fuzz::{accepted, check, dtype_for};

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    if let Some(matrix) =
        accepted(matrix_market::read(&Host::default(), file, ValueType::Default(dtype_for(file))))
    {
        assert!(matrix.nnz() <= file.len());
        check(&matrix);
    }
});
