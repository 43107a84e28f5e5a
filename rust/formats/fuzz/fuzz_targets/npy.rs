//! Any bytes are refused, or are an array that fits in them and that survives being written and
//! read again.

#![no_main]

use nd4rs_formats::npy::{Array, Item, Reader};

fn rewritten(file: &[u8]) -> Option<Vec<u8>> {
    let reader = Reader::new(file, file.len() as u64).ok()?;
    assert!(reader.byte_len() <= file.len());
    let (header, mut written) = (reader.header().clone(), Vec::new());
    if let Item::Number(_) = header.item {
        Array::numbers(reader.numbers().unwrap().view()).unwrap().write(&mut written).unwrap();
    } else {
        let strings = reader.strings().ok()?;
        let strings: Vec<&str> = strings.iter().collect();
        Array::strings(&header.shape, &strings).unwrap().write(&mut written).unwrap();
    }
    Some(written)
}

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    if let Some(once) = rewritten(file) {
        assert_eq!(rewritten(&once).unwrap(), once);
    }
});
