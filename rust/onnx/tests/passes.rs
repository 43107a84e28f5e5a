//! A graph gives the same with the passes and without, and they leave the nodes that they should.
#![cfg(not(miri))]

mod common;

use common::*;
use nd4rs_graph::Model;
use nd4rs_onnx::proto;

type Shapes<'a> = &'a [(&'a str, &'a [usize])];

/// The output is `y`.
fn assert_becomes(operators: &str, nodes: &str, inputs: Shapes, weights: Shapes) {
    let names: Vec<&str> = inputs.iter().map(|it| it.0).collect();
    let mut graph = graph(&names.join(" "), nodes, "y");
    graph
        .initialisers
        .extend(weights.iter().zip(100..).map(|(it, seed)| tensor(it.0, random(it.1, seed))));
    let inputs: Vec<_> = inputs.iter().zip(0..).map(|(it, seed)| random(it.1, seed)).collect();
    assert_agree(operators, graph, &inputs);
}

fn assert_agree(operators: &str, graph: proto::Graph, inputs: &[Floats]) {
    let file = file(graph);
    let (plain, changed) =
        (Model::as_written(read(&file).unwrap()), Model::new(read(&file).unwrap()).unwrap());
    assert_eq!(changed.operators().collect::<Vec<_>>().join(" "), operators);
    for (expected, found) in
        run(&plain.unwrap(), inputs).unwrap().iter().zip(run(&changed, inputs).unwrap())
    {
        assert_eq!(expected.0, found.0);
        let largest = expected.1.iter().fold(0.0_f32, |so_far, it| so_far.max(it.abs()));
        for (expected, found) in expected.1.iter().zip(found.1) {
            assert!(
                (expected - found).abs() <= 2e-5 * largest,
                "{operators}: {found} for {expected}"
            );
        }
    }
}

#[test]
fn constants_are_folded_and_unused_nodes_dropped() {
    let nodes = "t = Transpose w; e = Exp t; idle = Sin x; idler = Cos idle; y = Mul x e";
    assert_becomes("Mul", nodes, &[("x", &[3, 2])], &[("w", &[2, 3])]);
    let outer = "s = Mul column row; y = Mul x s";
    assert_becomes("Mul Mul", outer, &[("x", &[1])], &[("column", &[300, 1]), ("row", &[300])]);
}

#[test]
fn activations_are_recognised_only_with_their_own_numbers() {
    let x: Shapes = &[("x", &[5, 7])];
    let exact = "d = Div x 1.4142135; e = Erf d; g = Add e 1.0; m = Mul x g; y = Mul m 0.5";
    assert_becomes("Gelu", exact, x, &[]);
    assert_becomes("Div Erf Add Mul Mul", &exact.replace("1.4142135", "1.41"), x, &[]);
    let rough = "h = Mul x 0.5; c = Pow x 3.0; k = Mul c 0.044715; s = Add x k; l = Mul s 0.7978846; \
                 t = Tanh l; g = Add t 1.0; y = Mul h g";
    assert_becomes("Gelu", rough, x, &[]);
    assert_becomes("Swish", "s = Sigmoid x; y = Mul s x", x, &[]);
    assert_becomes("Sigmoid Mul", "s = Sigmoid x; y = Mul s z", &[("x", &[3]), ("z", &[3])], &[]);
}

#[test]
fn layer_norm_is_recognised_along_the_last_axis_whatever_its_gain_broadcasts_to() {
    let nodes = "m = ReduceMean x axes=-1,; d = Sub x m; p = Pow d 2.0; v = ReduceMean p axes=-1,; \
                 e = Add v 0.01; s = Sqrt e; n = Div d s; g = Mul n gain; y = Add g shift";
    for gain in [&[37][..], &[], &[4, 1], &[2, 1, 37]] {
        assert_becomes(
            "LayerNormalization",
            nodes,
            &[("x", &[4, 37])],
            &[("gain", gain), ("shift", &[37])],
        );
    }
    let kept = "ReduceMean Sub Pow ReduceMean Add Sqrt Div Mul Add";
    assert_becomes(
        kept,
        &nodes.replace("-1,", "0,"),
        &[("x", &[4, 3])],
        &[("gain", &[3]), ("shift", &[3])],
    );
}

#[test]
fn log_softmax_is_recognised_if_both_reductions_have_one_axis() {
    let nodes = "m = ReduceMax x axes=0,; d = Sub x m; e = Exp d; s = ReduceSum e axes=0,; l = Log s; y = Sub d l";
    assert_becomes("LogSoftmax", nodes, &[("x", &[4, 5])], &[]);
    let crossed = nodes.replace("e axes=0", "e axes=1");
    assert_becomes("ReduceMax Sub Exp ReduceSum Log Sub", &crossed, &[("x", &[4, 5])], &[]);
}

#[test]
fn attention_agrees_for_any_lengths_masks_and_axes() {
    let nodes =
        "p = MatMul q k; s = Div p 3.0; b = Add mask s; w = Softmax b axis=-1; y = MatMul w v";
    let check = |nodes: &str, [q, k, v, mask]: [&[usize]; 4]| {
        assert_becomes(
            "ScaledAttention",
            nodes,
            &[("q", q), ("k", k), ("v", v), ("mask", mask)],
            &[],
        );
    };
    check(nodes, [&[2, 3, 5, 4], &[2, 3, 4, 7], &[2, 3, 7, 6], &[2, 1, 1, 7]]);
    check(nodes, [&[2, 401, 8], &[2, 8, 350], &[2, 350, 8], &[401, 350]]);
    check(nodes, [&[2, 5, 4], &[4, 7], &[2, 7, 6], &[7]]);
    check(nodes, [&[1, 5, 4], &[1, 4, 7], &[1, 7, 6], &[3, 1, 7]]);
    check(&nodes.replace("-1", "1"), [&[2, 5, 4], &[2, 4, 7], &[2, 7, 6], &[7]]);
}

#[test]
fn a_query_that_sees_nothing_gets_zeros_if_the_graph_says_so() {
    let nodes = "p = MatMul q k; b = Add p mask; w = Softmax b; n = IsNaN w; z = Where n 0.0 w; y = MatMul z v";
    let mask = (vec![2, 1], vec![0.0, f32::NEG_INFINITY]);
    let inputs = [random(&[1, 2, 4], 1), random(&[1, 4, 3], 2), random(&[1, 3, 4], 3), mask];
    assert_agree("ScaledAttention", graph("q k v mask", nodes, "y"), &inputs);
}

#[test]
fn a_dense_layer_takes_its_bias_residual_and_activation() {
    let nodes = "p = MatMul x w; b = Add bias p; r = Add b z; y = Relu r";
    for (x, columns) in
        [(&[2, 3, 5][..], 7), (&[5], 64), (&[1, 5], 200), (&[3, 133, 5], 333), (&[0, 5], 9)]
    {
        let whole = [&x[..x.len() - 1], &[columns]].concat();
        for z in [
            &whole,
            &whole[whole.len().saturating_sub(2)..],
            &[&[2], whole.as_slice()].concat(),
            &[],
        ] {
            assert_becomes(
                "Dense",
                nodes,
                &[("x", x), ("z", z)],
                &[("w", &[5, columns]), ("bias", &[columns])],
            );
        }
    }
}

#[test]
fn weights_may_be_shared_and_a_product_with_other_readers_stays_whole() {
    let (x, weights): (Shapes, Shapes) = (&[("x", &[3, 70])], &[("w", &[70, 70]), ("c", &[1, 70])]);
    assert_becomes(
        "Dense Dense Dense",
        "a = Gemm x w c transB=1; b = MatMul a w; y = MatMul b w",
        x,
        weights,
    );
    assert_becomes("Gemm", "y = Gemm x w c alpha=0.5", x, weights);
    assert_becomes("Dense Tanh Add", "p = MatMul x w; t = Tanh p; y = Add p t", x, weights);
    assert_becomes("Dense Add", "p = MatMul x w; t = Tanh p; y = Add t c", x, weights);
}

#[test]
fn a_convolution_takes_batch_norm_a_residual_and_a_clip() {
    let nodes = "v = Exp e; c = Conv x w bias pads=1,1,1,1; n = BatchNormalization c gain shift mean v; \
                 r = Add z n; y = Clip r -1.0 2.0";
    let mut weights: Vec<(&str, &[usize])> = vec![("w", &[4, 3, 3, 3])];
    weights.extend(["e", "bias", "gain", "shift", "mean"].map(|name| (name, &[4][..])));
    for z in [&[2, 4, 6, 4][..], &[4]] {
        let inputs: Shapes = &[("x", &[2, 3, 6, 4]), ("z", z)];
        assert_becomes("Conv", nodes, inputs, &weights);
        assert_becomes("Conv", &nodes.replace("w bias", "w"), inputs, &weights);
    }
}

#[test]
fn inner_graphs_keep_the_outer_values_that_they_read() {
    let mut outer =
        graph("x", "p = MatMul x w; r = Relu p; s = ReduceSum r; positive = Greater s 0.0", "y");
    outer.initialisers.push(tensor("w", random(&[4, 4], 1)));
    let branches = with_graph(
        node("y = If positive"),
        "then_branch",
        graph("", "q = MatMul p w; t = Tanh q", "t"),
    );
    outer.nodes.insert(0, with_graph(branches, "else_branch", graph("", "", "p")));
    for x in [random(&[3, 4], 2), (vec![1, 4], vec![0.0; 4])] {
        assert_agree("Dense Relu ReduceSum Greater If", outer.clone(), &[x]);
    }
}
