//! Statistics of groups of slices. The second input gives the group of each slice along the first
//! axis.

use nd4rs_core::memory::scratch;
use nd4rs_core::{
    DType, Dims, Layout, Order, Output, Result, Tensor, View, bf16, ensure, f16, invalid,
};
use nd4rs_dispatch::norms::{SHRINKAGE, is_all_finite, shrunk};
use nd4rs_dispatch::{Context, elements_of};
use nd4rs_op::arguments::{count, ensure_shape, first_of, input_or};
use nd4rs_op::plan::shaped;
use nd4rs_op::{Call, Plan, Spec};
use nd4rs_spec::formulas::arithmetic::{DIVIDE, MULTIPLY};
use nd4rs_spec::formulas::comparison::{EQUAL, IS_ZERO};
use nd4rs_spec::formulas::selection::{PRODUCT_OF_OTHERS, SELECT};
use nd4rs_spec::{Combine, Formula, Params};

use super::mask::select_into;
use super::places::{Negatives, along, checked};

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

impl Statistic {
    fn is_divided(self) -> bool {
        matches!(self, Self::Mean | Self::SumOverRoot)
    }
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
        let x = call.inputs[0];
        let ids = elements_of::<i64>(call.inputs[1])?;
        let mut shape = Dims::from_slice(x.shape());
        let rows = shape.first_mut().ok_or_else(|| invalid!("a scalar has no segments"))?;
        ensure!(ids.len() == *rows, "each of the {rows} slices needs one segment");
        ensure!(segments.is_some() || ids.is_sorted(), "the segments are not in order");
        let needed = || ids.last().map_or(0, |last| last.saturating_add(1));
        *rows = count(segments.unwrap_or_else(needed))?;
        Ok(Self { x, ids: checked(ids, &[*rows], Negatives::Refused)?, shape })
    }

    /// Starts every segment from `start`, and combines its slices of `values` into that.
    fn folded(
        &self,
        cx: &Context,
        values: View,
        start: View,
        combines: &[Combine],
    ) -> Result<Tensor> {
        let totals = cx.scratch(values.dtype().computed_as(), &self.shape, Order::RowMajor)?;
        cx.copy(start, totals.output())?;
        let picks = along(&totals.view(), 0, scratch::copy_of(&self.ids)?)?;
        for &combine in combines {
            cx.scatter(combine, values, 0, totals.output(), &picks)?;
        }
        Ok(totals)
    }

    /// An empty segment's sum is 0, its product is 1, and its extremes are `if_empty`.
    fn totals(&self, cx: &Context, statistic: Statistic, if_empty: View) -> Result<Tensor> {
        match statistic {
            Statistic::Product => {
                self.folded(cx, self.x, View::scalar(&1_u8), &[Combine::Multiply])
            }
            Statistic::Max => self.folded(cx, self.x, if_empty, &[Combine::Replace, Combine::Max]),
            Statistic::Min => self.folded(cx, self.x, if_empty, &[Combine::Replace, Combine::Min]),
            _ => self.folded(cx, self.x, View::scalar(&0_u8), &[Combine::Add]),
        }
    }

    /// Copies `totals`, divided as the statistic asks.
    fn scale(
        &self,
        cx: &Context,
        statistic: Statistic,
        totals: View,
        output: Output,
    ) -> Result<()> {
        if output.is_empty() || !statistic.is_divided() {
            return cx.copy(totals, output);
        }
        let mut counts = scratch::zeros::<i64>(self.shape[0])?;
        self.ids.iter().for_each(|&id| counts[id as usize] += 1);
        counts.iter_mut().for_each(|count| *count = 1.max(*count));
        let roots;
        let mut column = Dims::from_elem(1, self.shape.len());
        column[0] = self.shape[0];
        let column = Layout::dense(&column, Order::RowMajor)?;
        // A mean of integers is taken in integers, which keeps all their digits.
        let (dtype, divisors) = match statistic {
            Statistic::Mean => {
                (totals.dtype().computed_with(output.dtype()), View::of_slice(&counts, &column))
            }
            _ => {
                roots = scratch::collect(counts.iter().map(|&count| (count as f64).sqrt()))?;
                (DType::F64, View::of_slice(&roots, &column))
            }
        };
        cx.map_as(dtype, &DIVIDE, &[totals, divisors], &[output], &Params::default())
    }

    /// For each slice, its segment's slice of `totals`.
    fn spread(&self, cx: &Context, totals: View) -> Result<Tensor> {
        let spread = cx.scratch(totals.dtype(), self.x.shape(), Order::RowMajor)?;
        cx.gather(totals, &along(&totals, 0, scratch::copy_of(&self.ids)?)?, spread.output(), 0)?;
        Ok(spread)
    }

    fn each_element(&self, cx: &Context, formula: &Formula, inputs: &[View]) -> Result<Tensor> {
        let dtype = if formula.yields_bool() { DType::Bool } else { self.x.dtype().real() };
        let result = cx.scratch(dtype, self.x.shape(), Order::RowMajor)?;
        cx.map(formula, inputs, &[result.output()], &Params::default())?;
        Ok(result)
    }

    /// For each element, the product of the rest of its segment.
    fn products_of_others(&self, cx: &Context) -> Result<Tensor> {
        let (zero, one) = (View::scalar(&0_u8), View::scalar(&1_u8));
        let is_zero = self.each_element(cx, &IS_ZERO, &[self.x])?;
        let factors = self.each_element(cx, &SELECT, &[is_zero.view(), one, self.x])?;
        let products = self.folded(cx, factors.view(), one, &[Combine::Multiply])?;
        let products = self.spread(cx, products.view())?;
        let zeros = self.folded(cx, is_zero.view(), zero, &[Combine::Add])?;
        let zeros = self.spread(cx, zeros.view())?;
        self.each_element(cx, &PRODUCT_OF_OTHERS, &[self.x, products.view(), zeros.view()])
    }

    fn forward(self, statistic: Statistic, if_empty: View<'a>) -> Result<Plan<'a>> {
        Plan::one(shaped(self.x, &self.shape), move |cx, output| {
            let totals = self.totals(cx, statistic, if_empty)?;
            let may_overflow = statistic.is_divided() && self.x.dtype().is_float();
            if may_overflow && !is_all_finite(cx, totals.view())? {
                return self.divide_shrunk(cx, statistic, output);
            }
            self.scale(cx, statistic, totals.view(), output)
        })
    }

    /// For sums that overflow, though their quotients may not.
    fn divide_shrunk(&self, cx: &Context, statistic: Statistic, output: Output) -> Result<()> {
        let totals =
            self.folded(cx, shrunk(cx, self.x)?.view(), View::scalar(&0_u8), &[Combine::Add])?;
        self.scale(cx, statistic, totals.view(), totals.output())?;
        cx.map(&DIVIDE, &[totals.view(), View::scalar(&SHRINKAGE)], &[output], &Params::default())
    }

    /// Every element that equals an extreme gets its whole gradient.
    fn backward(self, statistic: Statistic, gradient: View<'a>) -> Result<Plan<'a>> {
        ensure_shape(gradient, &self.shape)?;
        Plan::one(Spec::like(self.x), move |cx, output| {
            let zero = View::scalar(&0_u8);
            let scaled = cx.scratch(gradient.dtype().real(), &self.shape, Order::RowMajor)?;
            self.scale(cx, statistic, gradient, scaled.output())?;
            let spread = self.spread(cx, scaled.view())?;
            match statistic {
                Statistic::Product => {
                    let others = self.products_of_others(cx)?;
                    let factors = [spread.view(), others.view()];
                    cx.map(&MULTIPLY, &factors, &[output], &Params::default())
                }
                Statistic::Max | Statistic::Min => {
                    let extremes = self.spread(cx, self.totals(cx, statistic, zero)?.view())?;
                    let is_extreme = self.each_element(cx, &EQUAL, &[self.x, extremes.view()])?;
                    select_into(cx, is_extreme.view(), spread.view(), zero, output)
                }
                _ => cx.copy(spread.view(), output),
            }
        })
    }
}

/// The lowest and the highest finite value of a type. A signed integer's are opposites, as on
/// nd4j-native.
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
    let [lowest, highest] = limits(call.inputs[0].dtype());
    let if_empty = if statistic == Statistic::Min { highest } else { lowest };
    Segments::new(call, Some(segments))?.forward(statistic, if_empty)
}

/// The second output repeats the ids, which have no gradient.
pub fn sorted_gradient(call: Call, statistic: Statistic) -> Result<Plan> {
    let [_, ids, gradient] = call.first_inputs()?;
    Segments::new(call, None)?
        .backward(statistic, gradient)?
        .and(Plan::copying(Spec::like(ids), ids)?)
}

/// The second output, for the ids, is zero.
pub fn unsorted_gradient(call: Call, statistic: Statistic) -> Result<Plan> {
    let [_, ids, gradient] = call.first_inputs()?;
    let none = Plan::copying(Spec::like(ids), View::scalar(&0_u8))?;
    Segments::new(call, Some(call.ints[0]))?.backward(statistic, gradient)?.and(none)
}
