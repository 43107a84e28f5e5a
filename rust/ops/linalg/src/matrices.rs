//! What the ops of this crate ask of their operands.

use nd4rs_core::{DType, Layout, Order, Result, View, ensure, invalid};
use nd4rs_op::{Behaviour, Call, Spec, Specs, Traits};

/// An op whose kernel is in `nd4rs_linalg`, which works on copies and so lets outputs be inputs.
pub struct OnCopies {
    pub shapes: fn(&Call) -> Result<Specs>,
    pub run: fn(&Call) -> Result<()>,
}

impl Behaviour for OnCopies {
    fn shapes(&self, call: &Call) -> Result<Specs> {
        (self.shapes)(call)
    }

    fn run_kernels(&self, call: &Call) -> Result<()> {
        (self.run)(call)
    }

    /// A matrix can prove singular only as the kernel runs, and the outputs then keep their values.
    fn traits(&self, _: &Call) -> Traits {
        Traits { works_in_place: true, reads_outputs: true }
    }
}

/// An array whose last two axes are matrices.
pub struct Matrices<'a> {
    pub batch: &'a [usize],
    pub rows: usize,
    pub columns: usize,
    pub dtype: DType,
    order: Order,
}

impl<'a> Matrices<'a> {
    pub fn of_any_type(view: View<'a>) -> Result<Self> {
        let sides = view.layout().shape().split_last_chunk();
        let (batch, &[rows, columns]) = sides.ok_or_else(|| invalid!("{view:?} is not a matrix"))?;
        Ok(Self { batch, rows, columns, dtype: view.dtype(), order: view.order() })
    }

    pub fn of(view: View<'a>) -> Result<Self> {
        ensure!(view.dtype().is_float(), "{view:?} is not floating-point");
        Self::of_any_type(view)
    }

    pub fn square(view: View<'a>) -> Result<Self> {
        let matrices = Self::of(view)?;
        ensure!(matrices.rows == matrices.columns, "{view:?} is not square");
        Ok(matrices)
    }

    pub fn single(self) -> Result<Self> {
        ensure!(self.batch.is_empty(), "one matrix is needed, not a batch");
        Ok(self)
    }

    pub fn shorter_side(&self) -> usize {
        self.rows.min(self.columns)
    }

    /// An output with an array of this shape for each matrix.
    pub fn each(&self, sides: &[usize]) -> Spec {
        Spec { order: self.order, ..Spec::new(self.dtype, &[self.batch, sides].concat()) }
    }

    /// The x of a·x = b, where these are the a.
    pub fn solutions(&self, b: View) -> Result<Specs> {
        let right = Matrices::of(b)?;
        ensure!(right.batch == self.batch, "the matrices and the right-hand sides differ in their leading axes");
        ensure!(
            right.rows == self.rows,
            "the matrix has {} rows, but the right-hand side has {}",
            self.rows,
            right.rows
        );
        right.each(&[self.columns, right.columns]).alone()
    }
}

/// The one output of an op that turns square matrices into others.
pub fn like_square_input(call: &Call) -> Result<Specs> {
    let [a] = call.first_inputs()?;
    Matrices::square(a)?;
    Spec::like(a).alone()
}

/// The layout of the matrices of a view, or of their transposes.
pub fn transposed_if(is_transposed: bool, view: View) -> Result<Layout> {
    let rank = view.rank();
    view.select((0..rank - 2).chain(if is_transposed { [rank - 1, rank - 2] } else { [rank - 2, rank - 1] }))
}
