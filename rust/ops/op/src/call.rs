use std::cell::Cell;

use nd4rs_core::{DType, Generator, Output, Result, View, ensure, invalid};
use nd4rs_dispatch::Context;
use smallvec::{SmallVec, smallvec};

/// ND4J's way of naming every axis.
const ALL_AXES: i64 = i32::MAX as i64;

/// For each axis of an array, whether it was named.
pub type AxisMarks = SmallVec<[bool; 8]>;

/// All that a call carries besides arrays.
#[derive(Clone, Copy)]
pub struct Arguments<'a> {
    pub ints: &'a [i64],
    pub floats: &'a [f64],
    /// Zero is false.
    pub flags: &'a [i64],
    /// As [`DType::code`]s.
    pub dtypes: &'a [i64],
    pub generator: &'a Cell<Generator>,
}

#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub inputs: &'a [View<'a>],
    /// While the call is being planned these may be absent, and must not be written.
    pub outputs: &'a [Output<'a>],
    /// The first inputs again, as many as the op's row says that it changes.
    pub changed: &'a [Output<'a>],
    pub arguments: &'a Arguments<'a>,
    pub cx: &'a Context,
}

impl<'a> std::ops::Deref for Call<'a> {
    type Target = Arguments<'a>;

    #[inline]
    fn deref(&self) -> &Arguments<'a> {
        self.arguments
    }
}

fn first<T: Copy, const N: usize>(items: &[T], what: &str) -> Result<[T; N]> {
    items
        .first_chunk()
        .copied()
        .ok_or_else(|| invalid!("{N} {what} are needed, but {} were given", items.len()))
}

impl<'a> Call<'a> {
    #[inline]
    pub fn first_inputs<const N: usize>(&self) -> Result<[View<'a>; N]> {
        first(self.inputs, "inputs")
    }

    pub fn first_ints<const N: usize>(&self) -> Result<[i64; N]> {
        first(self.ints, "integer arguments")
    }

    pub fn first_floats<const N: usize>(&self) -> Result<[f64; N]> {
        first(self.floats, "floating-point arguments")
    }

    pub fn int_or(&self, index: usize, default: i64) -> i64 {
        self.ints.get(index).copied().unwrap_or(default)
    }

    pub fn float_or(&self, index: usize, default: f64) -> f64 {
        self.floats.get(index).copied().unwrap_or(default)
    }

    pub fn flag_or(&self, index: usize, default: bool) -> bool {
        self.flags.get(index).map_or(default, |&flag| flag != 0)
    }

    /// The first data-type argument.
    pub fn dtype_or(&self, default: DType) -> Result<DType> {
        self.dtypes.first().map_or(Ok(default), |&code| DType::from_code(code))
    }
}

/// An axis counted from the front. A negative one counts from the back.
pub fn resolve_axis(axis: i64, rank: usize) -> Result<usize> {
    let resolved = if axis < 0 { axis + rank as i64 } else { axis };
    ensure!(
        (0..rank as i64).contains(&resolved),
        "axis {axis} does not exist in an array of rank {rank}"
    );
    Ok(resolved as usize)
}

/// Filling a fixed array takes no call of `memset`.
#[inline(always)]
fn all_marked(mark: bool, rank: usize) -> AxisMarks {
    if rank <= 8 { SmallVec::from_buf_and_len([mark; 8], rank) } else { smallvec![mark; rank] }
}

/// Marks the named axes. Naming none names all; so does axis 0 or -1 of a scalar.
#[inline]
pub fn mark_axes(axes: &[i64], rank: usize) -> Result<AxisMarks> {
    if matches!((axes, rank), ([] | [ALL_AXES], _) | ([0 | -1], 0)) {
        return Ok(all_marked(true, rank));
    }
    let mut marks = all_marked(false, rank);
    for &axis in axes {
        marks[resolve_axis(axis, rank)?] = true;
    }
    Ok(marks)
}
