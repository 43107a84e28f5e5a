//! Non-maximum suppression: from the best score down, keeps each box that overlaps no kept one too
//! much.

use nd4rs_core::memory::scratch;
use nd4rs_core::{DType, Result, ensure};
use nd4rs_dispatch::elements_of;
use nd4rs_op::arguments::{count, first_of, input_or, scalar_of};
use nd4rs_op::{Call, Plan, Spec};

#[derive(Clone, Copy, PartialEq)]
pub enum Variant {
    /// A score or an overlap that equals its threshold passes.
    Original,
    /// A score or an overlap that equals its threshold fails.
    V3,
    /// As [`Self::V3`], but the first input has the overlap of each pair of boxes.
    Overlaps,
}

/// Inputs: the boxes and their scores. The most boxes to keep, and the thresholds of overlap and
/// score, are further inputs or else arguments. The output has the indices of the kept boxes, so
/// its length depends on the data.
pub fn suppress(call: Call, variant: Variant) -> Result<Plan> {
    let [boxes, scores] = call.first_inputs()?;
    let len = scores.len();
    let columns = if variant == Variant::Overlaps { scores.len() } else { 4 };
    let is_paired =
        (boxes.shape() == [len, columns] && scores.rank() == 1) || (boxes.is_empty() && len == 0);
    ensure!(
        is_paired,
        "the scores must be a vector, and the first input must have shape [{len}, {columns}]"
    );
    let most = count(first_of(&input_or(call, 2, call.ints)?, "the most boxes to keep")?)?;
    // A threshold of 0.1 must equal a FLOAT score of 0.1.
    let narrowed = |x: f64| if scores.dtype() == DType::F64 { x } else { f64::from(x as f32) };
    let threshold = |index: usize, default: f64| match call.inputs.get(3 + index) {
        Some(&input) => scalar_of(input).map(narrowed),
        None => Ok(narrowed(call.float_or(index, default))),
    };
    let most_overlap = threshold(0, 0.5)?;
    let least_score = threshold(1, f64::NEG_INFINITY)?;
    ensure!(
        variant == Variant::Overlaps || (0.0..=1.0).contains(&most_overlap),
        "the threshold of overlap must be from 0 to 1"
    );

    let (boxes, scores): (Vec<f64>, Vec<f64>) = (elements_of(boxes)?, elements_of(scores)?);
    let is_below = |a: f64, b: f64| a < b || (a == b && variant == Variant::Original);
    let row = |index: usize| &boxes[index * columns..][..columns];
    let overlap = |a, b| match variant {
        Variant::Overlaps => narrowed(row(a)[b]),
        _ => narrowed(intersection_over_union(row(a), row(b))),
    };
    let mut candidates: Vec<usize> =
        scratch::collect((0..len).filter(|&index| is_below(least_score, scores[index])))?;
    scratch::sort_by(&mut candidates, |&a, &b| scores[b].total_cmp(&scores[a]))?;
    let mut kept: Vec<u64> = Vec::new();
    for candidate in candidates {
        let is_apart = |&other: &u64| is_below(overlap(candidate, other as usize), most_overlap);
        if kept.len() < most && kept.iter().all(is_apart) {
            scratch::push(&mut kept, candidate as u64)?;
        }
    }
    Plan::listing(Spec::new(DType::I32, &[kept.len()]), kept)
}

/// Either pair of opposite corners may give a box.
fn intersection_over_union(a: &[f64], b: &[f64]) -> f64 {
    let span = |edges: &[f64], axis: usize| {
        (edges[axis].min(edges[2 + axis]), edges[axis].max(edges[2 + axis]))
    };
    let shared_side = |a, b, axis| {
        let ((a_start, a_end), (b_start, b_end)) = (span(a, axis), span(b, axis));
        (a_end.min(b_end) - a_start.max(b_start)).max(0.0)
    };
    let shared_area = |a, b| shared_side(a, b, 0) * shared_side(a, b, 1);
    let intersection = shared_area(a, b);
    if intersection > 0.0 {
        intersection / (shared_area(a, a) + shared_area(b, b) - intersection)
    } else {
        0.0
    }
}
