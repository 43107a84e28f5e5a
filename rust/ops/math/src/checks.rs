//! Ops that ask one question of a whole array or a type.

use nd4rs_core::{Bool, DType, Result, View, bf16, ensure, f16};
use nd4rs_dispatch::{Context, elements_of};
use nd4rs_op::plan::{Plan, Planned, PlannedInPlace};
use nd4rs_op::{Call, Op, Reshaped, Spec, Text};
use nd4rs_spec::Formula;
use nd4rs_spec::formulas::comparison::*;

use crate::steps::count_of;

macro_rules! comparison {
    ($name:literal, $formula:ident) => {
        Op::custom($name, &Planned(|call| compare(call, &$formula))).inputs(2).in_place()
    };
}

pub static OPS: &[Op] = &[
    comparison!("eq_scalar", EQUAL).also(&["Equals"]),
    comparison!("neq_scalar", NOT_EQUAL).also(&["NotEquals", "notequals"]),
    comparison!("lt_scalar", LESS),
    comparison!("lte_scalar", LESS_OR_EQUAL).also(&["LessOrEquals", "lessorequals"]),
    comparison!("gt_scalar", GREATER),
    comparison!("gte_scalar", GREATER_OR_EQUAL).also(&["GreaterOrEquals", "greaterOrEquals"]),
    Op::custom("is_non_decreasing", &Planned(|call| no_neighbours(call, &GREATER))).in_place(),
    Op::custom("is_strictly_increasing", &Planned(|call| no_neighbours(call, &GREATER_OR_EQUAL)))
        .in_place(),
    Op::custom("is_numeric_tensor", &Planned(is_numeric)).in_place().text(Text::NotNumeric),
    Op::custom("check_numerics", &PlannedInPlace(check_numerics))
        .inputs(2)
        .in_place()
        .text(Text::Messages),
    Op::custom("Assert", &PlannedInPlace(assert)).text(Text::Messages),
    Op::custom("min_max_datatype", &Planned(extreme_of_type)).inputs(Op::OPTIONAL).ints(2),
];

fn answer<'a>(question: impl FnOnce(&Context) -> Result<bool> + 'a) -> Result<Plan<'a>> {
    Plan::one(Spec::new(DType::Bool, &[]), |cx, output| {
        cx.write_values(&[Bool::from(question(cx)?)], output)
    })
}

fn is_numeric(call: Call) -> Result<Plan> {
    answer(move |_| Ok(call.inputs[0].dtype() != DType::Bool))
}

fn compare<'a>(call: Call<'a>, comparison: &'static Formula) -> Result<Plan<'a>> {
    let [x, y] = call.first_inputs()?;
    ensure!(x.len() == 1 && y.len() == 1, "each input must have one element");
    answer(move |cx| Ok(count_of(cx, comparison, &[x, y])? == 1))
}

/// Whether no element compares so with the next in row-major order.
fn no_neighbours<'a>(call: Call<'a>, comparison: &'static Formula) -> Result<Plan<'a>> {
    let x = call.inputs[0];
    answer(move |cx| {
        let flattened = Reshaped::new(cx, x, &[x.len()])?;
        let row = flattened.view();
        let all_but_one = row.shortened(0, x.len().saturating_sub(1))?;
        let earlier = row.relaid(&all_but_one);
        let later = row.part(row.strides()[0], &all_but_one);
        Ok(count_of(cx, comparison, &[earlier, later])? == 0)
    })
}

/// Passes the first input on, unless any element passes the test. The other inputs are messages, as
/// UTF-8 bytes.
fn pass_unless<'a>(
    call: Call<'a>,
    test: &'static Formula,
    fault: &'static str,
) -> Result<Plan<'a>> {
    let x = call.inputs[0];
    // The values are tested only when the op runs, since a graph may ask for shapes before it has
    // them.
    Plan::one(Spec::like(x), move |cx, output| {
        ensure!(count_of(cx, test, &[x])? == 0, "{fault}{}", messages(&call.inputs[1..])?);
        cx.copy(x, output)
    })
}

fn messages(inputs: &[View]) -> Result<String> {
    let texts = inputs.iter().filter(|input| input.dtype() == DType::U8);
    texts.map(|&text| Ok(format!(": {}", String::from_utf8_lossy(&elements_of(text)?)))).collect()
}

fn check_numerics(call: Call) -> Result<Plan> {
    pass_unless(call, &IS_NOT_FINITE, "the array holds NaN or an infinity")
}

fn assert(call: Call) -> Result<Plan> {
    pass_unless(call, &IS_ZERO, "the assertion failed")
}

/// The least value of a type if the second argument is 0, and else the greatest. Both are finite.
fn extreme_of_type(call: Call) -> Result<Plan> {
    let dtype = DType::from_code(call.ints[0])?;
    let which = usize::from(call.ints[1] != 0);
    let spec = Spec::new(dtype, &[]);
    let sign_bit = 1_u64 << (8 * dtype.width() - 1);
    let signed = [(sign_bit as i64).wrapping_neg(), (sign_bit - 1) as i64];
    let unsigned = [0, sign_bit | (sign_bit - 1)];
    match dtype {
        DType::F16 => Plan::listing(spec, vec![[f16::MIN, f16::MAX][which]]),
        DType::BF16 => Plan::listing(spec, vec![[bf16::MIN, bf16::MAX][which]]),
        DType::F32 => Plan::listing(spec, vec![[f32::MIN, f32::MAX][which]]),
        DType::F64 => Plan::listing(spec, vec![[f64::MIN, f64::MAX][which]]),
        DType::I8 | DType::I16 | DType::I32 | DType::I64 => {
            Plan::listing(spec, vec![signed[which]])
        }
        _ => Plan::listing(spec, vec![unsigned[which]]),
    }
}
