//! Statistics of groups of slices. The second input gives the group of each slice along the first axis.

use nd4rs_core::{DType, Dims, Layout, Order, Result, Tensor, View, bf16, ensure, f16, invalid};
use nd4rs_cpu::copy::copy;
use nd4rs_cpu::elementwise::{Formula, Params, apply, apply_as};
use nd4rs_cpu::formulas::arithmetic::{DIVIDE, MULTIPLY};
use nd4rs_cpu::formulas::comparison::{EQUAL, IS_ZERO};
use nd4rs_cpu::formulas::selection::{PRODUCT_OF_OTHERS, SELECT};
use nd4rs_cpu::norms::{SHRINKAGE, is_all_finite, shrunk};
use nd4rs_cpu::picks::{Combine, gather, scatter};
use nd4rs_op::{Call, Spec, elements_of};

use super::mask::select_into;
use super::places::{Negatives, along, checked};
use crate::arguments::{count, ensure_shape, first_of, input_or};
use crate::plan::{Plan, shaped};

#[derive(Clone, Copy, PartialEq)]
pub enum Statistic {
    Sum,
    Product,
    Max,
    Min,
    Mean,
    /// The sum over the square root of the count.
    SumOverRoot,
}

struct Segments<'a> {
    x: View<'a>,
    ids: Vec<i64>,
    /// That of the result.
    shape: Dims,
}

impl<'a> Segments<'a> {
    /// Without a count of segments, the ids must be in order and the last one decides.
    fn new(call: Call<'a>, segments: Option<i64>) -> Result<Self> {
        let (x, ids) = (call.inputs[0], elements_of::<i64>(call.inputs[1])?);
        let mut shape = Dims::from_slice(x.shape());
        let rows = shape.first_mut().ok_or_else(|| invalid!("a scalar has no segments"))?;
        ensure!(ids.len() == *rows, "each of the {rows} slices needs one segment");
        ensure!(segments.is_some() || ids.is_sorted(), "the segments are not in order");
        *rows = count(segments.unwrap_or_else(|| ids.last().map_or(0, |last| last.saturating_add(1))))?;
        Ok(Self { x, ids: checked(ids, &[*rows], Negatives::Refused)?, shape })
    }

    /// Starts every segment from `start`, and combines its slices of `values` into that.
    fn folded(&self, values: View, start: View, combines: &[Combine]) -> Result<Tensor> {
        let totals = Tensor::new(values.dtype().computed_as(), &self.shape, Order::RowMajor)?;
        copy(start, totals.view());
        let picks = along(totals.view(), 0, self.ids.clone())?;
        combines.iter().try_for_each(|&combine| scatter(combine, values, 0, totals.view(), &picks))?;
        Ok(totals)
    }

    /// An empty segment's sum is 0, its product is 1, and its extremes are `nothing`.
    fn totals(&self, statistic: Statistic, nothing: View) -> Result<Tensor> {
        match statistic {
            Statistic::Product => self.folded(self.x, View::scalar(&1_u8), &[Combine::Multiply]),
            Statistic::Max => self.folded(self.x, nothing, &[Combine::Replace, Combine::Max]),
            Statistic::Min => self.folded(self.x, nothing, &[Combine::Replace, Combine::Min]),
            _ => self.folded(self.x, View::scalar(&0_u8), &[Combine::Add]),
        }
    }

    /// Copies `totals`, divided as the statistic asks.
    fn scale(&self, statistic: Statistic, totals: View, output: View) -> Result<()> {
        if output.is_empty() || !matches!(statistic, Statistic::Mean | Statistic::SumOverRoot) {
            copy(totals, output);
            return Ok(());
        }
        let mut counts = vec![0_i64; self.shape[0]];
        self.ids.iter().for_each(|&id| counts[id as usize] += 1);
        counts.iter_mut().for_each(|count| *count = 1.max(*count));
        let mut roots: Vec<f64> = counts.iter().map(|&count| (count as f64).sqrt()).collect();
        let mut column = Dims::from_elem(1, self.shape.len());
        column[0] = self.shape[0];
        let column = Layout::dense(&column, Order::RowMajor)?;
        // A mean of integers is taken in integers, which keeps all their digits.
        let (dtype, divisors) = match statistic {
            Statistic::Mean => (totals.dtype().computed_with(output.dtype()), View::of_slice(&mut counts, &column)),
            _ => (DType::F64, View::of_slice(&mut roots, &column)),
        };
        apply_as(dtype, &DIVIDE, &[totals, divisors], &[output], &Params::default());
        Ok(())
    }

    /// For each slice, its segment's slice of `totals`.
    fn spread(&self, totals: View) -> Result<Tensor> {
        let spread = Tensor::new(totals.dtype(), self.x.shape(), Order::RowMajor)?;
        gather(totals, &along(totals, 0, self.ids.clone())?, spread.view(), 0)?;
        Ok(spread)
    }

    fn each_element(&self, formula: &Formula, inputs: &[View]) -> Result<Tensor> {
        let dtype = if formula.yields_bool() { DType::Bool } else { self.x.dtype().real() };
        let result = Tensor::new(dtype, self.x.shape(), Order::RowMajor)?;
        apply(formula, inputs, &[result.view()], &Params::default());
        Ok(result)
    }

    /// For each element, the product of the rest of its segment.
    fn products_of_others(&self) -> Result<Tensor> {
        let (zero, one) = (View::scalar(&0_u8), View::scalar(&1_u8));
        let is_zero = self.each_element(&IS_ZERO, &[self.x])?;
        let factors = self.each_element(&SELECT, &[is_zero.view(), one, self.x])?;
        let products = self.spread(self.folded(factors.view(), one, &[Combine::Multiply])?.view())?;
        let zeros = self.spread(self.folded(is_zero.view(), zero, &[Combine::Add])?.view())?;
        self.each_element(&PRODUCT_OF_OTHERS, &[self.x, products.view(), zeros.view()])
    }

    fn forward(self, statistic: Statistic, nothing: View<'a>) -> Result<Plan<'a>> {
        Plan::one(shaped(self.x, &self.shape), move |output| {
            let totals = self.totals(statistic, nothing)?;
            let is_divided = matches!(statistic, Statistic::Mean | Statistic::SumOverRoot);
            if is_divided && self.x.dtype().is_float() && !is_all_finite(totals.view())? {
                return self.divide_shrunk(statistic, output);
            }
            self.scale(statistic, totals.view(), output)
        })
    }

    /// For sums that overflow, though their quotients may not.
    fn divide_shrunk(&self, statistic: Statistic, output: View) -> Result<()> {
        let totals = self.folded(shrunk(self.x)?.view(), View::scalar(&0_u8), &[Combine::Add])?;
        self.scale(statistic, totals.view(), totals.view())?;
        apply(&DIVIDE, &[totals.view(), View::scalar(&SHRINKAGE)], &[output], &Params::default());
        Ok(())
    }

    /// Every element that equals an extreme gets its whole gradient.
    fn backward(self, statistic: Statistic, gradient: View<'a>) -> Result<Plan<'a>> {
        ensure_shape(gradient, &self.shape)?;
        Plan::one(Spec::like(self.x), move |output| {
            let (zero, scaled) =
                (View::scalar(&0_u8), Tensor::new(gradient.dtype().real(), &self.shape, Order::RowMajor)?);
            self.scale(statistic, gradient, scaled.view())?;
            let spread = self.spread(scaled.view())?;
            match statistic {
                Statistic::Product => {
                    apply(
                        &MULTIPLY,
                        &[spread.view(), self.products_of_others()?.view()],
                        &[output],
                        &Params::default(),
                    );
                }
                Statistic::Max | Statistic::Min => {
                    let extremes = self.spread(self.totals(statistic, zero)?.view())?;
                    select_into(
                        self.each_element(&EQUAL, &[self.x, extremes.view()])?.view(),
                        spread.view(),
                        zero,
                        output,
                    );
                }
                _ => copy(spread.view(), output),
            }
            Ok(())
        })
    }
}

/// The lowest and the highest finite value of a type. A signed integer's are opposites, as on nd4j-native.
fn limits(dtype: DType) -> [View<'static>; 2] {
    macro_rules! both {
        ($lowest:expr, $highest:expr) => {
            [View::scalar(&const { $lowest }), View::scalar(&const { $highest })]
        };
    }
    match dtype {
        DType::F16 => both!(f16::MIN, f16::MAX),
        DType::BF16 => both!(bf16::MIN, bf16::MAX),
        DType::F32 => both!(f32::MIN, f32::MAX),
        DType::F64 => both!(f64::MIN, f64::MAX),
        DType::I8 => both!(-i8::MAX, i8::MAX),
        DType::I16 => both!(-i16::MAX, i16::MAX),
        DType::I32 => both!(-i32::MAX, i32::MAX),
        DType::I64 => both!(-i64::MAX, i64::MAX),
        DType::Bool | DType::U8 => both!(0_u8, u8::MAX),
        DType::U16 => both!(0_u16, u16::MAX),
        DType::U32 => both!(0_u32, u32::MAX),
        DType::U64 => both!(0_u64, u64::MAX),
    }
}

pub fn sorted(call: Call, statistic: Statistic) -> Result<Plan> {
    Segments::new(call, None)?.forward(statistic, View::scalar(&0_u8))
}

/// The number of segments is a third input or the integer argument.
pub fn unsorted(call: Call, statistic: Statistic) -> Result<Plan> {
    let segments = first_of(&input_or(call, 2, call.ints)?, "the number of segments")?;
    let nothing = limits(call.inputs[0].dtype())[usize::from(statistic == Statistic::Min)];
    Segments::new(call, Some(segments))?.forward(statistic, nothing)
}

/// The second output repeats the ids, which have no gradient.
pub fn sorted_gradient(call: Call, statistic: Statistic) -> Result<Plan> {
    let [_, ids, gradient] = call.first_inputs()?;
    Segments::new(call, None)?.backward(statistic, gradient)?.and(Plan::copying(Spec::like(ids), ids)?)
}

/// The second output, for the ids, is zero.
pub fn unsorted_gradient(call: Call, statistic: Statistic) -> Result<Plan> {
    let [_, ids, gradient] = call.first_inputs()?;
    let none = Plan::copying(Spec::like(ids), View::scalar(&0_u8))?;
    Segments::new(call, Some(call.ints[0]))?.backward(statistic, gradient)?.and(none)
}
