//! Any bytes are refused, or are a sound matrix with a label for each row.

#![no_main]

use nd4rs_host::Host;
use nd4rs_sparse::files::ValueType;
use nd4rs_sparse::files::libsvm::{self, Options};
use nd4rs_sparse_fuzz::{accepted, check, dtype_for};

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    for (columns, is_zero_based) in [(None, None), (None, Some(true)), (Some(6), Some(false))] {
        let options =
            Options { value_type: ValueType::Named(dtype_for(file)), columns, is_zero_based };
        if let Some((features, labels)) = accepted(libsvm::read(&Host::default(), file, options)) {
            assert!(features.nnz() + labels.nnz() <= file.len());
            assert_eq!(labels.shape(), &features.shape()[..1]);
            check(&features);
        }
    }
});
