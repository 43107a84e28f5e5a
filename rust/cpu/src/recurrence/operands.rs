//! A recurrence's arrays, checked and then held by address, so that threads can share them.

use nd4rs_core::walk::Patch;
use nd4rs_core::{Access, DType, Order, Read, View};
use nd4rs_spec::recurrence::{Cell, Gradients, Masking, Recurrence, Trace};

/// The patch that starts at this row and column.
#[inline(always)]
pub(super) fn corner(patch: Patch, row: usize, column: usize) -> Patch {
    let offset = row as isize * patch.row_stride + column as isize * patch.column_stride;
    Patch { first: patch.first.wrapping_offset(offset), ..patch }
}

/// A matrix [example, unit] for each step and each part of the columns. Strides count bytes.
#[derive(Clone, Copy)]
pub(super) struct Sequence {
    first: Patch,
    step_stride: isize,
    part_stride: isize,
}

impl Sequence {
    /// The axes that `view` lacks, from the first, repeat. A part starts every `spacing` columns.
    pub(super) fn new(view: View, spacing: usize) -> Self {
        let dtype = view.dtype();
        let mut strides = [0; 3];
        for (bytes, stride) in strides.iter_mut().rev().zip(view.strides().iter().rev()) {
            *bytes = stride.wrapping_mul(dtype.width() as isize);
        }
        let [step_stride, row_stride, column_stride] = strides;
        let first = Patch { first: view.first().cast_mut(), dtype, row_stride, column_stride };
        Self { first, step_stride, part_stride: column_stride.wrapping_mul(spacing as isize) }
    }

    /// A matrix [step, example], whose elements repeat for every unit.
    fn of_mask(view: View) -> Self {
        let Patch { first, dtype, row_stride, column_stride } = Self::new(view, 0).first;
        let first = Patch { first, dtype, row_stride: column_stride, column_stride: 0 };
        Self { first, step_stride: row_stride, part_stride: 0 }
    }

    #[inline(always)]
    pub(super) fn part(&self, step: usize, part: usize) -> Patch {
        let offset = step as isize * self.step_stride + part as isize * self.part_stride;
        Patch { first: self.first.first.wrapping_offset(offset), ..self.first }
    }

    #[inline(always)]
    pub(super) fn at(&self, step: usize) -> Patch {
        self.part(step, 0)
    }
}

/// Checks an array against the sizes and the type of the call.
struct Checker {
    dtype: DType,
    units: usize,
}

impl Checker {
    fn strided(&self, view: View, shape: &[usize]) -> Sequence {
        assert!(view.dtype() == self.dtype && view.shape() == shape, "{view:?} does not fit");
        Sequence::new(view, self.units)
    }

    fn dense(&self, view: View, shape: &[usize]) -> Sequence {
        assert!(view.is_empty() || view.is_dense(Order::RowMajor), "{view:?} is not dense");
        self.strided(view, shape)
    }
}

fn sizes<A: Access>(trace: Trace<A>) -> [usize; 3] {
    let [states, examples, units] = trace.hidden.shape().try_into().expect("it is a sequence");
    [states.checked_sub(1).expect("there is a first state"), examples, units]
}

/// What both passes use. The spec and [`Trace`] say what each is.
pub(super) struct Operands {
    pub steps: usize,
    pub units: usize,
    pub gates: Sequence,
    pub hidden: Sequence,
    pub memory: Sequence,
    pub bias: Option<Sequence>,
    pub peepholes: Option<[Patch; 3]>,
    pub mask: Option<(Masking, Sequence)>,
}

impl Operands {
    /// # Panics
    /// If the arrays do not fit each other.
    pub(super) fn new<A: Access>(spec: &Recurrence, trace: Trace<A>) -> Self {
        let ([steps, examples, units], dtype) = (sizes(trace), trace.gates.dtype());
        assert!(matches!(dtype, DType::F32 | DType::F64));
        match spec.cell {
            Cell::Lstm(cell) => assert!((0..4).all(|place| cell.places.contains(&place))),
            Cell::Gru => assert!(spec.peepholes.is_none() && spec.mask.is_none()),
        }
        let (check, columns) = (Checker { dtype, units }, spec.cell.gates() * units);
        check.strided(spec.weights, &[units, columns]);
        let mask_of = |(masking, mask)| {
            check.strided(mask, &[steps, examples]);
            (masking, Sequence::of_mask(mask))
        };
        let peephole_of = |weights| check.strided(weights, &[units]).at(0);
        Self {
            steps,
            units,
            gates: check.dense(trace.gates.view(), &[steps, examples, columns]),
            hidden: check.dense(trace.hidden.view(), &[steps + 1, examples, units]),
            memory: check.dense(trace.memory.view(), &[steps + 1, examples, units]),
            bias: spec.bias.map(|bias| check.strided(bias, &[columns])),
            peepholes: spec.peepholes.map(|all| all.map(peephole_of)),
            mask: spec.mask.map(mask_of),
        }
    }
}

/// [`Gradients`] says what each is.
pub(super) struct GradientOperands {
    pub outputs: Sequence,
    pub hidden: Patch,
    pub memory: Patch,
    pub products: Sequence,
}

impl GradientOperands {
    /// # Panics
    /// If the gradients do not fit the trace.
    pub(super) fn new(spec: &Recurrence, trace: Trace<Read>, gradients: Gradients) -> Self {
        let [steps, examples, units] = sizes(trace);
        let check = Checker { dtype: trace.gates.dtype(), units };
        let is_shared = gradients.products.coincides(&trace.gates) || trace.gates.is_empty();
        assert!(is_shared || matches!(spec.cell, Cell::Gru));
        Self {
            outputs: check.strided(gradients.outputs, &[steps, examples, units]),
            hidden: check.dense(gradients.hidden.view(), &[examples, units]).at(0),
            memory: check.dense(gradients.memory.view(), &[examples, units]).at(0),
            products: check.dense(gradients.products.view(), trace.gates.shape()),
        }
    }
}
