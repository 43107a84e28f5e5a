use std::sync::OnceLock;

use nd4rs_core::{Order, Result, View, ensure, invalid};
use nd4rs_cpu::matmul::matmul;
use nd4rs_cpu::parallel;
use nd4rs_op::{Behaviour, Call, Spec, Specs, Traits, elements_of};

use crate::matrices::{Matrices, transposed_if};

/// CBLAS's codes, which may stand for 0 and 1.
const NOT_TRANSPOSED: i64 = 111;
const TRANSPOSED: i64 = 112;

/// c = alpha·a·b + beta·c for separate arrays of one size. Inputs: the alphas and the betas, which `BatchMmul` leaves
/// out when it is given arrays, then every a, then every b. Integer arguments: whether to transpose a and b, then m, n
/// and k, three leading dimensions that the arrays' own strides replace, and the number of products.
pub struct BatchedGemm;

struct Plan<'a> {
    /// The alphas and the betas, or nothing.
    factors: &'a [View<'a>],
    left: &'a [View<'a>],
    right: &'a [View<'a>],
    transposes: [bool; 2],
    /// m, n and k.
    sides: [usize; 3],
}

impl<'a> Plan<'a> {
    fn of(call: &Call<'a>) -> Result<Self> {
        let [left_code, right_code, m, n, k, _, _, _, count] = call.first_ints()?;
        ensure!(m >= 0 && n >= 0 && k >= 0 && count > 0, "a size is negative, or the batch is empty");
        let count = count as usize;
        let factors = call.inputs.len().checked_sub(2 * count).filter(|factors| matches!(factors, 0 | 2));
        let factors =
            factors.ok_or_else(|| invalid!("{count} products need their alphas, betas and pairs of matrices"))?;
        let (factors, matrices) = call.inputs.split_at(factors);
        let (left, right) = matrices.split_at(count);
        let transposes = [is_transposed(left_code)?, is_transposed(right_code)?];
        Ok(Self { factors, left, right, transposes, sides: [m, n, k].map(|side| side as usize) })
    }

    /// The alphas or the betas: one for each product, or one for all.
    fn factors(&self, which: usize, default: f64) -> Result<Vec<f64>> {
        self.factors.get(which).map_or(Ok(vec![default]), |&factors| elements_of(factors))
    }
}

fn is_transposed(code: i64) -> Result<bool> {
    ensure!(matches!(code, 0 | 1 | NOT_TRANSPOSED | TRANSPOSED), "{code} does not say whether to transpose");
    Ok(matches!(code, 1 | TRANSPOSED))
}

impl Behaviour for BatchedGemm {
    fn shapes(&self, call: &Call) -> Result<Specs> {
        let Plan { factors, left, right, transposes, sides: [m, n, k] } = Plan::of(call)?;
        for factor in factors {
            ensure!(factor.len() == left.len() || factor.len() == 1, "{factor:?} has no factor for each product");
        }
        for (views, is_transposed, sides) in [(left, transposes[0], [m, k]), (right, transposes[1], [k, n])] {
            for &view in views {
                Matrices::of(view)?;
                let fits = transposed_if(is_transposed, view)?.shape() == sides;
                ensure!(fits, "{view:?} must have shape {sides:?} after any transposition");
            }
        }
        Ok(left.iter().map(|a| Spec { order: Order::ColumnMajor, ..Spec::new(a.dtype(), &[m, n]) }).collect())
    }

    fn run_kernels(&self, call: &Call) -> Result<()> {
        let plan = Plan::of(call)?;
        let (alphas, betas, outputs) = (plan.factors(0, 1.0)?, plan.factors(1, 0.0)?, call.outputs);
        let multiply = |index: usize| {
            let (a, b) = (plan.left[index], plan.right[index]);
            let (left, right) = (transposed_if(plan.transposes[0], a)?, transposed_if(plan.transposes[1], b)?);
            let (alpha, beta) = (alphas[index % alphas.len()], betas[index % betas.len()]);
            matmul(a.relaid(&left), b.relaid(&right), outputs[index], alpha, beta)
        };
        // A multiply-add costs about a tenth of a streamed element.
        let work = plan.sides.iter().fold(outputs.len(), |work, &side| work.saturating_mul(side)) / 10;
        let failure = OnceLock::new();
        parallel::for_each_range(outputs.len(), work, &|mut indices| {
            if let Err(error) = indices.try_for_each(multiply) {
                failure.get_or_init(|| error);
            }
        });
        failure.into_inner().map_or(Ok(()), Err)
    }

    fn traits(&self, _: &Call) -> Traits {
        Traits { reads_outputs: true, ..Traits::default() }
    }
}
