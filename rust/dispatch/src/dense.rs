//! Products with weights that were laid out once.

use nd4rs_core::{DType, Layout, Order, Output, Result, Subview, Tensor, View, device};
use nd4rs_cpu as cpu;
use nd4rs_spec::{Dense, Epilogue, Gemm};

use crate::Context;

/// A term of an epilogue, with a row for each of the product's.
struct Term<'a> {
    given: View<'a>,
    /// Only if strides cannot join its axes.
    copy: Option<Tensor>,
    layout: Layout,
}

impl<'a> Term<'a> {
    fn new(cx: &Context, given: View<'a>, shape: &[usize], matrix: &Layout) -> Result<Self> {
        let whole = Subview::new(given).broadcast(shape)?;
        if let Some(layout) = whole.view().reshaped(matrix.shape()) {
            return Ok(Self { given, copy: None, layout });
        }
        let copy = cx.duplicate(whole.view(), given.dtype(), Order::RowMajor)?;
        Ok(Self { given, copy: Some(copy), layout: matrix.clone() })
    }

    fn view(&self) -> View<'_> {
        self.copy.as_ref().map_or(self.given, Tensor::view).relaid(&self.layout)
    }
}

impl Context {
    /// The most columns in a panel that suit [`Self::dense`]. cuBLAS takes the whole matrix as one.
    pub fn panel_width(&self, dtype: DType) -> usize {
        if device::has_gpu() { usize::MAX } else { cpu::dense::panel_width(dtype) }
    }

    pub fn dense(&self, dense: &Dense, output: Output) -> Result<()> {
        // One panel may be any matrix. The CPU's kernel is only for those that were laid out for it.
        let &[count, _, width] = dense.panels.shape() else { panic!("panels have three axes") };
        let is_laid_out = width <= cpu::dense::panel_width(dense.panels.dtype())
            && dense.panels.is_dense(Order::RowMajor);
        if count == 1 && (self.is_on_gpu() || !is_laid_out) {
            return self.dense_as_gemm(dense, output);
        }
        let factors = [dense.rows, dense.panels];
        let inputs: Vec<View> = factors.iter().chain(dense.epilogue.operands()).copied().collect();
        cpu::dense::dense(self.on_cpu(&inputs, &[output])?, dense, output)
    }

    fn dense_as_gemm(&self, dense: &Dense, output: Output) -> Result<()> {
        if output.is_empty() {
            return Ok(());
        }
        let rows = dense.rows.shape()[0];
        let columns = output.len() / rows;
        let matrix = output.reshaped(&[rows, columns]).expect("the result has these rows");
        let weights = Subview::new(dense.panels).at(0, 0)?.range(1, 0, columns)?;
        let Epilogue { scale, bias, residual, activation } = *dense.epilogue;
        let [scale, bias, residual] = [scale, bias, residual]
            .map(|term| term.map(|it| Term::new(self, it, output.shape(), &matrix)).transpose());
        let terms = [scale?, bias?, residual?];
        let [scale, bias, residual] = terms.each_ref().map(|term| term.as_ref().map(Term::view));
        let epilogue = &Epilogue { scale, bias, residual, activation };
        let gemm = Gemm { epilogue, ..Gemm::new(dense.rows, weights.view()) };
        self.gemm(&gemm, output.relaid(&matrix))
    }
}
