//! The decoders. Their inputs are a target and a message, and their output is the sum of the two.

use nd4rs_codec::{Format, memory_order};
use nd4rs_core::{Order, Result, ensure};
use nd4rs_op::{Behaviour, Call, Op, Plan, Spec, Traits};

pub static OPS: &[Op] = &[
    Op::custom("decode_threshold", &Decode(Format::Threshold)).inputs(2).in_place(),
    Op::custom("decode_bitmap", &Decode(Format::Bitmap)).inputs(2).in_place(),
];

struct Decode(Format);

impl Behaviour for Decode {
    fn plan<'a>(&'a self, call: Call<'a>) -> Result<Plan<'a>> {
        let [target, words] = call.first_inputs()?;
        let format = self.0;
        match call.outputs.first() {
            // The kernel is about to read the whole message before it writes, and once is enough.
            Some(sum) => {
                ensure!(sum.dtype() == target.dtype(), "the output must be {}", target.dtype());
                self.check_overlaps(&call)?;
            }
            None => call.cx.check_message(format, words, target)?,
        }
        Plan::one(Spec::like(target), move |cx, sum| {
            if sum.coincides(&target) {
                return cx.decode(format, words, sum);
            }
            // Positions follow the target's memory order, which the output need not share.
            let axes = memory_order(target);
            let (from, to) = (target.select(axes.iter().copied())?, sum.select(axes)?);
            let scratch = cx.duplicate(target.relaid(&from), target.dtype(), Order::RowMajor)?;
            cx.decode(format, words, scratch.output())?;
            cx.copy(scratch.view(), sum.relaid(&to))
        })
    }

    fn check_overlaps(&self, call: &Call) -> Result<()> {
        let [_, words] = call.first_inputs()?;
        let is_apart = call.outputs.first().is_none_or(|sum| !sum.overlaps(&words));
        ensure!(is_apart, "an array and its encoding share memory");
        Ok(())
    }

    fn traits(&self, _: &Call) -> Traits {
        Traits { reads_outputs: true, ..Traits::IN_PLACE }
    }
}
