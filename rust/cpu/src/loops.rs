//! Each formula, compiled as a loop over packed runs of each type that it works in.

mod angles;
mod fused;
pub(crate) mod narrow;

use std::sync::LazyLock;

use nd4rs_core::walk::MAX_OPERANDS;
use nd4rs_core::{DType, Element, View, with_element};
use nd4rs_host::simd;
use nd4rs_spec::formulas::Subject;
use nd4rs_spec::formulas::math::*;
use nd4rs_spec::{Formula, Params, Pointwise, Visitor, formulas};

/// The outputs' runs, then the inputs'.
pub(crate) type Runs = [*mut u8; MAX_OPERANDS];
pub(crate) type Loop = unsafe fn(&Runs, usize, &Params);

/// For each formula, its loops for FLOAT, DOUBLE, INT, LONG and UINT64.
struct Loops(Vec<[Option<Loop>; 5]>);

static LOOPS: LazyLock<Loops> = LazyLock::new(|| {
    let mut loops = Loops(Vec::new());
    formulas::visit(&mut loops);
    for (formula, quicker) in fused::LOOPS.into_iter().chain(angles::LOOPS) {
        let own = loops.0[formula.id() - 1].iter_mut();
        own.zip(quicker).for_each(|(own, quicker)| *own = quicker.or(*own));
    }
    loops
});

impl Visitor for Loops {
    fn real<F, const IN: usize, const OUT: usize>(&mut self)
    where
        F: Pointwise<f32, IN, OUT> + Pointwise<f64, IN, OUT>,
    {
        self.0.push([
            Some(run_loop::<F, f32, IN, OUT>),
            Some(run_loop::<F, f64, IN, OUT>),
            None,
            None,
            None,
        ]);
    }

    fn number<F, const IN: usize, const OUT: usize>(&mut self)
    where
        F: Pointwise<f32, IN, OUT> + Pointwise<f64, IN, OUT>,
        F: Pointwise<i32, IN, OUT> + Pointwise<i64, IN, OUT> + Pointwise<u64, IN, OUT>,
    {
        self.0.push([
            Some(run_loop::<F, f32, IN, OUT>),
            Some(run_loop::<F, f64, IN, OUT>),
            Some(run_loop::<F, i32, IN, OUT>),
            Some(run_loop::<F, i64, IN, OUT>),
            Some(run_loop::<F, u64, IN, OUT>),
        ]);
    }
}

/// # Panics
/// If the formula does not work in `computed`.
#[inline]
pub(crate) fn of(formula: &Formula, computed: DType) -> Loop {
    let [float, double, int, long, unsigned] = &LOOPS.0[formula.id() - 1];
    let found = match computed {
        DType::F32 => float,
        DType::F64 => double,
        DType::I32 => int,
        DType::I64 => long,
        DType::U64 => unsigned,
        _ => &None,
    };
    found.expect("a formula has a loop for each type that it works in")
}

/// The work of one operand's element, in streamed elements. It is far more for a formula that calls
/// a library for each, or sums a long series.
pub(crate) fn work_of(formula: &Formula) -> usize {
    const CALLING: [&Formula; 15] = [
        &SIN,
        &COS,
        &TAN,
        &ASIN,
        &ACOS,
        &ATAN,
        &ANGLE,
        &ATAN2,
        &SINH,
        &COSH,
        &ASINH,
        &ACOSH,
        &ATANH,
        &POWER,
        &REVERSE_POWER,
    ];
    match formula.subject() {
        Subject::Math if CALLING.contains(&formula) => 16,
        Subject::Gamma => 16,
        Subject::Special | Subject::Division => 4,
        _ => 1,
    }
}

/// The value of an operand that has only one.
pub(crate) fn scalar_value(x: View) -> Option<f64> {
    // SAFETY: the view has an element, of the type that is read.
    (x.len() == 1).then(|| with_element!(x.dtype(), T => unsafe { *x.typed::<T>() }.convert()))
}

/// # Safety
/// `runs` holds `OUT` writable runs of `F::Yield`, then `IN` runs of `T`, each `len` long. Two runs
/// are the same or apart.
unsafe fn run_loop<F, T, const IN: usize, const OUT: usize>(
    runs: &Runs,
    len: usize,
    params: &Params,
) where
    F: Pointwise<T, IN, OUT>,
    T: Element,
{
    simd::dispatch(
        #[inline(always)]
        || {
            // Local copies, so that the compiler knows the loop's stores cannot change them.
            let (runs, params) = (*runs, *params);
            let (outputs, inputs) = (
                std::array::from_fn(|i| runs[i].cast()),
                std::array::from_fn(|i| runs[OUT + i].cast_const().cast()),
            );
            // SAFETY: the caller's guarantees.
            unsafe {
                simd::map(
                    inputs,
                    outputs,
                    len,
                    #[inline(always)]
                    |inputs| F::at(inputs, &params),
                );
            }
        },
    );
}
