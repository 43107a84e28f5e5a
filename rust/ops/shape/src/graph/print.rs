//! Each op writes a line to the process's standard output, and gives the INT 0.

use std::fmt::{Debug, Display};
use std::io::{Write, stdout};

use nd4rs_core::{DType, Result, View, ensure, invalid};
use nd4rs_dispatch::{Context, elements_of};
use nd4rs_op::{Call, Plan, Spec};

fn print(line: impl Display) -> Result<()> {
    writeln!(stdout(), "{line}").map_err(|cause| invalid!("cannot print: {cause}"))
}

fn printing<'a>(work: impl FnOnce(&Context) -> Result<()> + 'a) -> Result<Plan<'a>> {
    Plan::one(Spec::new(DType::I32, &[]), |cx, output| {
        work(cx)?;
        cx.zero(output)
    })
}

/// The second input, if there is one, is a message in UTF-8 bytes.
pub fn values(call: Call) -> Result<Plan> {
    let (x, message) = (call.inputs[0], call.inputs.get(1).copied());
    ensure!(
        message.is_none_or(|message| message.dtype() == DType::U8),
        "the message must be a string"
    );
    printing(move |_| {
        let message = message.map_or(Ok(Vec::new()), elements_of)?;
        let separator = if message.is_empty() { "" } else { ": " };
        print(format_args!(
            "{}{separator}{x:?} {:?}",
            String::from_utf8_lossy(&message),
            listed(x)?
        ))
    })
}

fn listed(x: View) -> Result<Box<dyn Debug>> {
    Ok(match x.dtype().computed_as() {
        DType::F32 => Box::new(elements_of::<f32>(x)?),
        DType::F64 => Box::new(elements_of::<f64>(x)?),
        DType::U64 => Box::new(elements_of::<u64>(x)?),
        _ => Box::new(elements_of::<i64>(x)?),
    })
}

/// Brings the input to the host, and says where it lies there.
pub fn place(call: Call) -> Result<Plan> {
    let x = call.inputs[0];
    printing(move |cx| {
        cx.on_host(&[x], &[])?;
        print(format_args!(
            "{x:?} is on the host at {:p}, with strides {:?}",
            x.first(),
            x.strides()
        ))
    })
}
