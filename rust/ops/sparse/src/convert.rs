//! From dense arrays to sparse ones, and back.

use nd4rs_core::{DType, Result, invalid};
use nd4rs_op::{Call, Op, Spec};
use nd4rs_sparse::{Entries, Format, RowPointers, level1};

use crate::{SparseOp, answer_with_new, array, dense, entries, like_array, scalar};

pub static OPS: &[Op] = &[
    Op::internal("sparse_coo", &SparseOp { output: scalar::<i64>, run: coo }),
    Op::internal("sparse_csr", &SparseOp { output: scalar::<i64>, run: csr }),
    Op::internal("sparse_of_dense", &SparseOp { output: scalar::<i64>, run: of_dense }),
    Op::internal("sparse_expand", &SparseOp { output: like_array, run: expand }),
    Op::internal("sparse_part", &SparseOp { output: part_output, run: part }),
];

/// Inputs: values and coordinates. Integers: the shape.
fn coo(call: &Call) -> Result<()> {
    let [values, coordinates] = call.first_inputs()?;
    answer_with_new(call, Entries::coo(values, coordinates, call.ints)?)
}

/// Inputs: values, columns, and one or two arrays of row pointers. Integers: the shape.
fn csr(call: &Call) -> Result<()> {
    let [values, columns, first] = call.first_inputs()?;
    let pointers = call.inputs.get(3).map_or(RowPointers::Joined(first), |&ends| RowPointers::Apart(first, ends));
    answer_with_new(call, Entries::csr(values, columns, pointers, call.ints)?)
}

/// The flag asks for CSR.
fn of_dense(call: &Call) -> Result<()> {
    answer_with_new(call, Entries::of_dense(dense(call)?, Format::csr_if(call.flag_or(0, false)))?)
}

fn expand(call: &Call) -> Result<()> {
    level1::to_dense(&*entries(call)?, call.outputs[0])
}

/// Which buffer `sparse_part` copies, by its second integer.
enum Part {
    Values,
    Coordinates,
    Axis(usize),
    RowPointers,
}

impl Part {
    fn of(call: &Call, entries: &Entries) -> Result<Self> {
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

fn part_output(call: &Call) -> Result<Option<Spec>> {
    let entries = array(call)?.entries()?;
    Ok(Some(match Part::of(call, &entries)? {
        Part::Values => Spec::new(entries.dtype(), &[entries.nnz()]),
        Part::Coordinates => Spec::new(DType::I64, &[entries.nnz(), entries.shape().len()]),
        Part::Axis(_) => Spec::new(DType::I64, &[entries.nnz()]),
        Part::RowPointers => Spec::new(DType::I64, &[entries.row_pointers()?.len()]),
    }))
}

fn part(call: &Call) -> Result<()> {
    let (entries, target) = (entries(call)?, call.outputs[0]);
    match Part::of(call, &entries)? {
        Part::Values => entries.export_values(target),
        Part::Coordinates => entries.export_coordinates(target),
        Part::Axis(axis) => entries.export_axis(axis, target),
        Part::RowPointers => entries.export_row_pointers(target),
    }
}
