//! `create_view`, which indexes as `INDArray.get` does. SameDiff makes a true view in Java; a call
//! by name gets a copy.

use nd4rs_core::{Result, Subview, ensure, invalid};
use nd4rs_dispatch::elements_of;
use nd4rs_op::{Call, Plan, Spec};

// An index is a vector: its kind, two numbers that say nothing more, and then what the kind needs.
const POINT: i64 = 0;
const INTERVAL: i64 = 1;
const ALL: i64 = 2;
const NEW_AXIS: i64 = 3;

/// The inputs after the first are the indices. Axes past the last one stay whole.
pub fn indexed(call: Call) -> Result<Plan> {
    let [x] = call.first_inputs()?;
    let mut subview = Subview::new(x);
    let mut axis = 0;
    for &index in &call.inputs[1..] {
        let index: Vec<i64> = elements_of(index)?;
        let side = subview.shape().get(axis).map(|&side| side as i64);
        let side = side.ok_or_else(|| invalid!("there are too many indices"));
        subview = match *index.as_slice() {
            [POINT, _, _, place, ..] => {
                let side = side?;
                ensure!(
                    (-side..side).contains(&place),
                    "index {place} is outside an axis of length {side}"
                );
                subview.at(axis, place.rem_euclid(side) as usize)?
            }
            [INTERVAL, _, _, start, end, step, includes_end] => {
                let side = side?;
                let end = end.saturating_add(i64::from(includes_end > 0));
                ensure!(
                    0 <= start && start <= end && end <= side,
                    "{start}..{end} is outside an axis of length {side}"
                );
                ensure!(step > 0, "an interval cannot have a step of {step}");
                let len = ((end - start) as usize).div_ceil(step as usize);
                subview.stepped(axis, start as usize, len, step as isize)?
            }
            [ALL, ..] => side.map(|_| subview)?,
            [NEW_AXIS, ..] => subview.with_axis(axis, 1)?,
            _ => return Err(invalid!("{index:?} is not an index")),
        };
        axis += usize::from(index[0] != POINT);
    }
    Plan::one(Spec::new(x.dtype(), subview.shape()), move |cx, output| {
        cx.copy(subview.view(), output)
    })
}
