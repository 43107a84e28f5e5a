//! A sparse array with a dense one. The sparse one's parts are dense vectors, which the caller
//! keeps between calls so that they stay on the GPU.

use nd4rs_core::{DType, Order, Output, Result, Tensor, View};
use nd4rs_spec::Reduction;

use super::launcher::{Launcher, MOST_THREADS, Operand, WARP, or_decline, suffix};
use super::space::{Space, axes_of};
use crate::driver::Kernel;

const AXPY: Kernel = Kernel { module: "sparse", name: ["sparse", "axpy"] };
const PRODUCTS: Kernel = Kernel { module: "sparse", name: ["sparse", "products"] };

/// Entries, each with its LONG position in row-major order.
#[derive(Clone, Copy)]
pub struct Listed<'a> {
    pub positions: View<'a>,
    pub values: View<'a>,
}

/// Compressed rows, with LONG pointers and INT or LONG columns.
#[derive(Clone, Copy)]
pub struct Rows<'a> {
    pub pointers: View<'a>,
    pub columns: View<'a>,
    pub values: View<'a>,
}

#[repr(C)]
struct PairArguments {
    entries: usize,
    alpha: f64,
    positions: u64,
    values: Operand,
    dense: Operand,
    products: u64,
    space: Space<1>,
}

#[repr(C)]
struct RowArguments {
    rows: usize,
    width: usize,
    across: usize,
    alpha: f64,
    beta: f64,
    pointers: u64,
    columns: Operand,
    values: Operand,
    b: Operand,
    c: Operand,
    b_strides: [isize; 2],
    c_strides: [isize; 2],
}

fn read(launcher: &Launcher, view: View) -> Result<Operand> {
    launcher.address(view).map(|first| Operand::at(first, view))
}

fn paired(launcher: &Launcher, x: Listed, y: View) -> Result<Option<PairArguments>> {
    let space = or_decline!(Space::in_order(axes_of(y.shape(), &[y])));
    Ok(Some(PairArguments {
        entries: x.values.len(),
        alpha: 1.0,
        positions: launcher.address(x.positions)?,
        values: read(launcher, x.values)?,
        dense: read(launcher, y)?,
        products: 0,
        space,
    }))
}

/// y += alpha·x.
///
/// # Safety
/// The positions are distinct, and lie inside `y`.
pub unsafe fn axpy(launcher: &Launcher, alpha: f64, x: Listed, y: Output) -> Result<Option<()>> {
    let arguments = PairArguments { alpha, ..or_decline!(paired(launcher, x, y.view())?) };
    launcher.output(y)?;
    // SAFETY: the caller's guarantee.
    unsafe { launcher.over_indices(AXPY, x.values.len(), &arguments) }
}

/// Writes the dot product to a scalar.
///
/// # Safety
/// There is an entry, and the positions lie inside `y`.
pub unsafe fn dot(launcher: &Launcher, x: Listed, y: View, output: Output) -> Result<Option<()>> {
    let mut arguments = or_decline!(paired(launcher, x, y)?);
    let products = Tensor::mirrored(DType::F64, &[x.values.len()], Order::RowMajor)?;
    arguments.products = launcher.output(products.output())?.first;
    // SAFETY: the caller's guarantee, and there is room for each product.
    unsafe { launcher.over_indices(PRODUCTS, x.values.len(), &arguments) }?;
    launcher.reduce(&Reduction::SUM.of(&[products.view()], &[true], &[0.0; _]), output)
}

/// c = alpha·a·b + beta·c. With beta 0, `c` is not read.
///
/// # Safety
/// `a` has a row for each of `c`'s, which is not empty, and its columns lie among the rows of `b`.
pub unsafe fn multiply(
    launcher: &Launcher,
    a: Rows,
    [alpha, beta]: [f64; 2],
    b: View,
    c: Output,
) -> Result<Option<()>> {
    let (rows, width) = (c.shape()[0], c.shape()[1]);
    // Columns keep threads busy by themselves. A vector's rows are shared out, as far as their
    // usual length goes.
    let along = (a.values.len() / rows / width).clamp(1, WARP).next_power_of_two();
    let across = MOST_THREADS / along;
    let strides = |matrix: View| [matrix.strides()[0], matrix.strides()[1]];
    let kernel = Kernel { module: "sparse", name: ["rows", suffix(c.dtype().real())] };
    let arguments = RowArguments {
        rows,
        width,
        across,
        alpha,
        beta,
        pointers: launcher.address(a.pointers)?,
        columns: read(launcher, a.columns)?,
        values: read(launcher, a.values)?,
        b: read(launcher, b)?,
        c: launcher.output(c)?,
        b_strides: strides(b),
        c_strides: strides(c.view()),
    };
    let blocks = (rows * width).div_ceil(across);
    // SAFETY: the caller's guarantee.
    unsafe { launcher.over_blocks(kernel, blocks, MOST_THREADS, &arguments) }
}
