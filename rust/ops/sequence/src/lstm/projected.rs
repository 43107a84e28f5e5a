//! The oldest ops, whose output may pass through a projection.

use nd4rs_core::{Result, ensure};
use nd4rs_op::Call;
use nd4rs_op::array::{Array, real_shaped};
use nd4rs_op::plan::Plan;

use super::cell::{Cell, Rules, State, limit};
use crate::format::{expect, sizes};
use crate::schedule::{Direction, Schedule};

/// Gives every step's output and memory.
pub fn run<'a>(call: Call<'a>, (x, [steps, examples, features]): (Array<'a>, [usize; 3])) -> Result<Plan<'a>> {
    let [model, output, memory, input_weights, recurrent_weights, peepholes, projection, bias] = call.first_inputs()?;
    let [has_peepholes, is_projected] = call.first_ints()?.map(|flag| flag != 0);
    let [memory_clip, output_clip, forget_bias] = call.first_floats()?;
    let ([_, width], [_, units]) = (sizes(output)?, sizes(memory)?);
    ensure!(is_projected || width == units, "without a projection, the output and the memory must have one shape");
    let initial = State { output: expect(output, &[examples, width])?, memory: expect(memory, &[examples, units])? };
    let cell = Cell {
        input_weights: expect(input_weights, &[features, 4 * units])?,
        recurrent_weights: expect(recurrent_weights, &[width, 4 * units])?,
        bias: Some(expect(bias, &[4 * units])?),
        peepholes: has_peepholes.then_some(expect(peepholes, &[3 * units])?.parts()?),
        projection: is_projected.then_some((expect(projection, &[units, width])?, limit(output_clip))),
        rules: Rules::usual(memory_clip, forget_bias),
    };
    let specs = [width, units].map(|size| real_shaped(model, &[steps, examples, size][3 - model.rank()..]));
    Plan::computing(specs, move || {
        let both = Array::new(Array::real_type(&[&x, &cell.input_weights]), &[steps, examples, width + units])?;
        let (outputs, memories) = (both.range(2, 0, width)?, both.range(2, width, units)?);
        cell.run(&x, initial, &Schedule::full(&both, Direction::Forward), |step| {
            outputs.at(step.time)?.assign(&step.after.output);
            memories.at(step.time)?.assign(&step.after.memory);
            Ok(())
        })?;
        Ok([outputs, memories])
    })
}
