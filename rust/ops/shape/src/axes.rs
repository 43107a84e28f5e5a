//! Sorts an array's axes by their marks.

use nd4rs_core::{Dims, View};

/// In rising order.
pub fn axes_with(marks: &[bool], mark: bool) -> impl DoubleEndedIterator<Item = usize> {
    (0..marks.len()).filter(move |&axis| marks[axis] == mark)
}

pub fn sides_with(x: View, marks: &[bool], mark: bool) -> Dims {
    axes_with(marks, mark).map(|axis| x.shape()[axis]).collect()
}

/// The permutation that moves the marked axes to the end.
pub fn marked_last(marks: &[bool]) -> impl Iterator<Item = usize> {
    axes_with(marks, false).chain(axes_with(marks, true))
}
