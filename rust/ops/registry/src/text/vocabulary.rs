use std::collections::HashMap;
use std::hash::BuildHasher;

use nd4rs_core::memory::scratch;
use nd4rs_core::{Result, ensure};

/// Gives each distinct string of a call a number. Zero is the empty string.
///
/// The strings lie end to end, because the limit on memory would not see an allocation for each.
pub struct Vocabulary {
    text: Vec<u8>,
    /// Where each string starts, and where the last ends.
    starts: Vec<usize>,
    /// By a string's hash, or by the next free key if another string has that.
    numbers: HashMap<u64, usize>,
}

impl Vocabulary {
    pub fn new() -> Self {
        Self { text: Vec::new(), starts: vec![0, 0], numbers: HashMap::new() }
    }

    pub fn number_of(&mut self, string: &str) -> Result<u64> {
        if string.is_empty() {
            return Ok(0);
        }
        let mut key = self.numbers.hasher().hash_one(string);
        while let Some(&number) = self.numbers.get(&key) {
            if self.at(number) == string.as_bytes() {
                return Ok(number as u64);
            }
            key = key.wrapping_add(1);
        }
        let number = self.len();
        scratch::reserve_entries(&mut self.numbers, 1)?;
        scratch::reserve(&mut self.text, string.len())?;
        scratch::push(&mut self.starts, self.text.len() + string.len())?;
        self.text.extend_from_slice(string.as_bytes());
        self.numbers.insert(key, number);
        Ok(number as u64)
    }

    /// In UTF-8.
    pub fn string_of(&self, number: u64) -> Result<&[u8]> {
        ensure!(number < self.len() as u64, "the result {number} stands for no string");
        Ok(self.at(number as usize))
    }

    fn len(&self) -> usize {
        self.starts.len() - 1
    }

    fn at(&self, number: usize) -> &[u8] {
        &self.text[self.starts[number]..self.starts[number + 1]]
    }
}
