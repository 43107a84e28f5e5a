//! The decoders. Their inputs are a target and a message, and their output is the sum of the two.

use nd4rs_codec::{bitmap, memory_order, threshold};
use nd4rs_core::{Order, Result, View, ensure};
use nd4rs_cpu::copy::{copy, duplicate};
use nd4rs_op::{Behaviour, Call, Op, Spec, Specs, Traits};

pub static OPS: &[Op] = &[
    Op::custom("decode_threshold", [2, 1, 0, 0], &Decode { check: threshold::check, add: threshold::decode })
        .in_place(),
    Op::custom("decode_bitmap", [2, 1, 0, 0], &Decode { check: bitmap::check, add: bitmap::decode }).in_place(),
];

struct Decode {
    check: fn(View, View) -> Result<()>,
    add: fn(View, View) -> Result<()>,
}

impl Behaviour for Decode {
    fn shapes(&self, call: &Call) -> Result<Specs> {
        let [target, words] = call.first_inputs()?;
        match call.outputs.first() {
            // The kernel is about to read the whole message before it writes, and once is enough.
            Some(sum) => {
                ensure!(sum.dtype() == target.dtype(), "the output must be {}", target.dtype());
                ensure!(!sum.overlaps(&words), "an array and its encoding share memory");
            }
            None => (self.check)(words, target)?,
        }
        Spec::like(target).alone()
    }

    fn run_kernels(&self, call: &Call) -> Result<()> {
        let ([target, words], sum) = (call.first_inputs()?, call.outputs[0]);
        if sum.coincides(&target) {
            return (self.add)(words, sum);
        }
        // Positions follow the target's memory order, which the output need not share.
        let axes = memory_order(target);
        let (from, to) = (target.select(axes.iter().copied())?, sum.select(axes)?);
        let scratch = duplicate(target.relaid(&from), target.dtype(), Order::RowMajor)?;
        (self.add)(words, scratch.view())?;
        copy(scratch.view(), sum.relaid(&to));
        Ok(())
    }

    fn traits(&self, _: &Call) -> Traits {
        Traits { reads_outputs: true, ..Traits::IN_PLACE }
    }
}
