//! What the ops of this crate ask of their operands.

use nd4rs_core::{Access, DType, Layout, Order, Output, Result, Strided, View, ensure, invalid};
use nd4rs_dispatch::Host;
use nd4rs_op::{Behaviour, Call, Plan, Spec, Traits};

/// An op whose kernel is in `nd4rs_linalg`, which works on copies and so lets outputs be inputs.
pub struct OnCopies(pub fn(Call) -> Result<Plan>);

impl Behaviour for OnCopies {
    fn plan<'a>(&'a self, call: Call<'a>) -> Result<Plan<'a>> {
        self.0(call)
    }

    /// A matrix can prove singular only as the kernel runs, and the outputs then keep their values.
    fn traits(&self, _: &Call) -> Traits {
        Traits { works_in_place: true, reads_outputs: true }
    }
}

/// The plan of an op whose algorithm only the host has.
pub fn on_host<'a>(
    call: Call<'a>,
    specs: impl IntoIterator<Item = Spec>,
    algorithm: impl FnOnce(&Host, &[Output]) -> Result<()> + 'a,
) -> Result<Plan<'a>> {
    Plan::many(specs, move |cx, outputs| algorithm(cx.on_host(call.inputs, outputs)?, outputs))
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
        let (batch, &[rows, columns]) =
            sides.ok_or_else(|| invalid!("{view:?} is not a matrix"))?;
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
    pub fn solutions(&self, b: View) -> Result<Spec> {
        let right = Matrices::of(b)?;
        ensure!(
            right.batch == self.batch,
            "the matrices and the right-hand sides differ in their leading axes"
        );
        ensure!(
            right.rows == self.rows,
            "the matrix has {} rows, but the right-hand side has {}",
            self.rows,
            right.rows
        );
        Ok(right.each(&[self.columns, right.columns]))
    }
}

/// The layout of the matrices of an array, or of their transposes.
pub fn transposed_if<A: Access>(is_transposed: bool, array: Strided<A>) -> Result<Layout> {
    let (row, column) = (array.rank() - 2, array.rank() - 1);
    let last_axes = if is_transposed { [column, row] } else { [row, column] };
    array.select((0..row).chain(last_axes))
}
