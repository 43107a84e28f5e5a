//! The encoders. As in nd4j-native they leave the residual in their input; a separate first output gets a copy of it.

use nd4rs_codec::{HEADER_WORDS, bitmap, check_source, flexible, threshold};
use nd4rs_core::{DType, Element, Result, View, ensure, invalid};
use nd4rs_cpu::copy::copy;
use nd4rs_op::{Behaviour, Call, Op, Spec, Specs, Traits};

pub static OPS: &[Op] = &[
    Op::custom("encode_threshold", [1, 2, 1, 0], &EncodeThreshold).in_place().changing_first_input(),
    Op::custom("encode_bitmap", [1, 3, 1, 0], &EncodeBitmap).in_place().changing_first_input(),
    // These two are `encode_threshold` for a caller that can size the message in between, and so reads the array once.
    Op::internal("threshold_mark", &Mark),
    Op::internal("threshold_take", &Take).changing_first_input(),
    Op::internal("flexible_cut", &FlexibleCut),
];

/// nd4j-native encodes nothing rather than a single entry.
const FEWEST_ENTRIES: usize = 2;

const KEEPS_RESIDUAL: Traits = Traits { reads_outputs: true, ..Traits::IN_PLACE };

/// The array to encode, and the threshold.
fn source<'a>(call: &Call<'a>) -> Result<(View<'a>, f32)> {
    let ([values], [threshold]) = (call.first_inputs()?, call.first_floats()?);
    check_source(values, threshold as f32)?;
    Ok((values, threshold as f32))
}

/// An output that overlapped the input would have the kernel run on a copy of it, and the residual lost.
fn check_residual_stays(call: &Call, values: View) -> Result<()> {
    let overlaps = |(i, output): (usize, &View)| output.overlaps(&values) && !(i == 0 && output.coincides(&values));
    ensure!(!call.outputs.iter().enumerate().any(overlaps), "an output overlaps the array that is encoded");
    Ok(())
}

fn put<T: Element>(value: T, output: View) {
    copy(View::scalar(&value), output);
}

fn words(len: usize) -> Spec {
    Spec::new(DType::I32, &[len])
}

/// The integer argument, if any, bounds the entries.
struct EncodeThreshold;

impl Behaviour for EncodeThreshold {
    fn shapes(&self, call: &Call) -> Result<Specs> {
        let (values, threshold) = source(call)?;
        check_residual_stays(call, values)?;
        let boundary = call.int_or(0, i32::MAX.into());
        let boundary = usize::try_from(boundary).map_err(|_| invalid!("the boundary is negative: {boundary}"))?;
        let count = threshold::marks(values, threshold)?.1.min(boundary);
        let count = if count < FEWEST_ENTRIES { 0 } else { count };
        Ok(Specs::from_iter([Spec::like(values), words(HEADER_WORDS + count)]))
    }

    fn run_kernels(&self, call: &Call) -> Result<()> {
        let (values, threshold) = source(call)?;
        threshold::take(values, threshold, threshold::marks(values, threshold)?.0.view(), call.outputs[1])?;
        copy(values, call.outputs[0]);
        Ok(())
    }

    fn traits(&self, _: &Call) -> Traits {
        KEEPS_RESIDUAL
    }
}

/// The third output counts the marked elements.
struct EncodeBitmap;

impl Behaviour for EncodeBitmap {
    fn shapes(&self, call: &Call) -> Result<Specs> {
        let (values, _) = source(call)?;
        check_residual_stays(call, values)?;
        let message = words(bitmap::message_words(values.len()));
        Ok(Specs::from_iter([Spec::like(values), message, Spec::new(DType::I32, &[])]))
    }

    fn run_kernels(&self, call: &Call) -> Result<()> {
        let (values, threshold) = source(call)?;
        put(bitmap::encode(values, threshold, call.outputs[1])? as i64, call.outputs[2]);
        copy(values, call.outputs[0]);
        Ok(())
    }

    fn traits(&self, _: &Call) -> Traits {
        KEEPS_RESIDUAL
    }
}

/// Gives the marks and their count.
struct Mark;

impl Behaviour for Mark {
    fn shapes(&self, call: &Call) -> Result<Specs> {
        let marks = Spec::new(DType::I64, &[threshold::mark_words(source(call)?.0.len())]);
        Ok(Specs::from_iter([marks, Spec::new(DType::I32, &[])]))
    }

    fn run_kernels(&self, call: &Call) -> Result<()> {
        let (values, threshold) = source(call)?;
        put(threshold::mark(values, threshold, call.outputs[0])? as i64, call.outputs[1]);
        Ok(())
    }
}

/// From an array and its marks, gives a message with as many entries as the integer argument says.
struct Take;

impl Behaviour for Take {
    fn shapes(&self, call: &Call) -> Result<Specs> {
        let ((values, _), [count]) = (source(call)?, call.first_ints()?);
        check_residual_stays(call, values)?;
        ensure!((0..=values.len() as i64).contains(&count), "{} elements cannot give {count} entries", values.len());
        words(HEADER_WORDS + count as usize).alone()
    }

    fn run_kernels(&self, call: &Call) -> Result<()> {
        let ((values, threshold), [_, marks]) = (source(call)?, call.first_inputs()?);
        threshold::take(values, threshold, marks, call.outputs[0])
    }
}

/// The floating-point argument is the fraction.
struct FlexibleCut;

impl Behaviour for FlexibleCut {
    fn shapes(&self, call: &Call) -> Result<Specs> {
        let ([values], [fraction]) = (call.first_inputs()?, call.first_floats()?);
        flexible::check(values, fraction)?;
        Spec::new(DType::F32, &[]).alone()
    }

    fn run_kernels(&self, call: &Call) -> Result<()> {
        put(flexible::cut(call.inputs[0], call.floats[0])?, call.outputs[0]);
        Ok(())
    }
}
