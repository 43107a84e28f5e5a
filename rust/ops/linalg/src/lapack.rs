//! The routines of ND4J's `Lapack` whose contracts no custom op has. Each takes one matrix.

use nd4rs_core::memory::scratch;
use nd4rs_core::{DType, Output, Result, View, ensure};
use nd4rs_dispatch::Context;
use nd4rs_linalg::lu;
use nd4rs_op::{Call, Op, Plan, Spec};

use crate::matrices::{Matrices, OnCopies, on_host};

pub static OPS: &[Op] = &[
    Op::internal("gesvd", &OnCopies(gesvd)),
    Op::internal("getrf", &OnCopies(getrf)),
    Op::internal("getrs", &OnCopies(getrs)),
    Op::internal("potrf", &OnCopies(potrf)),
    Op::internal("syev", &OnCopies(syev)),
];

fn status_spec() -> Spec {
    Spec::new(DType::I32, &[])
}

/// LAPACK's INFO: 0, or the one-based row at fault.
fn write_status(cx: &Context, row_at_fault: Option<usize>, output: Output) -> Result<()> {
    cx.copy(View::scalar(&row_at_fault.map_or(0, |row| row as i64 + 1)), output)
}

/// Outputs: the factors, the one-based swaps and the status.
fn getrf(call: Call) -> Result<Plan> {
    let [input] = call.first_inputs()?;
    let a = Matrices::of(input)?.single()?;
    ensure!(i32::try_from(a.rows).is_ok(), "the numbers of {} rows do not fit INT pivots", a.rows);
    let swaps = Spec::new(DType::I32, &[1, a.shorter_side()]);
    Plan::many([a.each(&[a.rows, a.columns]), swaps, status_spec()], move |cx, outputs| {
        write_status(cx, cx.getrf(input, outputs[0], outputs[1])?, outputs[2])
    })
}

/// Solves from `getrf`'s factors, with its swaps as the integer arguments. With no right-hand side,
/// it inverts.
fn getrs(call: Call) -> Result<Plan> {
    let [factors] = call.first_inputs()?;
    let a = Matrices::square(factors)?.single()?;
    let are_rows = call.ints.iter().all(|row| (1..=a.rows as i64).contains(row));
    ensure!(call.ints.len() == a.rows && are_rows, "{0} pivots from 1 to {0} are needed", a.rows);
    let swaps = scratch::collect(call.ints.iter().map(|&row| row as usize - 1))?;
    let b = call.inputs[1..].last().copied();
    on_host(call, [a.solutions(b.unwrap_or(factors))?], move |host, outputs| {
        lu::solve_from_factors(host, factors, &swaps, b, outputs[0])
    })
}

/// Reads the lower triangle. Outputs: the factor and the status.
fn potrf(call: Call) -> Result<Plan> {
    let [input] = call.first_inputs()?;
    let a = Matrices::square(input)?.single()?;
    Plan::many([a.each(&[a.rows, a.rows]), status_spec()], move |cx, outputs| {
        write_status(cx, cx.potrf(input, outputs[0])?, outputs[1])
    })
}

/// Reads the lower triangle. Outputs: the values and, if the flag is set, the vectors.
fn syev(call: Call) -> Result<Plan> {
    let [input] = call.first_inputs()?;
    let a = Matrices::square(input)?.single()?;
    let vectors = call.flag_or(0, false).then(|| a.each(&[a.rows, a.rows]));
    Plan::many([a.each(&[a.rows])].into_iter().chain(vectors), move |cx, outputs| {
        cx.syev(input, outputs[0], outputs.get(1).copied())
    })
}

/// The integer arguments are the columns of U and of V, or -1 for one that is left out of the
/// outputs.
fn gesvd(call: Call) -> Result<Plan> {
    let [input] = call.first_inputs()?;
    let a = Matrices::of(input)?.single()?;
    let thin = a.shorter_side();
    let counts = call.first_ints::<2>()?.map(|count| usize::try_from(count).ok());
    let mut specs = vec![a.each(&[thin])];
    for (side, count) in [a.rows, a.columns].into_iter().zip(counts) {
        let Some(count) = count else { continue };
        ensure!(
            count == side || count == thin,
            "there is room for {count} vectors, not {thin} or {side}"
        );
        specs.push(a.each(&[side, count]));
    }
    Plan::many(specs, move |cx, outputs| {
        let mut vectors = outputs[1..].iter().copied();
        let [u, v] = counts.map(|count| count.and_then(|_| vectors.next()));
        cx.svd(input, outputs[0], u, v)
    })
}
