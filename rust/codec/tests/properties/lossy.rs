use nd4rs_codec::{float8, lossy};
use nd4rs_core::DType;

use crate::array::Array;
use crate::model::{rounded, same};
use crate::{REALS, host};

/// What a FLOAT8 code without a sign stands for, up to 0x6F.
fn float8_value(code: u8) -> f32 {
    let (exponent, fraction) = (i32::from(code >> 4), f32::from(code & 15));
    if exponent == 0 { fraction / 64.0 } else { (1.0 + fraction / 16.0) * 2_f32.powi(exponent - 3) }
}

#[test]
fn float8_rounds_to_the_nearest_code_and_ties_to_even() {
    for code in 0..0x6F {
        let (low, high) = (float8_value(code), float8_value(code + 1));
        let middle = low.midpoint(high);
        let probes = [
            (low, code),
            (middle.next_down(), code),
            (middle, code + code % 2),
            (middle.next_up(), code + 1),
        ];
        for (value, expected) in probes {
            assert_eq!(
                [value, -value].map(float8::from_f32),
                [expected, expected | 0x80],
                "{value}"
            );
        }
        assert_eq!([code, code | 0x80].map(float8::to_f32), [low, -low]);
    }
}

#[test]
fn float8_saturates_and_keeps_what_is_not_finite() {
    let values = [
        15.5,
        15.75,
        16.0,
        -100.0,
        f32::MAX,
        1e-5,
        1e-40,
        f32::INFINITY,
        f32::NEG_INFINITY,
        -f32::NAN,
    ];
    assert_eq!(
        values.map(float8::from_f32),
        [0x6F, 0x6F, 0x6F, 0xEF, 0x6F, 0, 0, 0x70, 0xF0, 0x7F]
    );
    assert_eq!([0x6F, 0x70, 0xF0].map(float8::to_f32), [15.5, f32::INFINITY, f32::NEG_INFINITY]);
    assert!((0x71..0x80).all(|code| float8::to_f32(code).is_nan()));
}

#[test]
fn every_float8_code_survives_every_type() {
    let codes: Vec<f64> = (0..=0x70).chain(0x7F..=0xF0).map(f64::from).collect();
    for dtype in REALS {
        let (values, back) =
            (Array::new(dtype, &codes, 1), Array::new(DType::U8, &vec![1.0; codes.len()], 1));
        lossy::decode_float8(&host(), Array::new(DType::U8, &codes, 1).view(), values.output())
            .unwrap();
        lossy::encode_float8(&host(), values.view(), back.output()).unwrap();
        assert_eq!(back.values(), codes, "{dtype}");
    }
}

#[test]
fn integers_truncate_and_saturate() {
    let mut random = fastrand::Rng::with_seed(6);
    let ranges = [
        (DType::I8, -128, 127),
        (DType::U8, 0, 255),
        (DType::I16, -32768, 32767),
        (DType::U16, 0, 65535),
    ];
    for (dtype, (stored, least, most)) in
        REALS.into_iter().flat_map(|dtype| ranges.map(|range| (dtype, range)))
    {
        let drawn =
            (0..1000).map(|_| f64::from((random.f32() - 0.5) * 2_f32.powi(random.i32(0..20))));
        let edges = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 3e9, -0.9];
        let values: Vec<f64> = drawn.chain(edges).map(|value| rounded(dtype, value)).collect();
        let codes = Array::new(stored, &vec![1.0; values.len()], 1);
        lossy::saturate(&host(), Array::new(dtype, &values, 1).view(), codes.output()).unwrap();
        let expected: Vec<f64> =
            values.iter().map(|&value| (value as i32).clamp(least, most).into()).collect();
        assert!(same(&codes.values(), &expected), "{dtype} to {stored}");
    }
}
