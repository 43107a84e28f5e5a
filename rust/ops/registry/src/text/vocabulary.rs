use std::collections::HashMap;
use std::rc::Rc;

use nd4rs_core::{Result, invalid};

/// Gives each distinct string of a call a number. Zero is the empty string.
pub struct Vocabulary {
    strings: Vec<Rc<str>>,
    numbers: HashMap<Rc<str>, u64>,
}

impl Vocabulary {
    pub fn new() -> Self {
        let mut vocabulary = Self { strings: Vec::new(), numbers: HashMap::new() };
        vocabulary.number_of("");
        vocabulary
    }

    pub fn number_of(&mut self, string: &str) -> u64 {
        if let Some(&number) = self.numbers.get(string) {
            return number;
        }
        let number = self.strings.len() as u64;
        let string: Rc<str> = string.into();
        self.strings.push(Rc::clone(&string));
        self.numbers.insert(string, number);
        number
    }

    pub fn string_of(&self, number: u64) -> Result<&str> {
        let string = self.strings.get(number as usize);
        string.map(Rc::as_ref).ok_or_else(|| invalid!("the result {number} stands for no string"))
    }
}
