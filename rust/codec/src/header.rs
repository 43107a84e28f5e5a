//! The four words that start a threshold or a bitmap message.

use nd4rs_core::{DType, Result, View, ensure, invalid};

use crate::packed::check_disjoint;

pub const HEADER_WORDS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Threshold = 0,
    Bitmap = 1,
}

#[derive(Clone, Copy)]
pub struct Header {
    /// The entries of a threshold message; a bitmap repeats `len` here.
    pub count: usize,
    /// The elements of the encoded array.
    pub len: usize,
    pub threshold: f32,
    pub format: Format,
}

impl Header {
    /// Fills in the start of a message, and returns the rest.
    pub fn write(self, words: &mut [i32]) -> &mut [i32] {
        let (header, body) = words.split_at_mut(HEADER_WORDS);
        let threshold = self.threshold.to_bits().cast_signed();
        header.copy_from_slice(&[
            self.count as i32,
            self.len as i32,
            threshold,
            self.format as i32,
        ]);
        body
    }

    /// Reads the start of a message that should be in `format` and for `len` elements. Returns the
    /// rest too.
    pub fn read(words: &[i32], format: Format, len: usize) -> Result<(Self, &[i32])> {
        let (&[count, encoded_len, threshold, code], body) =
            words.split_first_chunk().ok_or_else(|| {
                invalid!(
                    "a message has a header of {HEADER_WORDS} words, but this has {}",
                    words.len()
                )
            })?;
        ensure!(
            code == format as i32,
            "word 3 of a {format:?} message must be {}, but is {code}",
            format as i32
        );
        ensure!(
            usize::try_from(encoded_len) == Ok(len),
            "the message is for {encoded_len} elements, not {len}"
        );
        let count = usize::try_from(count)
            .map_err(|_| invalid!("the message's count is negative: {count}"))?;
        let threshold = f32::from_bits(threshold.cast_unsigned());
        ensure!(!threshold.is_nan(), "the message's threshold is NaN");
        Ok((Self { count, len, threshold, format }, body))
    }
}

pub fn check_real(values: View) -> Result<()> {
    ensure!(
        values.dtype().is_float(),
        "only floating types are encoded and decoded, not {}",
        values.dtype()
    );
    Ok(())
}

/// Checks that a header can describe `values` and `threshold`.
pub fn check_source(values: View, threshold: f32) -> Result<()> {
    check_real(values)?;
    ensure!(i32::try_from(values.len()).is_ok(), "a message holds at most {} elements", i32::MAX);
    ensure!(!threshold.is_nan(), "the threshold is NaN");
    Ok(())
}

pub fn check_words(words: View) -> Result<()> {
    ensure!(words.dtype() == DType::I32, "a message must be INT, not {}", words.dtype());
    Ok(())
}

/// Checks that a message can be added to `target`, without reading it.
pub fn check_message(words: View, target: View) -> Result<()> {
    check_words(words)?;
    check_real(target)?;
    check_disjoint(target, words)
}
