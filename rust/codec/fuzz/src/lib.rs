//! Turns the fuzzer's bytes into a call of a decoder, which must do as the model does or refuse and
//! change nothing.

#[path = "../../tests/properties/array.rs"]
pub mod array;
#[path = "../../tests/properties/model.rs"]
pub mod model;

use array::Array;
use nd4rs_core::{DType, Output, Result, View};
use nd4rs_host::Host;

pub const REALS: [DType; 4] = [DType::F16, DType::BF16, DType::F32, DType::F64];

type Model = fn(&[i32], DType, &[f64]) -> Option<Vec<f64>>;

/// The first byte picks the target's type and stride, the next two its length, and the rest are the
/// message.
pub fn compare(bytes: &[u8], decode: fn(&Host, View, Output) -> Result<()>, model: Model) {
    let Some((&[choice, low, high], message)) = bytes.split_first_chunk() else { return };
    let (dtype, stride) = (REALS[usize::from(choice & 3)], 1 + usize::from(choice >> 2 & 1));
    let before: Vec<f64> =
        (0..u16::from_le_bytes([low, high & 7])).map(|i| f64::from(i % 7) - 3.0).collect();
    let words: Vec<i32> =
        message.as_chunks().0.iter().map(|&word| i32::from_le_bytes(word)).collect();
    let target = Array::new(dtype, &before, stride);
    let outcome = decode(&Host::default(), Array::of_words(&words, stride).view(), target.output());
    let expected = model(&words, dtype, &before);
    assert_eq!(outcome.is_ok(), expected.is_some());
    assert!(model::same(&target.values(), &expected.unwrap_or(before)));
}
