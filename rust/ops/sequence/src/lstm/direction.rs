//! The directions that a layer runs in, and how their outputs become one.

use nd4rs_core::{Dims, Result, invalid};
use nd4rs_op::array::Array;

use crate::arrays::concat;
use crate::format::Format;
use crate::schedule::Direction;

/// ND4J's `LSTMDirectionMode`.
#[derive(Clone, Copy, PartialEq)]
pub enum DirectionMode {
    Forward,
    Backward,
    Sum,
    Concat,
    /// As [time, direction, example, feature], whatever the format.
    Stack,
}

impl DirectionMode {
    pub fn numbered(number: i64) -> Result<Self> {
        let all = [Self::Forward, Self::Backward, Self::Sum, Self::Concat, Self::Stack];
        let found = usize::try_from(number).ok().and_then(|place| all.get(place).copied());
        found.ok_or_else(|| invalid!("the direction mode is {number}, but must be 0 to 4"))
    }

    pub fn directions(self) -> &'static [Direction] {
        match self {
            Self::Forward => &[Direction::Forward],
            Self::Backward => &[Direction::BackwardFromEnd],
            _ => &[Direction::Forward, Direction::Backward],
        }
    }

    pub fn shape(self, format: Format, [steps, examples, units]: [usize; 3]) -> Dims {
        match self {
            Self::Stack => Dims::from_slice(&[steps, 2, examples, units]),
            Self::Concat => Dims::from_slice(&format.shape([steps, examples, 2 * units])),
            _ => Dims::from_slice(&format.shape([steps, examples, units])),
        }
    }

    /// From [direction, time, example, feature] to [`Self::shape`].
    pub fn merge<'a>(self, format: Format, all: &Array<'a>) -> Result<Array<'a>> {
        match self {
            Self::Forward | Self::Backward => format.restore(&all.at(0)?),
            Self::Sum => format.restore(&all.at(0)?.plus(&all.at(1)?)?),
            Self::Concat => format.restore(&concat(2, &[all.at(0)?, all.at(1)?])?),
            Self::Stack => all.permuted(&[1, 0, 2, 3]),
        }
    }

    /// The gradient at one direction's outputs, from that at what [`Self::merge`] gave.
    pub fn merge_gradient<'a>(
        self,
        format: Format,
        gradient: &Array<'a>,
        direction: usize,
    ) -> Result<Array<'a>> {
        match self {
            Self::Stack => gradient.subview(|all| all.at(1, direction)),
            Self::Concat => Ok(format.time_first(gradient)?.parts::<2>()?[direction].clone()),
            _ => format.time_first(gradient),
        }
    }
}
