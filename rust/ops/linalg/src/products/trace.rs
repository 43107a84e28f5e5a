use nd4rs_core::{Result, Subview};
use nd4rs_op::{Call, Plan, mark_axes};
use nd4rs_spec::{Params, Reduction};

use crate::matrices::Matrices;

/// The sum of each matrix's diagonal.
pub fn trace(call: Call) -> Result<Plan> {
    let [x] = call.first_inputs()?;
    let spec = Matrices::of_any_type(x)?.each(&[]);
    let diagonals = Subview::new(x).diagonal(x.rank() - 2, x.rank() - 1)?;
    let along = mark_axes(&[-1], x.rank() - 1)?;
    Plan::one(spec, move |cx, sums| {
        cx.reduce(Reduction::SUM, &[diagonals.view()], &along, &Params::default(), sums)
    })
}
