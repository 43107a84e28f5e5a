//! A model gives back each constant that its file had, whatever the passes made of it.
#![cfg(not(miri))]

mod common;

use common::*;
use nd4rs_dispatch::{Context, elements_of};
use nd4rs_graph::Originals;
use nd4rs_onnx::proto;

/// The weights have the first ids, in order.
fn assert_given_back(mut graph: proto::Graph, weights: &[(&str, Floats)], tolerance: f32) {
    graph.initialisers = weights.iter().map(|it| tensor(it.0, it.1.clone())).collect();
    let (originals, model) = Originals::with_model(read(&file(graph)).unwrap()).unwrap();
    let cx = Context::default();
    for (id, (name, (shape, expected))) in weights.iter().enumerate() {
        let found = originals.get(&model, &cx, id).unwrap();
        assert_eq!(found.shape(), shape, "{name}");
        for (expected, found) in expected.iter().zip(elements_of::<f32>(found.view()).unwrap()) {
            assert!((expected - found).abs() <= tolerance * expected.abs(), "{name}");
        }
    }
}

#[test]
fn weights_of_products_come_back_exactly() {
    let nodes = "a = MatMul x plain; b = Gemm a turned transB=1; t = Transpose scaled; \
                 c = Gemm b t alpha=2.0; f = MatMul left right; y = Add c f";
    let weights = ["plain", "turned", "scaled", "left", "right"];
    let weights: Vec<_> =
        weights.into_iter().zip(0..).map(|it| (it.0, random(&[70, 70], it.1))).collect();
    assert_given_back(graph("x", nodes, "y"), &weights, 0.0);
}

#[test]
fn so_do_those_that_only_a_branch_reads() {
    let branch = with_graph(node("y = If x"), "then_branch", graph("", "a = MatMul x w", "a"));
    let mut outer = graph("x", "", "y");
    outer.nodes.push(with_graph(branch, "else_branch", graph("", "b = Neg x", "b")));
    assert_given_back(outer, &[("w", random(&[3, 100], 1))], 0.0);
}

#[test]
fn a_convolutions_weights_come_back_from_under_any_number_of_norms() {
    let positive = (vec![2], vec![0.3, 1.7]);
    let weights = [("w", random(&[2, 3, 5], 1)), ("g", random(&[2], 2)), ("v", positive)];
    let once = "c = Conv x w; y = BatchNormalization c g g g v";
    assert_given_back(graph("x", once, "y"), &weights, f32::EPSILON);
    let twice = format!("{once}; z = BatchNormalization y g g g v");
    assert_given_back(graph("x", &twice, "z"), &weights, 0.0);
}

#[test]
fn a_node_with_packed_weights_keeps_its_name() {
    let mut product = graph("x", "y = MatMul x w", "y");
    product.initialisers.push(tensor("w", random(&[3, 4], 1)));
    let (_, model) = Originals::with_model(read(&file(product)).unwrap()).unwrap();
    let error = run(&model, &[random(&[2], 1)]).unwrap_err().to_string();
    assert!(error.contains("node 'y', Dense"), "{error}");
}
