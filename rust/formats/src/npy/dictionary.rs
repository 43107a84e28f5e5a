//! The Python dictionary in a header.
//!
//! A general parser of Python literals would recurse on nested brackets, and refuse the `3L` that
//! Python 2 wrote. The headers of arrays that are not structured have no nesting.

use nd4rs_core::{Dims, Result, ensure, invalid};

use crate::excerpt;

/// NumPy's own limit.
const MAX_RANK: usize = 64;

pub struct Dictionary<'a> {
    pub descr: &'a str,
    pub fortran_order: bool,
    pub shape: Dims,
}

impl<'a> Dictionary<'a> {
    pub fn parse(text: &'a str) -> Result<Self> {
        let mut tokens = Tokens(text);
        let (mut descr, mut fortran_order, mut shape) = (None, None, None);
        tokens.expect("{")?;
        tokens.items_until("}", |tokens| {
            let key = tokens.string()?;
            tokens.expect(":")?;
            match key {
                "descr" => {
                    ensure!(
                        !tokens.take("["),
                        "its dtype is structured, and an array here has one plain type"
                    );
                    descr = Some(tokens.string()?);
                }
                "fortran_order" => fortran_order = Some(tokens.boolean()?),
                "shape" => shape = Some(tokens.shape()?),
                _ => return Err(invalid!("its header has the unknown key '{}'", excerpt(key))),
            }
            Ok(())
        })?;
        ensure!(
            tokens.0.trim_ascii().is_empty(),
            "its header goes on after the dictionary: {}",
            excerpt(tokens.0)
        );
        let missing = |key| invalid!("its header has no '{key}'");
        Ok(Self {
            descr: descr.ok_or_else(|| missing("descr"))?,
            fortran_order: fortran_order.ok_or_else(|| missing("fortran_order"))?,
            shape: shape.ok_or_else(|| missing("shape"))?,
        })
    }
}

/// What is left to read.
struct Tokens<'a>(&'a str);

impl<'a> Tokens<'a> {
    fn take(&mut self, token: &str) -> bool {
        self.0 = self.0.trim_ascii_start();
        self.0.strip_prefix(token).map(|rest| self.0 = rest).is_some()
    }

    fn lacks<T>(&self, wanted: &str) -> Result<T> {
        Err(invalid!("its header is damaged: {wanted} should come at \"{}\"", excerpt(self.0)))
    }

    fn expect(&mut self, token: &str) -> Result<()> {
        if self.take(token) { Ok(()) } else { self.lacks(token) }
    }

    /// Reads items with commas between them, and perhaps one after the last.
    fn items_until(
        &mut self,
        end: &str,
        mut item: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        while !self.take(end) {
            item(self)?;
            if !self.take(",") {
                return self.expect(end);
            }
        }
        Ok(())
    }

    fn string(&mut self) -> Result<&'a str> {
        let quote = ["'", "\""].into_iter().find(|quote| self.take(quote));
        let Some((string, rest)) = quote.and_then(|quote| self.0.split_once(quote)) else {
            return self.lacks("a string");
        };
        self.0 = rest;
        Ok(string)
    }

    fn boolean(&mut self) -> Result<bool> {
        let is_true = self.take("True");
        if is_true || self.take("False") { Ok(is_true) } else { self.lacks("True or False") }
    }

    fn shape(&mut self) -> Result<Dims> {
        let mut shape = Dims::new();
        self.expect("(")?;
        self.items_until(")", |tokens| {
            let (digits, rest) =
                tokens.0.split_at(tokens.0.bytes().take_while(u8::is_ascii_digit).count());
            shape.push(digits.parse().or_else(|_| tokens.lacks("the length of an axis"))?);
            ensure!(shape.len() <= MAX_RANK, "its shape has more than {MAX_RANK} axes");
            tokens.0 = rest;
            tokens.take("L");
            Ok(())
        })?;
        Ok(shape)
    }
}
