//! Conversions between a vector and its narrow codes. The type of the output is the data-type argument.

use nd4rs_codec::lossy;
use nd4rs_core::{DType, Result, View};
use nd4rs_op::{Behaviour, Call, Op, Spec, Specs};

pub static OPS: &[Op] = &[
    Op::internal("saturate", &Convert(lossy::saturate)),
    Op::internal("encode_float16", &Convert(lossy::encode_float16)),
    Op::internal("encode_float8", &Convert(lossy::encode_float8)),
    Op::internal("decode_float8", &Convert(lossy::decode_float8)),
];

struct Convert(fn(View, View) -> Result<()>);

impl Behaviour for Convert {
    fn shapes(&self, call: &Call) -> Result<Specs> {
        let [source] = call.first_inputs()?;
        Spec::new(call.dtype_or(DType::U8)?, source.shape()).alone()
    }

    fn run_kernels(&self, call: &Call) -> Result<()> {
        self.0(call.inputs[0], call.outputs[0])
    }
}
