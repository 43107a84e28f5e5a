#![no_main]

use nd4rs_codec_fuzz::{compare, model};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| compare(
    bytes,
    nd4rs_codec::bitmap::decode,
    model::decode_bitmap
));
