//! Ops whose result is the input seen another way, and their gradients.

mod blocks;
mod diagonal;
mod identity;
mod indexed;
mod pad;
mod reshape;
mod reverse;
mod slice;
mod tile;

use nd4rs_core::DType;
use nd4rs_op::Op;

use self::identity::convert;
use crate::plan::{Planned, PlannedInPlace};

const UNARY: [i8; 4] = [1, 1, 0, 0];
const BINARY: [i8; 4] = [2, 1, 0, 0];

pub static OPS: &[Op] = &[
    Op::custom("assign", BINARY, &PlannedInPlace(identity::assign)).also(&["copy", "set"]),
    Op::custom("assign_bp", [3, 2, 0, 0], &Planned(identity::assign_gradient)),
    Op::custom("expose", [-2, -2, 0, 0], &Planned(identity::identities)).in_place().also(&["Enter", "enter"]),
    Op::custom("identity", UNARY, &PlannedInPlace(identity::identity)).in_place().also(&["linear"]),
    Op::custom("identity_bp", BINARY, &PlannedInPlace(identity::gradient)).in_place().also(&["LinearGrad"]),
    Op::custom("identity_n", UNARY, &Planned(identity::identities)).in_place(),
    Op::custom("stop_gradient", UNARY, &PlannedInPlace(identity::identity)).in_place().also(&["StopGradient"]),
    Op::custom("order", [1, 1, 0, 1], &Planned(identity::reorder)),
    Op::custom("cast", [1, 1, 0, -2], &PlannedInPlace(identity::cast)).also(&["Cast"]),
    Op::custom("bitcast", [1, 1, 0, 1], &Planned(identity::bitcast)).also(&["BitCast"]),
    Op::custom("to_double", UNARY, &Planned(|call| convert(call, DType::F64))).in_place(),
    Op::custom("to_float16", UNARY, &Planned(|call| convert(call, DType::F16))).in_place(),
    Op::custom("to_float32", UNARY, &Planned(|call| convert(call, DType::F32))).in_place(),
    Op::custom("to_int32", UNARY, &Planned(|call| convert(call, DType::I32))).in_place(),
    Op::custom("to_int64", UNARY, &Planned(|call| convert(call, DType::I64))).in_place(),
    Op::custom("to_uint32", UNARY, &Planned(|call| convert(call, DType::U32))).in_place(),
    Op::custom("to_uint64", UNARY, &Planned(|call| convert(call, DType::U64))).in_place(),
    Op::custom("reshape", [1, 1, 0, -2], &Planned(reshape::reshape)),
    Op::custom("set_shape", BINARY, &Planned(reshape::reshape)).in_place(),
    Op::custom("reshapeas", BINARY, &Planned(reshape::reshape_as)).also(&["reshape_as"]),
    Op::custom("flatten_2d", [1, 1, 0, -2], &Planned(reshape::to_matrix)),
    Op::custom("squeeze", [1, 1, 0, -2], &Planned(reshape::squeeze)),
    Op::custom("expand_dims", [1, 1, 0, -2], &Planned(reshape::expand)),
    Op::custom("permute", [1, 1, 0, -2], &Planned(reshape::permute)).in_place(),
    Op::custom("transpose", UNARY, &Planned(reshape::permute)),
    Op::custom("tile", [1, 1, 0, -2], &Planned(tile::tile)),
    Op::custom("tile_bp", [2, 1, 0, -2], &Planned(tile::tile_gradient)),
    Op::custom("create_view", [-2, -1, 0, -2], &Planned(indexed::indexed)).in_place(),
    Op::custom("tile_to_shape", [1, 1, 0, -1], &Planned(tile::tile_to_shape)),
    Op::custom("tile_to_shape_bp", [2, 1, 0, -1], &Planned(tile::tile_to_shape_gradient)).in_place(),
    Op::custom("broadcast_to", BINARY, &Planned(tile::broadcast_to)),
    Op::custom("repeat", [1, 1, 0, -1], &Planned(tile::repeat)).in_place(),
    Op::custom("meshgrid", [-1, -1, 0, 0], &Planned(tile::meshgrid)),
    Op::custom("slice", [1, 1, 0, -2], &Planned(slice::slice)),
    Op::custom("slice_bp", [2, 1, 0, -2], &Planned(slice::slice_gradient)),
    Op::custom("strided_slice", [1, 1, 0, 5], &Planned(slice::strided)).also(&["stridedslice"]),
    Op::custom("strided_slice_bp", [2, 1, 0, 5], &Planned(slice::strided_gradient)),
    Op::custom("reverse", [1, 1, 0, -2], &Planned(reverse::reverse)).in_place().also(&["reverse_v2"]),
    Op::custom("reverse_bp", [2, 1, 0, -2], &Planned(reverse::reverse_gradient)),
    Op::custom("reverse_sequence", [2, 1, 0, 2], &Planned(reverse::reverse_sequences)),
    Op::custom("roll", UNARY, &Planned(reverse::roll)).in_place(),
    Op::custom("pad", [2, 1, 0, 1], &Planned(pad::pad)),
    Op::custom("mirror_pad", [2, 1, 0, 1], &Planned(pad::mirror_pad)),
    Op::custom("diag", UNARY, &Planned(diagonal::diag)).also(&["MatrixDiag"]),
    Op::custom("diag_part", UNARY, &Planned(diagonal::diag_part)).also(&["DiagPart"]),
    Op::custom("matrix_diag", UNARY, &Planned(diagonal::matrix_diag)),
    Op::custom("matrix_diag_part", UNARY, &Planned(diagonal::matrix_diag_part)),
    Op::custom("matrix_set_diag", BINARY, &Planned(diagonal::set_diag)).also(&["MatrixSetDiag"]),
    Op::custom("matrix_band_part", UNARY, &PlannedInPlace(diagonal::band_part)).in_place().also(&["band_part"]),
    Op::custom("triu", UNARY, &Planned(diagonal::upper)),
    Op::custom("triu_bp", BINARY, &Planned(diagonal::upper_gradient)),
    Op::custom("tri", [-2, 1, 0, 1], &Planned(diagonal::lower_ones)),
    Op::custom("eye", [-2, 1, -2, -2], &Planned(diagonal::eye)),
    Op::custom("space_to_depth", [1, 1, 0, 2], &Planned(blocks::space_to_depth)),
    Op::custom("depth_to_space", [1, 1, 0, 2], &Planned(blocks::depth_to_space)),
    Op::custom("space_to_batch", [2, 1, 0, 1], &Planned(blocks::space_to_batch)),
    Op::custom("batch_to_space", [2, 1, 0, 1], &Planned(blocks::batch_to_space)),
    Op::custom("space_to_batch_nd", [3, 1, 0, 0], &Planned(blocks::space_to_batch)),
    Op::custom("batch_to_space_nd", [3, 1, 0, 0], &Planned(blocks::batch_to_space)),
];
