//! The encoders. As in nd4j-native they leave the residual in their input; a separate first output
//! gets a copy of it.

use nd4rs_codec::{HEADER_WORDS, bitmap, check_source, flexible, threshold};
use nd4rs_core::{DType, Order, Output, Result, View, ensure, invalid};
use nd4rs_dispatch::Context;
use nd4rs_op::plan::Planned;
use nd4rs_op::{Behaviour, Call, Op, Plan, Spec, Traits};

pub static OPS: &[Op] = &[
    Op::custom("encode_threshold", &Encoder { plan: encode_threshold, traits: KEEPS_RESIDUAL })
        .outputs(2)
        .floats(1)
        .in_place()
        .changing_first_input()
        .costly_plan(),
    Op::custom("encode_bitmap", &Encoder { plan: encode_bitmap, traits: KEEPS_RESIDUAL })
        .outputs(3)
        .floats(1)
        .in_place()
        .changing_first_input(),
    // These two are `encode_threshold` for a caller that can size the message in between, and so
    // reads the array once.
    Op::internal("threshold_mark", &Planned(mark)),
    Op::internal("threshold_take", &TAKE).changing_first_input(),
    Op::internal("flexible_cut", &Planned(flexible_cut)),
];

/// nd4j-native encodes nothing rather than a single entry.
const FEWEST_ENTRIES: usize = 2;

const KEEPS_RESIDUAL: Traits = Traits { reads_outputs: true, ..Traits::IN_PLACE };

static TAKE: Encoder =
    Encoder { plan: take, traits: Traits { works_in_place: false, reads_outputs: false } };

/// An op that leaves a residual in its first input.
struct Encoder {
    /// It gets the array to encode, and the threshold.
    plan: for<'a> fn(Call<'a>, Output<'a>, f32) -> Result<Plan<'a>>,
    traits: Traits,
}

impl Behaviour for Encoder {
    fn plan<'a>(&'a self, call: Call<'a>) -> Result<Plan<'a>> {
        let (_, threshold) = source(call)?;
        self.check_overlaps(&call)?;
        (self.plan)(call, call.changed[0], threshold)
    }

    /// On a copy of the input, the residual would be lost.
    fn check_overlaps(&self, call: &Call) -> Result<()> {
        let [values] = call.first_inputs()?;
        let overlaps = |(i, output): (usize, &Output)| {
            output.overlaps(&values) && !(i == 0 && output.coincides(&values))
        };
        ensure!(
            !call.outputs.iter().enumerate().any(overlaps),
            "an output overlaps the array that is encoded"
        );
        Ok(())
    }

    fn traits(&self, _: &Call) -> Traits {
        self.traits
    }
}

/// The array to encode, and the threshold.
fn source(call: Call<'_>) -> Result<(View<'_>, f32)> {
    let ([values], [threshold]) = (call.first_inputs()?, call.first_floats()?);
    check_source(values, threshold as f32)?;
    Ok((values, threshold as f32))
}

fn write_count(cx: &Context, count: usize, output: Output) -> Result<()> {
    cx.copy(View::scalar(&(count as i64)), output)
}

fn words(len: usize) -> Spec {
    Spec::new(DType::I32, &[len])
}

/// The integer argument, if any, bounds the entries.
fn encode_threshold<'a>(call: Call<'a>, values: Output<'a>, threshold: f32) -> Result<Plan<'a>> {
    let boundary = call.int_or(0, i32::MAX.into());
    let boundary =
        usize::try_from(boundary).map_err(|_| invalid!("the boundary is negative: {boundary}"))?;
    let mark_words = threshold::mark_words(values.len());
    let marks = call.cx.scratch(DType::I64, &[mark_words], Order::RowMajor)?;
    let count = call.cx.threshold_mark(values.view(), threshold, marks.output())?.min(boundary);
    let count = if count < FEWEST_ENTRIES { 0 } else { count };
    Plan::many([Spec::like(values), words(HEADER_WORDS + count)], move |cx, outputs| {
        cx.threshold_take(values, threshold, marks.view(), outputs[1])?;
        cx.copy(values.view(), outputs[0])
    })
}

/// The third output counts the marked elements.
fn encode_bitmap<'a>(_: Call<'a>, values: Output<'a>, threshold: f32) -> Result<Plan<'a>> {
    let message = words(bitmap::message_words(values.len()));
    Plan::many([Spec::like(values), message, Spec::new(DType::I32, &[])], move |cx, outputs| {
        write_count(cx, cx.encode_bitmap(values, threshold, outputs[1])?, outputs[2])?;
        cx.copy(values.view(), outputs[0])
    })
}

/// Gives the marks and their count.
fn mark(call: Call) -> Result<Plan> {
    let (values, threshold) = source(call)?;
    let marks = Spec::new(DType::I64, &[threshold::mark_words(values.len())]);
    Plan::many([marks, Spec::new(DType::I32, &[])], move |cx, outputs| {
        write_count(cx, cx.threshold_mark(values, threshold, outputs[0])?, outputs[1])
    })
}

/// From an array and its marks, gives a message with as many entries as the integer argument says.
fn take<'a>(call: Call<'a>, values: Output<'a>, threshold: f32) -> Result<Plan<'a>> {
    let [count] = call.first_ints()?;
    let len = values.len();
    ensure!((0..=len as i64).contains(&count), "{len} elements cannot give {count} entries");
    let [_, marks] = call.first_inputs()?;
    Plan::one(words(HEADER_WORDS + count as usize), move |cx, words| {
        cx.threshold_take(values, threshold, marks, words)
    })
}

/// The floating-point argument is the fraction.
fn flexible_cut(call: Call) -> Result<Plan> {
    let ([values], [fraction]) = (call.first_inputs()?, call.first_floats()?);
    flexible::check(values, fraction)?;
    Plan::one(Spec::new(DType::F32, &[]), move |cx, output| {
        cx.copy(View::scalar(&cx.flexible_cut(values, fraction)?), output)
    })
}
