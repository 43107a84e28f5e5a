//! Products with weights that lie as the innermost loop reads them, so that no call packs them. A
//! task takes its block of the result through the epilogue while that is in the cache.

use std::ops::Range;

use nd4rs_core::{Access, DType, Layout, Order, Output, Result, Strided, Subview, Tensor, View};
use nd4rs_host::{Host, parallel, simd};
use nd4rs_spec::{Dense, Epilogue, Gemm};

use crate::composite::with_epilogue;
use crate::failure::Failure;
use crate::gemm::gemm;

/// A block's rows stay in the second-level cache while the panels pass,
const BLOCK_BYTES: usize = 256 << 10;
/// but are enough to pay for fetching those.
const BLOCK_ROWS: Range<usize> = 96..192;
const BLOCK_COLUMNS: usize = 256;
/// The rows of a product's tile.
const TILE_ROWS: usize = 6;
/// This many multiply-adds cost about as much as a streamed element.
const MULTIPLY_ADDS_PER_ELEMENT: usize = 10;

/// The columns of a product's tile.
pub fn panel_width(dtype: DType) -> usize {
    (if simd::level() == simd::Level::Avx2 { 64 } else { 256 }) / dtype.width()
}

/// A term of the epilogue, with a row for each of the result's.
struct Term<'a> {
    given: View<'a>,
    /// Only if strides cannot join its axes.
    copy: Option<Tensor>,
    layout: Layout,
}

impl<'a> Term<'a> {
    fn new(host: &Host, given: View<'a>, shape: &[usize], matrix: &Layout) -> Result<Self> {
        let whole = Subview::new(given).broadcast(shape)?;
        if let Some(layout) = whole.view().reshaped(matrix.shape()) {
            return Ok(Self { given, copy: None, layout });
        }
        let copy = host.duplicate(whole.view(), given.dtype(), Order::RowMajor)?;
        Ok(Self { given, copy: Some(copy), layout: matrix.clone() })
    }

    fn view(&self) -> View<'_> {
        self.copy.as_ref().map_or(self.given, Tensor::view).relaid(&self.layout)
    }
}

fn block_of<'a, A: Access>(
    matrix: Strided<'a, A>,
    rows: &Range<usize>,
    columns: &Range<usize>,
) -> Result<Subview<'a, A>> {
    Subview::new(matrix).range(0, rows.start, rows.len())?.range(1, columns.start, columns.len())
}

pub fn dense(host: &Host, dense: &Dense, output: Output) -> Result<()> {
    if output.is_empty() {
        return Ok(());
    }
    let (&[rows, depth], &[panels, _, width]) = (dense.rows.shape(), dense.panels.shape()) else {
        panic!("the rows or the panels have the wrong rank")
    };
    let matrix = output.reshaped(&[rows, output.len() / rows]).expect("the result has these rows");
    let (columns, epilogue) = (matrix.shape()[1], dense.epilogue);
    assert!(output.is_dense(Order::RowMajor) && columns.div_ceil(width) == panels);
    let [scale, bias, residual] = [epilogue.scale, epilogue.bias, epilogue.residual]
        .map(|term| term.map(|term| Term::new(host, term, output.shape(), &matrix)).transpose());
    let terms = [scale?, bias?, residual?];
    let terms = terms.each_ref().map(|term| term.as_ref().map(Term::view));

    // The rows in a block decide how sums are rounded, so threads have no say in them.
    let fitting = BLOCK_BYTES / (depth * dense.rows.dtype().width()).max(1);
    let row_parts = rows.div_ceil(fitting.clamp(BLOCK_ROWS.start, BLOCK_ROWS.end));
    let height = rows.div_ceil(row_parts).next_multiple_of(TILE_ROWS);
    let column_parts = columns.div_ceil(BLOCK_COLUMNS).next_multiple_of(host.threads()).min(panels);
    let work = (rows.max(TILE_ROWS) * columns).saturating_mul(depth) / MULTIPLY_ADDS_PER_ELEMENT;
    let (result, failure) = ([output.view().relaid(&matrix)], Failure::default());
    host.for_each_range(rows.div_ceil(height) * column_parts, work, &|blocks| {
        // SAFETY: this is a view of the output, and tasks write different blocks of it.
        let result = unsafe { View::as_outputs(&result) }[0];
        for block in blocks {
            let top = block / column_parts * height;
            let own_panels = parallel::part(panels, column_parts, block % column_parts);
            failure.attempt(|| {
                multiply(dense, terms, top..rows.min(top + height), own_panels, result)
            });
        }
    });
    failure.into_result()
}

fn multiply(
    dense: &Dense,
    terms: [Option<View>; 3],
    rows: Range<usize>,
    panels: Range<usize>,
    result: Output,
) -> Result<()> {
    let (host, width) = (&Host::with_threads(1), dense.panels.shape()[2]);
    let columns = panels.start * width..result.shape()[1].min(panels.end * width);
    let [scale, bias, residual] =
        terms.map(|term| term.map(|term| block_of(term, &rows, &columns)).transpose());
    let terms = [scale?, bias?, residual?];
    let [scale, bias, residual] = terms.each_ref().map(|term| term.as_ref().map(Subview::view));
    let epilogue = Epilogue { scale, bias, residual, activation: dense.epilogue.activation };
    let factors = Subview::new(dense.rows).range(0, rows.start, rows.len())?;
    let computed = Gemm::new(dense.rows, dense.panels).computed();
    with_epilogue(
        host,
        &epilogue,
        computed,
        block_of(result, &rows, &columns)?.output(),
        &|block| {
            for (panel, left) in panels.clone().zip((0..).step_by(width)) {
                let len = width.min(columns.len() - left);
                let weights = Subview::new(dense.panels).at(0, panel)?.range(1, 0, len)?;
                let target = Subview::new(block).range(1, left, len)?;
                gemm(host, &Gemm::new(factors.view(), weights.view()), target.output())?;
            }
            Ok(())
        },
    )
}
