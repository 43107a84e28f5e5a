//! No op or reader takes memory in proportion to its data without asking the limit first.

#![cfg(not(miri))]

mod call;
mod meter;

use std::cell::Cell;

use nd4rs_core::DType::{Bool, F32, F64, I32, I64, U8};
use nd4rs_core::memory::Intent;
use nd4rs_core::{ErrorKind, Result};
use nd4rs_dispatch::Context;
use nd4rs_formats::table::Table;
use nd4rs_formats::{npy, utf8};
use nd4rs_host::Host;
use nd4rs_op::Arguments;
use nd4rs_ops::text::{Extent, TextCall, TextOperand};

use self::call::{Array, Call, call, op_named};
use self::meter::Meter;

/// A list of this many FLOATs is well over the slack.
const N: usize = 96 << 10;

/// For a thread's tiles and pieces, whose size is fixed.
const SLACK: usize = 288 << 10;

/// What is wrong with how a job treats the limit.
fn fault_of(meter: &Meter, job: &dyn Fn() -> Result<()>) -> Option<String> {
    let granted = meter.granting_requests(job);
    if let Err(error) = granted.outcome {
        return Some(format!("failed with all the room that it asked for: {error}"));
    }
    let refused = meter.with_room(granted.room / 2, job);
    let excess = granted.excess.max(refused.excess);
    match refused.outcome {
        Err(error) if error.kind() != ErrorKind::OutOfMemory => Some(format!("ended in {error}")),
        _ => (excess > SLACK).then(|| format!("passed the limit by {excess} bytes")),
    }
}

fn assert_within_limit(meter: &Meter, calls: &[Call]) {
    let fault = |call: &Call| {
        let fault = fault_of(meter, &|| call.run(&Context::default()).map(drop))?;
        Some(format!("{} {fault}", call.name))
    };
    let faults: Vec<String> = calls.iter().filter_map(fault).collect();
    assert!(faults.is_empty(), "{faults:#?}");
}

/// A permutation of the places below [`N`].
fn scattered(place: usize) -> usize {
    place * 7919 % N
}

fn few(place: usize) -> usize {
    scattered(place) % 7
}

#[test]
fn the_meter_sees_a_list_that_was_not_asked_for() {
    let job = || {
        std::hint::black_box(vec![1.0_f32; N]);
        Ok(())
    };
    assert!(fault_of(&Meter::take(), &job).is_some());
}

#[test]
fn ops_on_orders_and_lanes_stay_within_the_limit() {
    let meter = Meter::take();
    let x = &Array::new(F32, &[N], scattered);
    let longs = &Array::new(I64, &[N], scattered);
    let wide = &Array::new(F32, &[2, N], few);
    let tall = &Array::new(F32, &[N, 2], few);
    let unbounded = &Array::new(F32, &[2, N], |_| usize::MAX);
    let bits = &Array::new(I32, &[N], |place| place % 2);
    assert_within_limit(
        &meter,
        &[
            call("reduce_max", &[wide], &[0]),
            call("reduce_norm2", &[unbounded], &[0]),
            call("reduce_variance", &[wide], &[0]),
            call("argmax", &[tall], &[1]),
            call("cumsum", &[wide], &[0, 0, 0]),
            call("sort", &[x], &[0]),
            call("percentile", &[x], &[0]).floats(&[30.0]),
            call("top_k", &[x], &[N as i64 / 2]),
            call("in_top_k", &[tall, bits], &[1]),
            call("unique", &[x], &[]),
            call("unique_with_counts", &[longs], &[]),
            call("listdiff", &[x, &Array::new(F32, &[N / 2], few)], &[]),
            call("histogram", &[longs], &[10]),
            call("bincount", &[longs], &[]),
            call("confusion_matrix", &[bits, bits], &[]),
        ],
    );
}

#[test]
fn ops_on_indices_stay_within_the_limit() {
    let meter = Meter::take();
    let x = &Array::new(F32, &[N], scattered);
    let ints = &Array::new(I32, &[N], scattered);
    let column = &Array::new(I32, &[N, 1], scattered);
    let bits = &Array::new(I32, &[N], |place| place % 2);
    let rising = &Array::new(I32, &[N], |place| place);
    let mask = &Array::new(Bool, &[2, N / 2], |_| 1);
    let (square, sides) = (&Array::new(F32, &[384, 384], few), &Array::new(I32, &[384], few));
    let (pairs, counts) = (&Array::new(F32, &[2000, 2], few), &Array::new(I32, &[2000], |_| 1));
    let one = &Array::vector(F32, &[1]);
    let size = &Array::vector(I32, &[N]);
    assert_within_limit(
        &meter,
        &[
            call("gather", &[x, ints], &[0]),
            call("gather_nd", &[x, column], &[]),
            call("embedding_lookup", &[one, one, &Array::new(I32, &[4000], |_| 1)], &[0]),
            call("scatter_add", &[ints, ints, ints], &[]),
            call("scatter_nd", &[column, x, size], &[]),
            call("put", &[square, one, sides, sides], &[0, 1]),
            call("Where", &[mask], &[]),
            call("choose", &[x], &[3]).floats(&[0.0]),
            call("dynamic_partition", &[x, bits], &[2]),
            call("dynamic_stitch", &[ints, x], &[]),
            call("invert_permutation", &[ints], &[]),
            call("segment_mean", &[x, rising], &[]),
            call("unsorted_segment_sqrt_n", &[x, ints], &[N as i64]),
            call("sort_coordinates", &[&Array::new(I32, &[N, 1], |place| place / 2), x], &[]),
            call(
                "sparse_softmax_cross_entropy_loss_with_logits",
                &[bits, &Array::new(F32, &[N, 2], few)],
                &[],
            ),
            call("ravel", &[column], &[N as i64, 1]),
            call("unravel", &[ints], &[N as i64, 1]),
            call("compat_sparse_to_dense", &[column, size, x], &[]),
            call("reverse_sequence", &[pairs, counts], &[1, 0]),
            call("repeat", &[&Array::vector(F32, &[1, 2])], &[N as i64, 1, 0]),
        ],
    );
}

#[test]
fn ops_on_images_sequences_and_matrices_stay_within_the_limit() {
    let meter = Meter::take();
    let strip = &Array::new(F32, &[1, 1, N / 2, 1], few);
    let deep = &Array::new(F64, &[1, 1, 1, N / 2], few);
    let (dot, long) = (&Array::vector(I32, &[1, 1]), &Array::vector(I32, &[1, N / 2]));
    let (boxes, scores) = (&Array::new(F32, &[N / 2, 4], few), &Array::new(F32, &[N / 2], few));
    let frames = &Array::new(F32, &[1, 256, 256], few);
    let (labels, frame_count) = (&Array::new(I32, &[1, 100], few), &Array::vector(I32, &[256]));
    let starts = &Array::new(I32, &[N / 8 + 1], |row| row);
    let neighbours = &Array::new(I32, &[N / 8], |row| (row + 1) % (N / 8));
    let thin = &Array::new(F64, &[N / 4, 2], scattered);
    let shape = &Array::vector(I32, &[1]);
    assert_within_limit(
        &meter,
        &[
            call("resize_bilinear", &[strip, long], &[]),
            call("resize_area", &[strip, dot], &[]),
            call("resize_nearest_neighbor", &[strip, long], &[]),
            call("non_max_suppression", &[boxes, scores], &[2]),
            call("maxpool2d", &[strip], &[1, 1, 1, 1, 0, 0, 1, 1, 0, 0, 1]),
            call("im2col", &[strip], &[1, 1, 1, 1, 0, 0, 1, 1, 0]),
            call("lrn_bp", &[deep, deep], &[1]).floats(&[1.0, 1.0, 0.5]),
            call(
                "ctc_loss_grad",
                &[labels, frames, &Array::vector(I32, &[100]), frame_count],
                &[255],
            ),
            call("barnes_symmetrized", &[starts, neighbours, scores], &[]),
            call("random_gamma", &[shape, &Array::new(F32, &[N / 2], |_| 2)], &[]),
            call("svd", &[thin], &[0, 1, 0]),
            call("qr", &[thin], &[]),
            call("lstsq", &[thin, thin], &[]),
        ],
    );
}

#[test]
fn strings_stay_within_the_limit() {
    let meter = Meter::take();
    let words: Vec<String> = (0..N / 2).map(|number| format!("word {number}")).collect();
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    let write = || npy::Array::strings(&[words.len()], &words).map(drop);
    assert_eq!(fault_of(&meter, &write), None);

    let bytes = utf8::lay_out(&Vec::from_iter(words.iter().map(|word| word.as_bytes()))).unwrap();
    let extent = Extent { is_text: 1, bytes: bytes.len(), count: words.len(), first: 0 };
    let (storage, vector) = (bytes.into_storage(), Array::new(U8, &[words.len()], few));
    let operand = nd4rs_ops::Operand { storage: Some(&storage), ..vector.operand(Intent::Read) };
    let inputs = [TextOperand { operand, extent }];
    let plan_unique = || {
        let generator = &Cell::default();
        let arguments = Arguments { ints: &[], floats: &[], flags: &[], dtypes: &[], generator };
        let call = TextCall::new(op_named("unique"), &inputs)?;
        let specs = call.output_specs(&Context::default(), &arguments)?;
        assert_eq!(specs[0].shape.as_slice(), [words.len()]);
        Ok(())
    };
    assert_eq!(fault_of(&meter, &plan_unique), None);
}

#[test]
fn a_table_of_long_lines_stays_within_the_limit() {
    let meter = Meter::take();
    let text = ("1,".repeat(N / 2) + "1\n").repeat(2);
    let read = || Table::delimited(text.as_bytes(), U8, ",", 0).map(drop);
    assert_eq!(fault_of(&meter, &read), None);
}

/// The outputs of a call that has only so much room, which they take their share of.
fn outputs_within(meter: &Meter, room: usize, call: &Call) -> Vec<Vec<f64>> {
    let outputs = Cell::new(Vec::new());
    let cx = Context::new(Host::with_threads(2), None);
    let reading = meter.with_room(room, &|| call.run(&cx).map(|arrays| outputs.set(arrays)));
    reading.outcome.unwrap();
    assert!(reading.excess <= SLACK, "it passed the limit by {} bytes", reading.excess);
    outputs.take().iter().map(Array::values).collect()
}

#[test]
fn a_reduction_over_an_outer_axis_needs_little_beside_its_output() {
    let meter = Meter::take();
    let columns = 1 << 20;
    let x = Array::new(U8, &[2, columns], |place| place % 251);
    let outputs = outputs_within(&meter, x.bytes() * 3 / 4, &call("reduce_max", &[&x], &[0]));
    let largest = |column: usize| (column % 251).max((columns + column) % 251) as f64;
    assert!(outputs[0].iter().copied().eq((0..columns).map(largest)));
}

#[test]
fn a_long_reduction_is_still_rescued() {
    let _turn = Meter::take();
    let columns = 1 << 19;
    let x = Array::new(F32, &[1, columns], |place| if place == 9999 { usize::MAX } else { 3 });
    let norms = call("reduce_norm2", &[&x], &[0]).run(&Context::default()).unwrap();
    assert!(norms[0].values() == x.values());
}

#[test]
fn top_k_needs_room_only_for_k() {
    let meter = Meter::take();
    let x = Array::new(F32, &[8 * N], scattered);
    let outputs = outputs_within(&meter, x.bytes() / 100, &call("top_k", &[&x], &[10]));
    let (largest, next) = ((N - 1) as f64, (N - 2) as f64);
    assert_eq!(outputs[0], [&[largest; 8][..], &[next; 2]].concat());
}

#[test]
fn unique_of_few_values_needs_little_beside_its_indices() {
    let meter = Meter::take();
    let x = Array::new(F32, &[8 * N], |place| 9 - place % 7);
    let outputs = outputs_within(&meter, x.bytes() * 5 / 2, &call("unique", &[&x], &[]));
    assert_eq!(outputs[0], [9.0, 8.0, 7.0, 6.0, 5.0, 4.0, 3.0]);
    assert!(outputs[1].iter().copied().eq((0..8 * N).map(|place| (place % 7) as f64)));
}

#[test]
fn unique_numbers_more_values_than_a_narrow_piece_holds() {
    let _turn = Meter::take();
    let x = Array::new(I32, &[N], |place| if place < N / 4 { place % 256 } else { place - N / 4 });
    let outputs = call("unique_with_counts", &[&x], &[]).run(&Context::default()).unwrap();
    assert!(outputs[1].values() == x.values());
    assert_eq!(outputs[2].values()[255..257], [(N / 4 / 256 + 1) as f64, 1.0]);
}
