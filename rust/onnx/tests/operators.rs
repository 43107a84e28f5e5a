//! What exporters rely on, and ONNX's conformance cases leave out.
#![cfg(not(miri))]

mod common;

use common::*;
use nd4rs_graph::Model;
use nd4rs_onnx::proto::{self, Attribute};

fn result_of(opset: i64, graph: proto::Graph, inputs: &[Floats]) -> Vec<f32> {
    let mut file = file(graph);
    file.opsets[0].version = opset;
    run(&Model::new(read(&file).unwrap()).unwrap(), inputs).unwrap().remove(0).1
}

#[test]
fn a_mask_for_one_key_broadcasts_until_it_is_padded() {
    let zeros = |shape: &[usize]| (shape.to_vec(), vec![0.0; shape.iter().product()]);
    let values = (vec![1, 1, 2, 1], vec![1.0, 3.0]);
    let inputs = [zeros(&[1, 1, 1, 1]), zeros(&[1, 1, 2, 1]), values, zeros(&[1, 1])];
    let attention = graph("q k v mask", "y = Attention q k v mask", "y");
    assert_eq!([23, 24].map(|opset| result_of(opset, attention.clone(), &inputs)), [[2.0], [1.0]]);
}

#[test]
fn a_loop_that_is_given_no_condition_heeds_its_bodys() {
    let mut repeat = node("y = Loop count absent x");
    repeat.inputs[1].clear();
    let body = graph("round on a", "b = Add a 1.0; more = Less b 3.0", "more b");
    let mut outer = graph("x", "count = Constant value_int=9", "y");
    outer.nodes.push(with_graph(repeat, "body", body));
    assert_eq!(result_of(17, outer, &[(vec![], vec![0.0])]), [3.0]);
}

#[test]
fn tensorflows_nearest_neighbours_go_by_centres() {
    let mut resize = graph("x none scales", "y = Resize x none scales", "y");
    let choices =
        [("coordinate_transformation_mode", "tf_half_pixel_for_nn"), ("nearest_mode", "floor")];
    let text = |(name, text): (&str, &str)| Attribute {
        name: name.into(),
        kind: Attribute::TEXT,
        text: text.into(),
        ..Attribute::default()
    };
    resize.nodes[0].attributes.extend(choices.map(text));
    let inputs = [(vec![4], vec![1.0, 2.0, 3.0, 4.0]), (vec![0], vec![]), (vec![1], vec![0.5])];
    assert_eq!(result_of(11, resize, &inputs), [2.0, 4.0]);
}

#[test]
fn an_empty_cache_and_unread_indices_are_no_obstacle() {
    let nodes = "j = Concat cache x axis=2; y indices = MaxPool j kernel_shape=2, strides=2,";
    let inputs = [(vec![1, 5, 0], vec![]), (vec![1, 1, 4], vec![1.0, 7.0, 3.0, 2.0])];
    assert_eq!(result_of(17, graph("cache x", nodes, "y"), &inputs), [7.0, 3.0]);
}
