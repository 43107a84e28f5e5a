//! From dense arrays to sparse ones, and back.

use nd4rs_core::{DType, Result, invalid};
use nd4rs_op::{Call, Op, Plan, Spec};
use nd4rs_sparse::{Entries, Format, RowPointers, level1};

use crate::{SparseOp, array, entries, like_array, making};

pub static OPS: &[Op] = &[
    Op::internal("sparse_coo", &SparseOp(coo)),
    Op::internal("sparse_csr", &SparseOp(csr)),
    Op::internal("sparse_of_dense", &SparseOp(of_dense)),
    Op::internal("sparse_expand", &SparseOp(expand)),
    Op::internal("sparse_part", &SparseOp(part)),
];

/// Inputs: values and coordinates. Integers: the shape.
fn coo(call: Call) -> Result<Plan> {
    let [values, coordinates] = call.first_inputs()?;
    making(move |cx| cx.sparse_coo(values, coordinates, call.ints))
}

/// Inputs: values, columns, and one or two arrays of row pointers. Integers: the shape.
fn csr(call: Call) -> Result<Plan> {
    let [values, columns, first] = call.first_inputs()?;
    let pointers = match call.inputs.get(3) {
        Some(&ends) => RowPointers::Apart(first, ends),
        None => RowPointers::Joined(first),
    };
    making(move |cx| cx.sparse_csr(values, columns, pointers, call.ints))
}

/// The flag asks for CSR.
fn of_dense(call: Call) -> Result<Plan> {
    let [dense] = call.first_inputs()?;
    making(move |cx| cx.sparse_of_dense(dense, Format::csr_if(call.flag_or(0, false))))
}

fn expand(call: Call) -> Result<Plan> {
    let x = array(call)?;
    Plan::one(like_array(&x), move |cx, y| {
        level1::to_dense(cx.on_host(&[], &[y])?, &*entries(cx, &x)?, y)
    })
}

/// Which buffer `sparse_part` copies, by its second integer.
enum Part {
    Values,
    Coordinates,
    Axis(usize),
    RowPointers,
}

impl Part {
    fn of(call: Call, entries: &Entries) -> Result<Self> {
        match call.int_or(1, 0) {
            0 => Ok(Self::Values),
            1 => Ok(Self::Coordinates),
            2 => entries.vector_axis().map(Self::Axis),
            3 => entries.row_pointers().map(|_| Self::Axis(1)),
            4 => Ok(Self::RowPointers),
            other => Err(invalid!("a sparse array has no part {other}")),
        }
    }
}

fn part(call: Call) -> Result<Plan> {
    let entries = entries(call.cx, &*array(call)?)?;
    let part = Part::of(call, &entries)?;
    let spec = match part {
        Part::Values => Spec::new(entries.dtype(), &[entries.nnz()]),
        Part::Coordinates => Spec::new(DType::I64, &[entries.nnz(), entries.shape().len()]),
        Part::Axis(_) => Spec::new(DType::I64, &[entries.nnz()]),
        Part::RowPointers => Spec::new(DType::I64, &[entries.row_pointers()?.len()]),
    };
    Plan::one(spec, move |cx, output| {
        cx.sparse_export(output, |host, target| match part {
            Part::Values => entries.export_values(host, target),
            Part::Coordinates => entries.export_coordinates(host, target),
            Part::Axis(axis) => entries.export_axis(host, axis, target),
            Part::RowPointers => entries.export_row_pointers(host, target),
        })
    })
}
