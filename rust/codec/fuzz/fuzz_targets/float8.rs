//! Any bytes are a FLOAT8 payload, and decoding then encoding them changes only which NaN they are.

#![no_main]

use nd4rs_codec::lossy;
use nd4rs_codec_fuzz::REALS;
use nd4rs_codec_fuzz::array::Array;
use nd4rs_core::DType;
use nd4rs_host::Host;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((&choice, payload)) = bytes.split_first() else { return };
    let given: Vec<f64> = payload.iter().map(|&code| code.into()).collect();
    let codes = Array::new(DType::U8, &given, 1);
    let values = Array::new(REALS[usize::from(choice & 3)], &given, 1);
    lossy::decode_float8(&Host::default(), codes.view(), values.output()).unwrap();
    lossy::encode_float8(&Host::default(), values.view(), codes.output()).unwrap();
    let expected =
        payload.iter().map(|&code| f64::from(if code & 0x7F > 0x70 { 0x7F } else { code }));
    assert!(codes.values().into_iter().eq(expected));
});
