use std::cell::Cell;

use nd4rs_core::memory::Intent;
use nd4rs_core::{DType, Result, invalid};
use nd4rs_dispatch::{Context, elements_of};
use nd4rs_op::plan::Planned;
use nd4rs_op::{Arguments, Call, Op, Plan, Spec};

use super::execute_supplied;
use crate::Operand;
use crate::temporary::Temporary;

thread_local! {
    static PLANS: Cell<usize> = const { Cell::new(0) };
}

static ODD_VALUES: Op = Op::internal("odd_values", &Planned(odd_values));

fn odd_values(call: Call) -> Result<Plan> {
    PLANS.set(PLANS.get() + 1);
    let mut values: Vec<u64> = elements_of(call.inputs[0])?;
    values.retain(|value| value % 2 == 1);
    Plan::listing(Spec::new(DType::U64, &[values.len()]), values)
}

fn run<'o>(
    input: &Temporary,
    supply: impl FnOnce(&[Spec]) -> Result<Vec<Operand<'o>>>,
) -> Result<()> {
    let generator = &Cell::default();
    let arguments = Arguments { ints: &[], floats: &[], flags: &[], dtypes: &[], generator };
    let inputs = [input.operand(Intent::Read)];
    execute_supplied(&Context::default(), &ODD_VALUES, &inputs, &arguments, supply).map(drop)
}

fn vector(values: &[u64]) -> Temporary {
    Temporary::of_numbers(&[values.len()], values).unwrap()
}

#[test]
fn a_call_whose_outputs_are_supplied_is_planned_once() {
    let output = vector(&[0, 0]);
    let supply = |specs: &[Spec]| {
        assert_eq!(specs[0].shape.as_slice(), [2]);
        Ok(vec![output.operand(Intent::Overwrite)])
    };
    run(&vector(&[2, 5, 4, 7]), supply).unwrap();
    assert_eq!(output.numbers().unwrap(), [5, 7]);
    assert_eq!(PLANS.get(), 1);
}

#[test]
fn supplied_outputs_are_checked() {
    let output = vector(&[0, 0, 0]);
    let error = run(&vector(&[1]), |_| Ok(vec![output.operand(Intent::Overwrite)])).unwrap_err();
    assert!(error.to_string().ends_with("the output must have shape [1]"), "{error}");
    assert_eq!(output.numbers().unwrap(), [0, 0, 0]);
}

#[test]
fn an_error_of_the_supplier_passes_unchanged() {
    let error = run(&vector(&[1]), |_| Err(invalid!("no room"))).unwrap_err();
    assert_eq!(error.to_string(), "no room");
}

#[test]
fn an_input_that_the_supplier_closes_is_refused() {
    let input = vector(&[1]);
    let output = vector(&[0]);
    let supply = |_: &[Spec]| {
        input.operand(Intent::Read).storage.unwrap().close();
        Ok(vec![output.operand(Intent::Overwrite)])
    };
    assert!(run(&input, supply).unwrap_err().to_string().contains("was closed"));
    assert_eq!(output.numbers().unwrap(), [0]);
}

#[test]
fn a_write_count_that_is_read_during_an_op_is_outdated_by_its_end() {
    let (output, generator) = (vector(&[0]), &Cell::default());
    let outputs = [output.operand(Intent::Overwrite)];
    let count = || Ok(outputs[0].storage.unwrap().write_count().unwrap());
    let arguments = Arguments { ints: &[], floats: &[], flags: &[], dtypes: &[], generator };
    let during =
        super::with_call(&Context::default(), &ODD_VALUES, &[], &outputs, &arguments, |_, _| {
            count()
        });
    assert_ne!(during.unwrap(), count().unwrap());
}
