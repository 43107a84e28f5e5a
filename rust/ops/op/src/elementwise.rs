//! The behaviour of every op that is one formula. Its families differ only in how the operands line
//! up.

use nd4rs_core::{
    DType, Dims, Order, Output, Result, View, broadcast_shapes, broadcasts_to, ensure, invalid,
};
use nd4rs_dispatch::Context;
use nd4rs_spec::{Formula, Params, leading_params, shared_type};
use smallvec::SmallVec;

use crate::arguments::scalar_of;
use crate::{Arguments, Behaviour, Call, Plan, Reshaped, Spec, Specs, Traits, mark_axes};

#[derive(Clone, Copy, PartialEq)]
enum Alignment {
    /// The legacy rule: an input has the output's length, in any shape, or else broadcasts to it.
    Paired,
    /// NumPy's rule.
    Broadcast,
    /// The second operand is an argument: the integer, or else the last float, which is then none
    /// of the params. Given as an array instead, it has one value for each sub-array that spans the
    /// axes in the integer arguments.
    Scalar,
    /// The second operand is the number 1.
    One,
    /// An input that is smaller than the output spans the axes in the integer arguments.
    AlongAxes,
}

/// Applies a formula, as [`Context::map_as`] does.
type Driver = fn(&Context, DType, &Formula, &[View], &[Output], &Params) -> Result<()>;

pub struct Elementwise {
    /// Without one, the op copies its last operand.
    formula: Option<&'static Formula>,
    alignment: Alignment,
    params: fn(&Call) -> Result<Params>,
    driver: Option<Driver>,
}

impl Elementwise {
    /// Copies the last operand. Its params, as any row's unless it says otherwise, are the
    /// floating-point arguments.
    pub const COPY: Self = Self {
        formula: None,
        alignment: Alignment::Paired,
        params: |call| Ok(leading_params(call.floats)),
        driver: None,
    };

    /// A legacy transform, or a legacy pairwise op.
    pub const fn paired(formula: &'static Formula) -> Self {
        Self { formula: Some(formula), ..Self::COPY }
    }

    /// A custom op.
    pub const fn broadcast(formula: &'static Formula) -> Self {
        Self { alignment: Alignment::Broadcast, ..Self::paired(formula) }
    }

    /// Makes this a legacy scalar op.
    #[must_use]
    pub const fn with_scalar(self) -> Self {
        Self { alignment: Alignment::Scalar, ..self }
    }

    /// Makes this a legacy transform whose second operand is always 1.
    #[must_use]
    pub const fn with_one(self) -> Self {
        Self { alignment: Alignment::One, ..self }
    }

    /// Makes this a legacy broadcast op.
    #[must_use]
    pub const fn along_axes(self) -> Self {
        Self { alignment: Alignment::AlongAxes, ..self }
    }

    #[must_use]
    pub const fn params(self, params: fn(&Call) -> Result<Params>) -> Self {
        Self { params, ..self }
    }

    /// For a formula that needs more than one type for all its operands.
    #[must_use]
    pub const fn driven_by(self, driver: Driver) -> Self {
        Self { driver: Some(driver), ..self }
    }

    #[inline]
    fn has_immediate(&self, call: &Call) -> bool {
        self.alignment == Alignment::One
            || (self.alignment == Alignment::Scalar && call.inputs.len() < 2)
    }

    #[inline]
    fn lacks_scalar(&self, call: &Call) -> bool {
        self.alignment == Alignment::Scalar
            && call.inputs.len() < 2
            && call.ints.is_empty()
            && call.floats.is_empty()
    }

    #[inline]
    fn operands<'a>(&self, call: &Call<'a>) -> Result<&'a [View<'a>]> {
        let count = match self.formula {
            _ if self.has_immediate(call) => 1,
            Some(formula) => formula.inputs(),
            None => call.inputs.len().max(1),
        };
        call.inputs.get(..count).ok_or_else(|| invalid!("{count} inputs are needed"))
    }

    /// The shape that a smaller input takes among the axes of `target`, if the op names axes.
    fn spanned_shape(&self, call: &Call, target: &[usize]) -> Result<Option<Dims>> {
        if !matches!(self.alignment, Alignment::Scalar | Alignment::AlongAxes)
            || self.has_immediate(call)
        {
            return Ok(None);
        }
        let marks = mark_axes(call.ints, target.len())?;
        let spanned = self.alignment == Alignment::AlongAxes;
        let side = |(&size, marked): (&usize, bool)| if marked == spanned { size } else { 1 };
        Ok(Some(target.iter().zip(marks).map(side).collect()))
    }

    /// The shape that `input` must take before it broadcasts to `target`, unless it does so as it
    /// is.
    fn new_shape(&self, call: &Call, input: View, target: View) -> Result<Option<Dims>> {
        let spanned = self.spanned_shape(call, target.shape())?;
        match spanned {
            _ if input.len() == target.len() && !broadcasts_to(input.shape(), target.shape()) => {
                Ok(Some(target.shape().into()))
            }
            Some(shape) if input.len() == shape.iter().product::<usize>() => Ok(Some(shape)),
            _ => {
                ensure!(
                    broadcasts_to(input.shape(), target.shape()),
                    "{input:?} does not line up with {target:?}"
                );
                Ok(None)
            }
        }
    }

    /// Whether the first operand has the output's shape, and the others line up with it by NumPy's
    /// rule just as they do by this op's.
    #[inline]
    fn line_up_plainly(&self, call: &Call, operands: &[View], output: View) -> bool {
        all_have_shape(operands, output)
            || match (self.alignment, operands, call.ints) {
                (Alignment::Broadcast, [x, y], _) => {
                    x.shape().iter().eq(output.shape())
                        && y.rank() <= x.rank()
                        && broadcasts_to(y.shape(), x.shape())
                }
                (Alignment::AlongAxes, [x, y], &[axis]) => {
                    let own_axis = (axis as usize).wrapping_add(y.rank()).wrapping_sub(x.rank());
                    x.shape().iter().eq(output.shape())
                        && x.shape().get(axis as usize) == Some(&y.len())
                        && y.shape().get(own_axis) == Some(&y.len())
                        && !y.is_empty()
                }
                _ => false,
            }
    }

    /// Whether two operands that broadcast by NumPy's rule have this as their joint shape.
    fn broadcast_to_exactly(&self, operands: &[View], output: &Output) -> bool {
        let (Alignment::Broadcast, [x, y]) = (self.alignment, operands) else { return false };
        broadcast_shapes(x.shape(), y.shape()).is_ok_and(|joint| joint.as_slice() == output.shape())
    }

    #[inline]
    fn compute(&self, shared: DType, operands: &[View], call: &Call) -> Result<()> {
        let Some(formula) = self.formula else {
            return call.cx.copy(operands[operands.len() - 1], call.outputs[0]);
        };
        let params = &(self.params)(call)?;
        match self.driver {
            None => call.cx.map_as(shared, formula, operands, call.outputs, params),
            Some(drive) => drive(call.cx, shared, formula, operands, call.outputs, params),
        }
    }

    fn compute_with_immediate(&self, call: &Call) -> Result<()> {
        let (x, output) = (call.inputs[0], call.outputs[0]);
        if self.alignment == Alignment::One {
            return self.compute(x.dtype().computed_as(), &[x, View::scalar(&1_i64)], call);
        }
        let (scalar, floats) = match (call.ints.first(), call.floats.split_last()) {
            (None, Some((last, others))) => (View::scalar(last), others),
            _ => (View::scalar(&call.ints[0]), call.floats),
        };
        let call = &Call { arguments: &Arguments { floats, ..*call.arguments }, ..*call };
        let (own, is_float) = (x.dtype().computed_as(), x.dtype().is_float());
        if is_float && self.driver.is_some() {
            // A FLOAT 0.1 must equal the 0.1 that the caller wrote, so the scalar is rounded as it
            // is read.
            return Self { driver: None, ..*self }.compute(own, &[x, scalar], call);
        }
        // A scalar takes the array's type, unless that is an integer type which would change it.
        let shared = match call.ints.first() {
            _ if is_float => own,
            Some(&whole) if own == DType::I32 && i32::try_from(whole).is_err() => DType::I64,
            Some(_) => own,
            None if output.dtype().is_float() || output.dtype() == DType::Bool => DType::F64,
            None if scalar_of::<f64>(scalar)?.fract() != 0.0 => DType::F64,
            None => own.computed_with(DType::I64),
        };
        // A LONG stands for the UINT64 with its bits, as Java has no other way to write one.
        let scalar = if shared == DType::U64 && scalar.dtype() == DType::I64 {
            scalar.reinterpreted(shared)
        } else {
            scalar
        };
        self.compute(shared, &[x, scalar], call)
    }

    fn specs(&self, call: &Call) -> Result<Specs> {
        let operands = self.operands(call)?;
        (self.params)(call)?;
        ensure!(!self.lacks_scalar(call), "the scalar is missing");
        let is_broadcast = self.alignment == Alignment::Broadcast;
        let target = call
            .outputs
            .first()
            .map(|output| output.view())
            .filter(|_| !is_broadcast)
            .unwrap_or(operands[0]);
        let mut spec = Spec::like(target);
        if !all_have_shape(operands, target) {
            for &input in operands {
                if is_broadcast {
                    spec.shape = broadcast_shapes(&spec.shape, input.shape())?;
                } else {
                    self.new_shape(call, input, target)?;
                }
            }
            if spec.shape.as_slice() != target.shape() {
                spec.order = Order::RowMajor;
            }
        }
        spec.dtype = match self.formula {
            Some(formula) if formula.yields_bool() => DType::Bool,
            _ => operands
                .iter()
                .fold(operands[0].dtype(), |dtype, input| dtype.result_with(input.dtype())),
        };
        match self.formula.map_or(1, Formula::outputs) {
            1 => Ok(Specs::from_buf([spec])),
            count => Ok((0..count).map(|_| Spec { shape: spec.shape.clone(), ..spec }).collect()),
        }
    }

    fn run(&self, call: &Call) -> Result<()> {
        let (operands, output) = (self.operands(call)?, call.outputs[0].view());
        if self.alignment == Alignment::Broadcast || self.line_up_plainly(call, operands, output) {
            return self.compute_aligned(operands, call);
        }
        if !self.has_immediate(call) {
            return self.compute_reshaped(operands, call);
        }
        let Some(shape) = self.new_shape(call, operands[0], output)? else {
            return self.compute_with_immediate(call);
        };
        let x = Reshaped::new(call.cx, operands[0], &shape)?;
        self.compute_with_immediate(&Call { inputs: &[x.view()], ..*call })
    }

    /// The operands broadcast to the output.
    #[inline]
    fn compute_aligned(&self, operands: &[View], call: &Call) -> Result<()> {
        if self.has_immediate(call) {
            self.compute_with_immediate(call)
        } else {
            self.compute(shared_type(operands), operands, call)
        }
    }

    #[cold]
    fn compute_reshaped(&self, operands: &[View], call: &Call) -> Result<()> {
        let output = call.outputs[0].view();
        let reshape = |&input| match self.new_shape(call, input, output)? {
            // Two column-major arrays pair in memory order, as they do on nd4j-native.
            Some(shape) if input.len() == output.len() && input.order() == output.order() => {
                Reshaped::in_order(call.cx, input, &shape, output.order())
            }
            Some(shape) => Reshaped::new(call.cx, input, &shape),
            None => Ok(Reshaped::unchanged(input)),
        };
        let reshaped: SmallVec<[Reshaped; 2]> =
            operands.iter().map(reshape).collect::<Result<_>>()?;
        let views: SmallVec<[View; 2]> = reshaped.iter().map(Reshaped::view).collect();
        self.compute(shared_type(operands), &views, call)
    }
}

#[inline]
fn all_have_shape(views: &[View], target: View) -> bool {
    views.iter().all(|view| view.is_dense_like(&target) || view.shape() == target.shape())
}

impl Behaviour for Elementwise {
    fn plan<'a>(&'a self, call: Call<'a>) -> Result<Plan<'a>> {
        Plan::many(self.specs(&call)?, move |_, outputs| self.run(&Call { outputs, ..call }))
    }

    fn run_if_plain(&self, call: &Call) -> Option<Result<()>> {
        let ([output], Ok(operands)) = (call.outputs, self.operands(call)) else { return None };
        // Params that are at fault are refused before anything is written.
        let is_plain = self.formula.map_or(1, Formula::outputs) == 1
            && (self.line_up_plainly(call, operands, output.view())
                || self.broadcast_to_exactly(operands, output))
            && !self.lacks_scalar(call);
        is_plain.then(|| self.compute_aligned(operands, call))
    }

    fn reads_first_input(&self, call: &Call) -> bool {
        self.formula.is_some() || (call.inputs.len() < 2 && !self.has_immediate(call))
    }

    fn traits(&self, _: &Call) -> Traits {
        Traits::IN_PLACE
    }
}
