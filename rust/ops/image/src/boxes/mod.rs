//! Bounding boxes, each given as [top, left, bottom, right].

mod drawing;
mod suppression;

use nd4rs_op::Op;
use nd4rs_op::plan::{Planned, PlannedInPlace};

use self::suppression::{Rule, suppress};

pub static OPS: &[Op] = &[
    Op::custom("draw_bounding_boxes", [3, 1, 0, 0], &PlannedInPlace(drawing::draw)).in_place(),
    Op::custom("non_max_suppression", [2, 1, 0, 0], &Planned(|call| suppress(call, Rule::Lenient))),
    Op::custom("non_max_suppression_v3", [2, 1, 0, 0], &Planned(|call| suppress(call, Rule::Strict))),
    Op::custom("non_max_suppression_overlaps", [2, 1, 0, 0], &Planned(|call| suppress(call, Rule::Tabled))),
];
