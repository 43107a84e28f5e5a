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
use nd4rs_op::plan::{Planned, PlannedInPlace};
use nd4rs_op::{Op, Text};

use self::identity::convert;

pub static OPS: &[Op] = &[
    Op::custom("assign", &PlannedInPlace(identity::assign))
        .inputs(2)
        .also(&["copy", "set"])
        .text(Text::FIRST_TWO_INPUTS),
    Op::custom("assign_bp", &Planned(identity::assign_gradient)).inputs(3).outputs(2),
    Op::custom("expose", &Planned(identity::identities))
        .inputs(Op::OPTIONAL)
        .outputs(Op::OPTIONAL)
        .in_place()
        .also(&["Enter", "enter"])
        .text(Text::AnyInputs),
    Op::custom("identity", &PlannedInPlace(identity::identity))
        .in_place()
        .also(&["linear"])
        .text(Text::FIRST_INPUT),
    Op::custom("identity_bp", &PlannedInPlace(identity::gradient))
        .inputs(2)
        .in_place()
        .also(&["LinearGrad"]),
    Op::custom("identity_n", &Planned(identity::identities)).in_place(),
    Op::custom("stop_gradient", &PlannedInPlace(identity::identity))
        .in_place()
        .also(&["StopGradient"]),
    Op::custom("order", &Planned(identity::reorder)).ints(1),
    Op::custom("cast", &PlannedInPlace(identity::cast)).ints(Op::OPTIONAL).also(&["Cast"]),
    Op::custom("bitcast", &Planned(identity::bitcast)).ints(1).also(&["BitCast"]),
    Op::custom("to_double", &Planned(|call| convert(call, DType::F64))).in_place(),
    Op::custom("to_float16", &Planned(|call| convert(call, DType::F16))).in_place(),
    Op::custom("to_float32", &Planned(|call| convert(call, DType::F32))).in_place(),
    Op::custom("to_int32", &Planned(|call| convert(call, DType::I32))).in_place(),
    Op::custom("to_int64", &Planned(|call| convert(call, DType::I64))).in_place(),
    Op::custom("to_uint32", &Planned(|call| convert(call, DType::U32))).in_place(),
    Op::custom("to_uint64", &Planned(|call| convert(call, DType::U64))).in_place(),
    Op::custom("reshape", &Planned(reshape::reshape)).ints(Op::OPTIONAL).text(Text::FIRST_INPUT),
    Op::custom("set_shape", &Planned(reshape::reshape))
        .inputs(2)
        .in_place()
        .text(Text::FIRST_INPUT),
    Op::custom("reshapeas", &Planned(reshape::reshape_as))
        .inputs(2)
        .also(&["reshape_as"])
        .text(Text::FIRST_INPUT),
    Op::custom("flatten_2d", &Planned(reshape::to_matrix))
        .ints(Op::OPTIONAL)
        .text(Text::FIRST_INPUT),
    Op::custom("squeeze", &Planned(reshape::squeeze)).ints(Op::OPTIONAL).text(Text::FIRST_INPUT),
    Op::custom("expand_dims", &Planned(reshape::expand)).ints(Op::OPTIONAL).text(Text::FIRST_INPUT),
    Op::custom("permute", &Planned(reshape::permute))
        .ints(Op::OPTIONAL)
        .in_place()
        .text(Text::FIRST_INPUT),
    Op::custom("transpose", &Planned(reshape::permute)).text(Text::FIRST_INPUT),
    Op::custom("tile", &Planned(tile::tile)).ints(Op::OPTIONAL).text(Text::FIRST_INPUT),
    Op::custom("tile_bp", &Planned(tile::tile_gradient)).inputs(2).ints(Op::OPTIONAL),
    Op::custom("create_view", &Planned(indexed::indexed))
        .inputs(Op::OPTIONAL)
        .outputs(Op::VARIABLE)
        .ints(Op::OPTIONAL)
        .in_place()
        .text(Text::FIRST_INPUT),
    Op::custom("tile_to_shape", &Planned(tile::tile_to_shape))
        .ints(Op::VARIABLE)
        .text(Text::FIRST_INPUT),
    Op::custom("tile_to_shape_bp", &Planned(tile::tile_to_shape_gradient))
        .inputs(2)
        .ints(Op::VARIABLE)
        .in_place(),
    Op::custom("broadcast_to", &Planned(tile::broadcast_to)).inputs(2).text(Text::FIRST_INPUT),
    Op::custom("repeat", &Planned(tile::repeat))
        .ints(Op::VARIABLE)
        .in_place()
        .text(Text::FIRST_INPUT),
    Op::custom("meshgrid", &Planned(tile::meshgrid)).inputs(Op::VARIABLE).outputs(Op::VARIABLE),
    Op::custom("slice", &Planned(slice::slice)).ints(Op::OPTIONAL).text(Text::FIRST_INPUT),
    Op::custom("slice_bp", &Planned(slice::slice_gradient)).inputs(2).ints(Op::OPTIONAL),
    Op::custom("strided_slice", &Planned(slice::strided))
        .ints(5)
        .also(&["stridedslice"])
        .text(Text::FIRST_INPUT),
    Op::custom("strided_slice_bp", &Planned(slice::strided_gradient)).inputs(2).ints(5),
    Op::custom("reverse", &Planned(reverse::reverse))
        .ints(Op::OPTIONAL)
        .in_place()
        .also(&["reverse_v2"])
        .text(Text::FIRST_INPUT),
    Op::custom("reverse_bp", &Planned(reverse::reverse_gradient)).inputs(2).ints(Op::OPTIONAL),
    Op::custom("reverse_sequence", &Planned(reverse::reverse_sequences))
        .inputs(2)
        .ints(2)
        .text(Text::FIRST_INPUT),
    Op::custom("roll", &Planned(reverse::roll)).in_place().text(Text::FIRST_INPUT),
    Op::custom("pad", &Planned(pad::pad)).inputs(2).ints(1),
    Op::custom("mirror_pad", &Planned(pad::mirror_pad)).inputs(2).ints(1).text(Text::FIRST_INPUT),
    Op::custom("diag", &Planned(diagonal::diag)).also(&["MatrixDiag"]),
    Op::custom("diag_part", &Planned(diagonal::diag_part)).also(&["DiagPart"]),
    Op::custom("matrix_diag", &Planned(diagonal::matrix_diag)),
    Op::custom("matrix_diag_part", &Planned(diagonal::matrix_diag_part)),
    Op::custom("matrix_set_diag", &Planned(diagonal::set_diag)).inputs(2).also(&["MatrixSetDiag"]),
    Op::custom("matrix_band_part", &PlannedInPlace(diagonal::band_part))
        .in_place()
        .also(&["band_part"]),
    Op::custom("triu", &Planned(diagonal::upper)),
    Op::custom("triu_bp", &Planned(diagonal::upper_gradient)).inputs(2),
    Op::custom("tri", &Planned(diagonal::lower_ones)).inputs(Op::OPTIONAL).ints(1),
    Op::custom("eye", &Planned(diagonal::eye))
        .inputs(Op::OPTIONAL)
        .floats(Op::OPTIONAL)
        .ints(Op::OPTIONAL),
    Op::custom("space_to_depth", &Planned(blocks::space_to_depth)).ints(2),
    Op::custom("depth_to_space", &Planned(blocks::depth_to_space)).ints(2),
    Op::custom("space_to_batch", &Planned(blocks::space_to_batch)).inputs(2).ints(1),
    Op::custom("batch_to_space", &Planned(blocks::batch_to_space)).inputs(2).ints(1),
    Op::custom("space_to_batch_nd", &Planned(blocks::space_to_batch)).inputs(3),
    Op::custom("batch_to_space_nd", &Planned(blocks::batch_to_space)).inputs(3),
];
