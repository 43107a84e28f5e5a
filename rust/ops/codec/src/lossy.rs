//! Conversions between a vector and its narrow codes. The type of the output is the data-type
//! argument.

use nd4rs_core::{DType, Output, Result, View};
use nd4rs_dispatch::Context;
use nd4rs_op::{Behaviour, Call, Op, Plan, Spec};

pub static OPS: &[Op] = &[
    Op::internal("saturate", &Convert(Context::saturate)),
    Op::internal("encode_float16", &Convert(Context::encode_float16)),
    Op::internal("encode_float8", &Convert(Context::encode_float8)),
    Op::internal("decode_float8", &Convert(Context::decode_float8)),
];

struct Convert(fn(&Context, View, Output) -> Result<()>);

impl Behaviour for Convert {
    fn plan<'a>(&'a self, call: Call<'a>) -> Result<Plan<'a>> {
        let [source] = call.first_inputs()?;
        let spec = Spec::new(call.dtype_or(DType::U8)?, source.shape());
        Plan::one(spec, move |cx, target| self.0(cx, source, target))
    }
}
