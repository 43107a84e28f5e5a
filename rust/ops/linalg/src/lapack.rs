//! The routines of ND4J's `Lapack` whose contracts no custom op has. Each takes one matrix.

use nd4rs_core::{DType, Result, View, ensure};
use nd4rs_cpu::copy::copy;
use nd4rs_linalg::{cholesky, eigen, lu, svd};
use nd4rs_op::{Call, Op, Spec, Specs};

use crate::matrices::{Matrices, OnCopies};

pub static OPS: &[Op] = &[
    Op::internal("gesvd", &GESVD),
    Op::internal("getrf", &GETRF),
    Op::internal("getrs", &GETRS),
    Op::internal("potrf", &POTRF),
    Op::internal("syev", &SYEV),
];

fn matrix<'a>(call: &Call<'a>) -> Result<Matrices<'a>> {
    Matrices::of(call.first_inputs::<1>()?[0])?.single()
}

fn square<'a>(call: &Call<'a>) -> Result<Matrices<'a>> {
    Matrices::square(call.first_inputs::<1>()?[0])?.single()
}

/// LAPACK's INFO: 0, or the one-based row at fault.
fn write_status(row_at_fault: Option<usize>, output: View) -> Result<()> {
    copy(View::scalar(&row_at_fault.map_or(0, |row| row as i64 + 1)), output);
    Ok(())
}

/// Outputs: the factors, the one-based swaps and the status.
static GETRF: OnCopies = OnCopies {
    shapes: |call| {
        let a = matrix(call)?;
        ensure!(i32::try_from(a.rows).is_ok(), "the numbers of {} rows do not fit INT pivots", a.rows);
        let swaps = Spec::new(DType::I32, &[1, a.shorter_side()]);
        Ok([a.each(&[a.rows, a.columns]), swaps, Spec::new(DType::I32, &[])].into_iter().collect())
    },
    run: |call| write_status(lu::factor_with_swaps(call.inputs[0], call.outputs[0], call.outputs[1])?, call.outputs[2]),
};

/// Solves from `getrf`'s factors, with its swaps as the integer arguments. With no right-hand side, it inverts.
static GETRS: OnCopies = OnCopies {
    shapes: |call| {
        let a = square(call)?;
        let are_rows = call.ints.iter().all(|row| (1..=a.rows as i64).contains(row));
        ensure!(call.ints.len() == a.rows && are_rows, "{0} pivots from 1 to {0} are needed", a.rows);
        a.solutions(*call.inputs.last().expect("there is a matrix"))
    },
    run: |call| {
        let swaps: Vec<usize> = call.ints.iter().map(|&row| row as usize - 1).collect();
        lu::solve_from_factors(call.inputs[0], &swaps, call.inputs[1..].last().copied(), call.outputs[0])
    },
};

/// Reads the lower triangle. Outputs: the factor and the status.
static POTRF: OnCopies = OnCopies {
    shapes: |call| {
        let a = square(call)?;
        Ok([a.each(&[a.rows, a.rows]), Spec::new(DType::I32, &[])].into_iter().collect())
    },
    run: |call| write_status(cholesky::factor_lower(call.inputs[0], call.outputs[0])?, call.outputs[1]),
};

/// Reads the lower triangle. Outputs: the values and, if the flag is set, the vectors.
static SYEV: OnCopies = OnCopies {
    shapes: |call| {
        let a = square(call)?;
        let outputs = [a.each(&[a.rows]), a.each(&[a.rows, a.rows])];
        Ok(outputs.into_iter().take(1 + usize::from(call.flag_or(0, false))).collect())
    },
    run: |call| eigen::symmetric(call.inputs[0], call.outputs[0], call.outputs.get(1).copied()),
};

/// The integer arguments are the columns of U and of V, or -1 for one that is left out of the outputs.
static GESVD: OnCopies = OnCopies {
    shapes: |call| {
        let a = matrix(call)?;
        let mut outputs: Specs = a.each(&[a.shorter_side()]).alone()?;
        for (side, wanted) in [a.rows, a.columns].into_iter().zip(call.first_ints::<2>()?) {
            if let Ok(count) = usize::try_from(wanted) {
                let thin = a.shorter_side();
                ensure!(count == side || count == thin, "there is room for {count} vectors, not {thin} or {side}");
                outputs.push(a.each(&[side, count]));
            }
        }
        Ok(outputs)
    },
    run: |call| {
        let mut vectors = call.outputs[1..].iter().copied();
        let [u, v] = call.first_ints()?.map(|count| if count < 0 { None } else { vectors.next() });
        svd::factor(call.inputs[0], call.outputs[0], u, v)
    },
};
