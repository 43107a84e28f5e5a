//! Bounding boxes, each given as [top, left, bottom, right].

mod drawing;
mod suppression;

use nd4rs_op::Op;
use nd4rs_op::plan::{Planned, PlannedInPlace};

use self::suppression::{Variant, suppress};

pub static OPS: &[Op] = &[
    Op::custom("draw_bounding_boxes", &PlannedInPlace(drawing::draw)).inputs(3).in_place(),
    Op::custom("non_max_suppression", &Planned(|call| suppress(call, Variant::Original)))
        .inputs(2)
        .costly_plan(),
    Op::custom("non_max_suppression_v3", &Planned(|call| suppress(call, Variant::V3)))
        .inputs(2)
        .costly_plan(),
    Op::custom("non_max_suppression_overlaps", &Planned(|call| suppress(call, Variant::Overlaps)))
        .inputs(2)
        .costly_plan(),
];
