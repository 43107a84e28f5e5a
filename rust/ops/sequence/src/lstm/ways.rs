use nd4rs_core::{Dims, Result, invalid};
use nd4rs_op::array::Array;

use crate::format::{Format, joined};
use crate::schedule::Direction;

/// ND4J's `LSTMDirectionMode`: the directions that a layer runs in, and how their outputs become one.
#[derive(Clone, Copy, PartialEq)]
pub enum Ways {
    Forward,
    Backward,
    Summed,
    Joined,
    /// As [time, direction, example, feature], whatever the format.
    Stacked,
}

impl Ways {
    pub fn numbered(number: i64) -> Result<Self> {
        let all = [Self::Forward, Self::Backward, Self::Summed, Self::Joined, Self::Stacked];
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
            Self::Stacked => Dims::from_slice(&[steps, 2, examples, units]),
            Self::Joined => Dims::from_slice(&format.shape([steps, examples, 2 * units])),
            _ => Dims::from_slice(&format.shape([steps, examples, units])),
        }
    }

    /// From [direction, time, example, feature] to [`Self::shape`].
    pub fn merged<'a>(self, format: Format, all: &Array<'a>) -> Result<Array<'a>> {
        match self {
            Self::Forward | Self::Backward => format.restore(&all.at(0)?),
            Self::Summed => format.restore(&all.at(0)?.plus(&all.at(1)?)?),
            Self::Joined => format.restore(&joined(2, &[all.at(0)?, all.at(1)?])?),
            Self::Stacked => all.permuted(&[1, 0, 2, 3]),
        }
    }

    /// One direction's share of the gradient at what [`Self::merged`] gave.
    pub fn share<'a>(self, format: Format, gradient: &Array<'a>, way: usize) -> Result<Array<'a>> {
        match self {
            Self::Stacked => gradient.window(|all| all.at(1, way)),
            Self::Joined => Ok(format.time_first(gradient)?.parts::<2>()?[way].clone()),
            _ => format.time_first(gradient),
        }
    }
}
