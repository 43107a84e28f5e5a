use nd4rs_core::{Dims, Layout, Result, Strides, ensure, invalid};
use nd4rs_cpu::copy::copy;
use nd4rs_op::{Behaviour, Call, Spec, Specs, elements_of};

/// Repeats the whole input along each axis. The counts are the integer arguments, or else a second input.
pub struct Tile;

fn repeats(call: &Call) -> Result<Dims> {
    let counts = match call.inputs.get(1) {
        Some(&counts) if call.ints.is_empty() => elements_of(counts)?,
        _ => call.ints.to_vec(),
    };
    ensure!(counts.len() == call.inputs[0].rank(), "each axis needs one count, but the counts are {counts:?}");
    counts.iter().map(|&count| usize::try_from(count).map_err(|_| invalid!("{count} is not a count"))).collect()
}

impl Behaviour for Tile {
    fn shapes(&self, call: &Call) -> Result<Specs> {
        let x = call.inputs[0];
        let shape = x.shape().iter().zip(repeats(call)?).map(|(size, count)| size.saturating_mul(count)).collect();
        Spec { shape, ..Spec::like(x) }.alone()
    }

    /// Splits each axis of the output into the repeat and the place within it, and broadcasts the input along the first.
    fn run_on_cpu(&self, call: &Call) -> Result<()> {
        let (x, output) = (call.inputs[0], call.outputs[0]);
        let (mut shape, mut source, mut target) = (Dims::new(), Strides::new(), Strides::new());
        for (axis, count) in repeats(call)?.into_iter().enumerate() {
            let (size, step) = (x.shape()[axis], output.strides()[axis]);
            shape.extend([count, size]);
            source.extend([0, x.strides()[axis]]);
            target.extend([step.saturating_mul(size as isize), step]);
        }
        copy(x.relaid(&Layout::new(&shape, &source)?), output.relaid(&Layout::new(&shape, &target)?));
        Ok(())
    }
}
