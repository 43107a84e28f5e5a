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

#[test]
fn no_rounds_gather_an_empty_array_of_the_declared_form() {
    let mut body = graph("round on a", "b = Neg a; c = Exp a", "on b c");
    let sides = vec![proto::Side { size: Some(2), name: String::new() }];
    let tensor = Some(proto::TensorKind { dtype: FLOAT, shape: Some(proto::Shape { sides }) });
    body.outputs[2].kind = Some(proto::Kind { tensor });
    let mut outer = graph("x", "count = Constant value_int=0", "y all");
    outer.nodes.push(with_graph(node("y all = Loop count 1 x"), "body", body));
    outer.initialisers.push(common::tensor("1", (vec![], vec![1.0])));
    let (model, x) = (Model::new(read(&file(outer)).unwrap()).unwrap(), random(&[2], 1));
    assert_eq!(run(&model, std::slice::from_ref(&x)).unwrap(), [x, (vec![0, 2], vec![])]);
}

/// These are onnxruntime's results.
#[test]
fn a_pooling_window_may_be_larger_than_the_image() {
    let pooled = |operator: &str| {
        let nodes = format!("y = {operator} kernel_shape=3,");
        result_of(19, graph("x", &nodes, "y"), &[(vec![1, 1, 2], vec![1.0, 5.0])])
    };
    assert_eq!(pooled("MaxPool x strides=2,"), [5.0]);
    assert_eq!(pooled("AveragePool x strides=2, count_include_pad=1"), [3.0]);
    assert!(pooled("MaxPool x strides=1,").is_empty());
}

#[test]
fn a_transposed_convolutions_shape_may_start_with_examples_and_channels() {
    let inputs = [(vec![1, 1, 2], vec![1.0, 2.0]), (vec![1, 1, 2], vec![1.0, 10.0])];
    let nodes = "y = ConvTranspose x w strides=2, output_shape=1,1,4";
    assert_eq!(result_of(17, graph("x w", nodes, "y"), &inputs), [1.0, 10.0, 2.0, 20.0]);
}
