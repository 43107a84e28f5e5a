//! Loops in the operands' own integer type, for the formulas that cost far less than staging in a
//! wider one. These formulas' results, once wrapped, do not depend on how wide that is.

use std::sync::LazyLock;

use nd4rs_core::{Bool, DType, Element, View};
use nd4rs_host::simd;
use nd4rs_spec::formulas::arithmetic::*;
use nd4rs_spec::formulas::comparison::*;
use nd4rs_spec::formulas::logic::*;
use nd4rs_spec::{Formula, Params, Pointwise, Visitor, formulas};

use super::{Loop, Runs, scalar_value};

const CHEAP: &[&Formula] = &[
    &ADD,
    &SUBTRACT,
    &REVERSE_SUBTRACT,
    &MULTIPLY,
    &MAXIMUM,
    &MINIMUM,
    &ABS,
    &NEGATE,
    &EQUAL,
    &NOT_EQUAL,
    &LESS,
    &LESS_OR_EQUAL,
    &GREATER,
    &GREATER_OR_EQUAL,
    &IS_ZERO,
    &IS_NONZERO,
    &BOTH,
    &EITHER,
    &JUST_ONE,
    &BITS_AND,
    &BITS_OR,
    &BITS_XOR,
];

/// Each type, with its least and greatest value.
const TYPES: [(DType, f64, f64); 7] = [
    (DType::Bool, 0.0, 1.0),
    (DType::I8, i8::MIN as f64, i8::MAX as f64),
    (DType::U8, 0.0, u8::MAX as f64),
    (DType::I16, i16::MIN as f64, i16::MAX as f64),
    (DType::U16, 0.0, u16::MAX as f64),
    (DType::I32, i32::MIN as f64, i32::MAX as f64),
    (DType::U32, 0.0, u32::MAX as f64),
];

/// The loops are compiled for these alone, so that nothing in them has to be widened.
const PARAMS: Params = [0.0; _];

/// For each cheap formula, its id and a loop for each of [`TYPES`].
struct Loops(Vec<(usize, [Loop; TYPES.len()])>);

static LOOPS: LazyLock<Loops> = LazyLock::new(|| {
    let mut loops = Loops(Vec::new());
    formulas::visit(&mut loops);
    loops
});

const fn is_cheap(id: usize) -> bool {
    let mut number = 0;
    while number < CHEAP.len() && CHEAP[number].id() != id {
        number += 1;
    }
    number < CHEAP.len()
}

impl Visitor for Loops {
    fn real<F, const IN: usize, const OUT: usize>(&mut self) {}

    fn number<F, const IN: usize, const OUT: usize>(&mut self)
    where
        F: Pointwise<i32, IN, OUT> + Pointwise<i64, IN, OUT>,
    {
        if const { is_cheap(<F as Pointwise<i32, IN, OUT>>::ID) } {
            let loops: [Loop; _] = [
                run_loop::<F, Bool, i32, IN, OUT>,
                run_loop::<F, i8, i32, IN, OUT>,
                run_loop::<F, u8, i32, IN, OUT>,
                run_loop::<F, i16, i32, IN, OUT>,
                run_loop::<F, u16, i32, IN, OUT>,
                super::run_loop::<F, i32, IN, OUT>,
                run_loop::<F, u32, i64, IN, OUT>,
            ];
            self.0.push((<F as Pointwise<i32, IN, OUT>>::ID, loops));
        }
    }
}

/// A loop, and the type that it reads, which give what the formula would in `computed` if that were
/// then stored as `stored`.
#[inline]
pub(crate) fn of(
    formula: &Formula,
    computed: DType,
    params: &Params,
    inputs: &[View],
    stored: DType,
) -> Option<(Loop, DType)> {
    let own = inputs[0].dtype();
    if own == computed {
        return None;
    }
    let column = TYPES.iter().position(|row| row.0 == own)?;
    let is_exact = computed == own.computed_as()
        || computed == DType::I64
        || (computed == DType::F64 && formula.yields_bool());
    if !is_exact || *params != PARAMS || !(formula.yields_bool() || stored == own) {
        return None;
    }
    let (_, least, greatest) = TYPES[column];
    let is_held = |value: f64| value.fract() == 0.0 && (least..=greatest).contains(&value);
    let fits = |input: &View| input.dtype() == own || scalar_value(*input).is_some_and(is_held);
    let (_, loops) = LOOPS.0.iter().find(|row| row.0 == formula.id())?;
    inputs.iter().all(fits).then_some((loops[column], own))
}

/// A compiler drops the widening. A group of bytes is one vector of any instruction set, so this is
/// compiled only once.
///
/// # Safety
/// As for [`super::run_loop`], with runs of `T` but for the output of a test.
unsafe fn run_loop<F, T, Wide, const IN: usize, const OUT: usize>(
    runs: &Runs,
    len: usize,
    _: &Params,
) where
    F: Pointwise<Wide, IN, OUT>,
    T: Element,
    Wide: Element,
{
    // SAFETY: the caller's guarantees.
    unsafe {
        if const { matches!(F::Yield::DTYPE, DType::Bool) } {
            run_into::<F, T, Wide, Bool, IN, OUT>(runs, len)
        } else {
            run_into::<F, T, Wide, T, IN, OUT>(runs, len)
        }
    }
}

/// # Safety
/// As for [`run_loop`], with outputs of `Stored`.
#[inline(always)]
unsafe fn run_into<F, T, Wide, Stored, const IN: usize, const OUT: usize>(runs: &Runs, len: usize)
where
    F: Pointwise<Wide, IN, OUT>,
    T: Element,
    Wide: Element,
    Stored: Element,
{
    let outputs: [*mut Stored; OUT] = std::array::from_fn(|i| runs[i].cast());
    let inputs: [*const T; IN] = std::array::from_fn(|i| runs[OUT + i].cast_const().cast());
    // SAFETY: the caller's guarantees.
    unsafe {
        simd::map(
            inputs,
            outputs,
            len,
            #[inline(always)]
            |values| converted(F::at(converted(values), &PARAMS)),
        );
    }
}

#[inline(always)]
fn converted<S: Element, T: Element, const N: usize>(values: [S; N]) -> [T; N] {
    let mut results = [T::default(); N];
    for i in 0..N {
        results[i] = values[i].convert();
    }
    results
}

#[cfg(test)]
mod tests {
    use nd4rs_core::Order;
    use nd4rs_host::Host;
    use nd4rs_spec::Map;
    use nd4rs_testing::Sample;

    use super::*;
    use crate::map::map;

    #[test]
    #[cfg_attr(miri, ignore = "too slow")]
    fn narrow_loops_give_what_longs_do() {
        let (host, mut random) = (&Host::default(), fastrand::Rng::with_seed(17));
        for (&formula, (dtype, least, greatest)) in
            CHEAP.iter().flat_map(|formula| TYPES.map(|row| (formula, row)))
        {
            let stored = formula.yielded(dtype);
            let scalars = [least - 1.0, least, 1.0, greatest, greatest + 1.0].map(|x| x as i64);
            for values in [least as i64..greatest as i64 + 1, -2..3] {
                let [x, y] =
                    [(); 2].map(|()| Sample::new(&mut random, dtype, &[9, 37], values.clone()));
                let [found, expected] =
                    [(); 2].map(|()| Sample::new(&mut random, stored, &[9, 37], 0..2));
                let longs = host.duplicate(x.view(), DType::I64, Order::RowMajor).unwrap();
                let spec = Map::new(formula, DType::I64, &PARAMS);
                assert!(of(formula, DType::I64, &PARAMS, &[x.view(), y.view()], stored).is_some());
                for second in scalars.iter().map(View::scalar).chain([y.view()]) {
                    for (first, output) in [(x.view(), &found), (longs.view(), &expected)] {
                        map(host, spec, &[first, second][..formula.inputs()], &[output.output()]);
                    }
                    assert_eq!(found.values(), expected.values(), "{formula:?} of {dtype}");
                }
            }
        }
    }
}
