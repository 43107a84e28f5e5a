//! The words in which Java describes a graph. Each record starts with its kind. Values are numbered
//! in the order in which records define them.

use std::cell::Cell;

use nd4rs_core::{DType, Dims, Result, invalid};
use nd4rs_op::{Arguments, Op};

use crate::Node;
use crate::arrays::{size, sizes};

/// Then a type. It defines an input.
pub const INPUT: usize = 0;
/// Then a type, and a list of sides. It defines an input that outlasts many runs.
pub const WEIGHTS: usize = 1;
/// Then a type, and the bits of a DOUBLE. It defines a constant that has no axes.
pub const NUMBER: usize = 2;
/// Then an op's id, and lists of its inputs, of its four kinds of arguments, and of the types of
/// the values that it defines. A list starts with its length.
pub const OP: usize = 3;
/// Then a value, which is the next output.
pub const OUTPUT: usize = 4;

/// The attribute that holds an [`OpCall`]. No file can have it.
pub(super) const CALL: &str = "registry op";

pub enum Record {
    Input(DType),
    Weights(DType, Dims),
    Number(DType, f64),
    Op(Vec<usize>, OpCall),
    Output(usize),
}

/// All of a call of the registry but its arrays.
pub struct OpCall {
    pub op: &'static Op,
    pub ints: Vec<i64>,
    pub floats: Vec<f64>,
    pub flags: Vec<i64>,
    pub dtypes: Vec<i64>,
    pub results: Vec<DType>,
}

impl OpCall {
    pub(crate) fn of(node: &Node) -> Option<&Self> {
        node.op(CALL).ok()?
    }

    /// Java sends no op that draws from the generator.
    pub(super) fn with_arguments<T>(&self, action: impl FnOnce(&Arguments) -> T) -> T {
        let Self { ints, floats, flags, dtypes, .. } = self;
        action(&Arguments { ints, floats, flags, dtypes, generator: &Cell::default() })
    }
}

pub struct Records<'a>(&'a [i64]);

impl<'a> Records<'a> {
    pub fn new(words: &'a [i64]) -> Self {
        Self(words)
    }

    fn take(&mut self, count: usize) -> Result<&'a [i64]> {
        self.0.split_off(..count).ok_or_else(|| invalid!("a graph's last record is cut short"))
    }

    fn word(&mut self) -> Result<i64> {
        Ok(self.take(1)?[0])
    }

    fn dtype(&mut self) -> Result<DType> {
        DType::from_code(self.word()?)
    }

    fn list(&mut self) -> Result<&'a [i64]> {
        let len = size(self.word()?)?;
        self.take(len)
    }

    fn record(&mut self) -> Result<Record> {
        let float_of = |bits: &i64| f64::from_bits(bits.cast_unsigned());
        Ok(match size(self.word()?)? {
            INPUT => Record::Input(self.dtype()?),
            WEIGHTS => Record::Weights(self.dtype()?, sizes(self.list()?)?),
            NUMBER => Record::Number(self.dtype()?, float_of(&self.word()?)),
            OP => {
                let op = nd4rs_ops::by_id(size(self.word()?)?)?;
                let inputs = self.list()?.iter().copied().map(size).collect::<Result<_>>()?;
                let (ints, floats) = (self.list()?.into(), self.list()?.iter().map(float_of));
                let (flags, dtypes) = (self.list()?.into(), self.list()?.into());
                let results = self.list()?.iter().copied().map(DType::from_code);
                let (floats, results) = (floats.collect(), results.collect::<Result<_>>()?);
                Record::Op(inputs, OpCall { op, ints, floats, flags, dtypes, results })
            }
            OUTPUT => Record::Output(size(self.word()?)?),
            kind => return Err(invalid!("there is no record of kind {kind}")),
        })
    }
}

impl Iterator for Records<'_> {
    type Item = Result<Record>;

    fn next(&mut self) -> Option<Self::Item> {
        (!self.0.is_empty()).then(|| self.record())
    }
}
