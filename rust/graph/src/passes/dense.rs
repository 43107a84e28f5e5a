//! Lays out the constant weights of products once, as the kernel reads them.

use std::collections::HashMap;

use nd4rs_core::{Order, Result, Subview, Tensor, View};
use nd4rs_dispatch::Context;

use super::editor::Editor;
use crate::operators::fused::DENSE;
use crate::{Attribute, Id, Node};

pub fn prepare_weights() -> impl FnMut(&mut Editor, usize) -> Result<()> {
    // Layers may share their weights.
    let mut prepared: HashMap<(Id, bool), Id> = HashMap::new();
    move |editor, place| {
        let node = editor.node(place);
        let (Some(is_transposed), Some(id)) = (transposition_of(node), node.input(1)) else {
            return Ok(());
        };
        let suits = |it: &View| it.rank() == 2 && !it.is_empty() && it.dtype() == it.dtype().real();
        let Some(weights) = editor.constant(id).filter(suits) else { return Ok(()) };
        let weights =
            Subview::new(weights).permuted(if is_transposed { [1, 0] } else { [0, 1] })?;
        let (columns, rows, bias) = (weights.shape()[1], node.input(0), node.input(2));
        let panels =
            match prepared.get(&(id, is_transposed)).filter(|&&it| editor.constant(it).is_some()) {
                Some(&panels) => panels,
                None => editor.add_constant(panels_of(&weights)?.freeze())?,
            };
        prepared.insert((id, is_transposed), panels);
        editor.replace(
            place,
            &DENSE,
            &[rows, Some(panels), bias],
            vec![("columns", Attribute::Int(columns as i64))],
        );
        Ok(())
    }
}

/// Whether the second factor is transposed, if the node is a product that does no more than add a bias.
fn transposition_of(node: &Node) -> Option<bool> {
    let is_plain_gemm = || -> Result<bool> {
        let scales = [node.float_or("alpha", 1.0)?, node.float_or("beta", 1.0)?];
        Ok(node.is("Gemm") && scales == [1.0; 2] && !node.flag("transA")?)
    };
    (node.is("MatMul") || is_plain_gemm().ok()?).then(|| node.flag("transB").ok())?
}

pub fn panels_of(weights: &Subview) -> Result<Tensor> {
    let (cx, dtype) = (Context::default(), weights.view().dtype());
    let (depth, columns) = (weights.shape()[0], weights.shape()[1]);
    let width = cx.panel_width(dtype).min(columns);
    let panels = cx.scratch(dtype, &[columns.div_ceil(width), depth, width], Order::RowMajor)?;
    let (all, whole, rest) = (Subview::new(panels.output()), columns / width, columns % width);
    let runs = weights.range(1, 0, whole * width)?.split(1, whole, width)?.permuted([1, 0, 2])?;
    cx.copy(runs.view(), all.range(0, 0, whole)?.output())?;
    if rest > 0 {
        cx.copy(
            weights.range(1, whole * width, rest)?.view(),
            all.at(0, whole)?.range(1, 0, rest)?.output(),
        )?;
    }
    Ok(panels)
}
