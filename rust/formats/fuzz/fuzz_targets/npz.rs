//! Any bytes are refused, or are arrays that deflate could have packed into them.

#![no_main]

use std::io::Cursor;

use nd4rs_formats::npy::Item;
use nd4rs_formats::npz::Reader;

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let Ok(mut archive) = Reader::new(Cursor::new(file)) else { return };
    let mut promised = 0;
    let count = archive.names().len();
    for index in 0..count {
        let _ = archive.read_at(index, |array| {
            promised += array.byte_len();
            assert!(promised <= 1032 * file.len());
            if let Item::Number(_) = array.header().item {
                array.numbers().map(drop)
            } else {
                array.strings().map(drop)
            }
        });
    }
});
