//! Any bytes are refused, or are arrays that they could hold.

#![no_main]

libfuzzer_sys::fuzz_target!(|header: &[u8]| {
    // The fuzzer would seldom keep a header's length right by itself.
    let file = [&(header.len() as u64).to_le_bytes(), header, &[1; 8]].concat();
    if let Ok(arrays) = nd4rs_formats::safetensors::read(file.as_slice(), file.len() as u64) {
        assert_eq!(arrays.iter().map(|array| array.bytes.len()).sum::<usize>(), 8);
    }
});
