//! The first launch of the common large reductions in FLOAT.

use nd4rs_core::{DType, Order, Result, Tensor};
use nd4rs_spec::Fold;
use nd4rs_spec::formulas::arithmetic::{ABS, MULTIPLY, SQUARE, SQUARED_DIFFERENCE};
use nd4rs_spec::formulas::norm::{LASTING_SQUARE, LASTING_SQUARED_GAP};
use nd4rs_spec::reduction::{Reduce, Term};

use super::launcher::{Launcher, MOST_THREADS, or_decline};
use super::runs::{Folding, RUN, RUNS_HELD, Runs, Shares};
use super::space::Space;
use crate::driver::Kernel;

/// Below this, one launch of the general kernel is quicker than two.
const LEAST_ELEMENTS: usize = 1 << 16;
const LONGEST_SHORT_COLUMN: usize = 128;

#[repr(C)]
struct TotalsArguments {
    fold: Fold,
    term: Term,
    is_of_product: i64,
    is_rescued: i64,
    least_square: f64,
    shares: Shares,
    inputs: [Runs; 2],
    totals: u64,
}

/// Returns DOUBLE totals as [share, result], with the results in the order of their space.
pub(super) fn of_shares(
    launcher: &Launcher,
    spec: &Reduce,
    results: &Space<2>,
    lane: &Space<2>,
) -> Result<Option<Tensor>> {
    let (map, fold) = (spec.reduction.map, spec.reduction.fold);
    let is_worth_it = results.count * lane.count >= LEAST_ELEMENTS && lane.count >= RUN * RUNS_HELD;
    // The general kernel reads short columns as quickly, and needs no second launch for them.
    let is_short_column = results.closest() == 1
        && lane.count <= LONGEST_SHORT_COLUMN
        && map.is_none()
        && spec.inputs[0].dtype() == DType::F32;
    if spec.computed != DType::F32
        || is_short_column
        || matches!(fold, Fold::Product)
        || !is_worth_it
    {
        return Ok(None);
    }
    let is_lasting = map == Some(&LASTING_SQUARE) || map == Some(&LASTING_SQUARED_GAP);
    let term = match map {
        _ if is_lasting || map == Some(&SQUARE) || map == Some(&SQUARED_DIFFERENCE) => Term::Square,
        _ if map == Some(&ABS) => Term::Magnitude,
        _ if map.is_none() || map == Some(&MULTIPLY) => Term::Value,
        _ => return Ok(None),
    };
    let folding = or_decline!(Folding::new(results, lane, launcher.gpu.multiprocessors));
    let mut inputs = [Runs::default(); 2];
    for (i, &input) in spec.inputs.iter().enumerate() {
        let operand = launcher.input(input, DType::F32)?;
        inputs[i] = folding.layouts[i].of(operand, input.dtype(), DType::F32);
    }
    let shape = [folding.shares.splits as usize, results.count];
    let totals = Tensor::mirrored(DType::F64, &shape, Order::RowMajor)?;
    let arguments = TotalsArguments {
        fold,
        term,
        is_of_product: (map == Some(&MULTIPLY)).into(),
        is_rescued: spec.rescue.is_some().into(),
        least_square: if is_lasting { spec.params[0] } else { 0.0 },
        shares: folding.shares,
        inputs,
        totals: launcher.output(totals.output())?.first,
    };
    let name = if spec.inputs.len() == 1 { "totals1" } else { "totals2" };
    let kernel = Kernel { module: "totals", name: [name, folding.direction] };
    // SAFETY: the inputs are on the GPU, and there is a total for each share of each result.
    unsafe { launcher.gpu.launch(kernel, folding.blocks, MOST_THREADS, &arguments) }?;
    Ok(Some(totals))
}
