use nd4rs_core::{Layout, Order, Result, View, ensure, invalid};
use nd4rs_dispatch::elements_of;
use nd4rs_op::{Behaviour, Call, Plan, Spec, Traits};
use nd4rs_spec::Gemm;

use crate::matrices::{Matrices, transposed_if};

/// CBLAS's codes, which may stand for 0 and 1.
const NOT_TRANSPOSED: i64 = 111;
const TRANSPOSED: i64 = 112;

/// c = alpha·a·b + beta·c for separate arrays of one size. Inputs: the alphas and the betas, which
/// `BatchMmul` leaves out when it is given arrays, then every a, then every b. Integer arguments:
/// whether to transpose a and b, then m, n and k, three leading dimensions that the arrays' own
/// strides replace, and the number of products.
pub struct BatchedGemm;

/// The layouts of the matrices after any transposition, which must have these sides.
fn layouts(matrices: &[View], is_transposed: bool, sides: [usize; 2]) -> Result<Vec<Layout>> {
    let checked = |&view: &View| {
        Matrices::of(view)?;
        let layout = transposed_if(is_transposed, view)?;
        ensure!(
            layout.shape() == sides,
            "{view:?} must have shape {sides:?} after any transposition"
        );
        Ok(layout)
    };
    matrices.iter().map(checked).collect()
}

/// The alphas or the betas: one for each product, or one for all.
fn scales_or(scales: Option<&View>, default: f64) -> Result<Vec<f64>> {
    scales.map_or(Ok(vec![default]), |&scales| elements_of(scales))
}

fn is_transposed(code: i64) -> Result<bool> {
    ensure!(
        matches!(code, 0 | 1 | NOT_TRANSPOSED | TRANSPOSED),
        "{code} does not say whether to transpose"
    );
    Ok(matches!(code, 1 | TRANSPOSED))
}

impl Behaviour for BatchedGemm {
    fn plan<'a>(&'a self, call: Call<'a>) -> Result<Plan<'a>> {
        let [left_code, right_code, m, n, k, _, _, _, count] = call.first_ints()?;
        ensure!(
            m >= 0 && n >= 0 && k >= 0 && count > 0,
            "a size is negative, or the batch is empty"
        );
        let [m, n, k, count] = [m, n, k, count].map(|size| size as usize);
        let Some(scale_inputs @ (0 | 2)) = call.inputs.len().checked_sub(2 * count) else {
            return Err(invalid!(
                "{count} products need their alphas, betas and pairs of matrices"
            ));
        };
        let (scales, matrices) = call.inputs.split_at(scale_inputs);
        let (left, right) = matrices.split_at(count);
        let transposes = [is_transposed(left_code)?, is_transposed(right_code)?];
        for scale in scales {
            let fits = scale.len() == count || scale.len() == 1;
            ensure!(fits, "{scale:?} has no factor for each product");
        }
        let left_layouts = layouts(left, transposes[0], [m, k])?;
        let right_layouts = layouts(right, transposes[1], [k, n])?;
        let spec = |a: &View| Spec { order: Order::ColumnMajor, ..Spec::new(a.dtype(), &[m, n]) };
        Plan::many(left.iter().map(spec), move |cx, outputs| {
            let alphas = scales_or(scales.first(), 1.0)?;
            let betas = scales_or(scales.get(1), 0.0)?;
            let product = |i: usize| Gemm {
                alpha: alphas[i % alphas.len()],
                beta: betas[i % betas.len()],
                ..Gemm::new(left[i].relaid(&left_layouts[i]), right[i].relaid(&right_layouts[i]))
            };
            cx.gemm_each(&Vec::from_iter((0..count).map(product)), outputs)
        })
    }

    fn traits(&self, _: &Call) -> Traits {
        Traits { reads_outputs: true, ..Traits::default() }
    }
}
