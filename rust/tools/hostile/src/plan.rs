//! A call as plain data, which can be spoiled and printed.

use std::fmt;
use std::str::{FromStr, SplitWhitespace};

use nd4rs_core::DType;

/// How an array lies in its buffer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lie {
    RowMajor,
    ColumnMajor,
    WithGaps,
    Backwards,
    /// Every stride is zero.
    Repeated,
    /// The last element is past the buffer's end.
    Overhanging,
    Misaligned,
    Closed,
}

#[derive(Clone)]
pub struct Array {
    pub dtype: DType,
    pub shape: Vec<usize>,
    /// In row-major order, and repeated if they are too few.
    pub values: Vec<f64>,
    pub lie: Lie,
}

impl Array {
    pub fn new(dtype: DType, shape: &[usize], values: &[f64]) -> Self {
        Self { dtype, shape: shape.to_vec(), values: values.to_vec(), lie: Lie::RowMajor }
    }

    pub fn element_count(&self) -> usize {
        self.shape.iter().fold(1, |count, &side| count.saturating_mul(side))
    }
}

impl fmt::Debug for Array {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}{:?} {:?} of {:.3?}",
            self.dtype,
            self.shape,
            self.lie,
            &self.values[..self.values.len().min(6)]
        )
    }
}

#[derive(Clone, Debug, Default)]
pub struct Plan {
    pub inputs: Vec<Array>,
    pub outputs: Vec<Array>,
    pub ints: Vec<i64>,
    pub floats: Vec<f64>,
    pub flags: Vec<i64>,
    pub dtypes: Vec<i64>,
    /// Whether the outputs stay, whatever the op asks for.
    pub keeps_outputs: bool,
    /// An output that is replaced by an input, as their two places.
    pub alias: Option<(usize, usize)>,
}

struct Words<'a>(SplitWhitespace<'a>);

impl Words<'_> {
    fn number<T: FromStr>(&mut self) -> T {
        self.0.next().and_then(|word| word.parse().ok()).expect("a sample is all numbers")
    }

    fn list<T>(&mut self, item: fn(&mut Self) -> T) -> Vec<T> {
        (0..self.number::<usize>()).map(|_| item(self)).collect()
    }

    fn array(&mut self) -> Array {
        let dtype = DType::from_code(self.number()).expect("a sample has known types");
        Array {
            dtype,
            shape: self.list(Self::number),
            values: self.list(Self::number),
            lie: Lie::RowMajor,
        }
    }
}

impl Plan {
    /// Reads what follows the id in a line of [`nd4rs_ops::samples`].
    pub fn of_sample(line: &str) -> Self {
        let mut words = Words(line.split_whitespace());
        Self {
            inputs: words.list(Words::array),
            outputs: words.list(Words::array),
            ints: words.list(Words::number),
            floats: words.list(Words::number),
            flags: words.list(Words::number),
            dtypes: words.list(Words::number),
            ..Self::default()
        }
    }
}
