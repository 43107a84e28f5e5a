//! Files as exporters write them, and bad ones.
#![cfg(not(miri))]

mod common;

use std::fs;
use std::path::{Path, PathBuf};

use common::*;
use nd4rs_core::{ErrorKind, Result};
use nd4rs_graph::{Graph, Model};
use nd4rs_onnx::proto::{self, Entry, Function, Tensor};
use nd4rs_onnx::read_bytes;
use prost::Message;

fn assert_refused<T>(words: &str, outcome: Result<T>) {
    let error = outcome.err().unwrap_or_else(|| panic!("no error says '{words}'"));
    assert!(error.to_string().contains(words) && error.kind() != ErrorKind::Internal, "{error}");
}

fn result_of(graph: Result<Graph>, x: f32) -> Vec<f32> {
    run(&Model::new(graph.unwrap()).unwrap(), &[(vec![], vec![x])]).unwrap().remove(0).1
}

fn function(name: &str, nodes: &str) -> Function {
    let (inputs, outputs) = (vec!["a".into()], vec!["b".into()]);
    let nodes = nodes.split(';').map(node).collect();
    Function {
        name: name.into(),
        domain: "own".into(),
        inputs,
        outputs,
        nodes,
        ..Function::default()
    }
}

#[test]
fn functions_pass_on_attributes_and_have_defaults() {
    let mut model = file(graph("x", "a = own.Outer x tilt=0.5; y = own.Outer a", "y"));
    let defaults = vec![attribute("slope=0.25")];
    let inner = Function { defaults, ..function("Inner", "b = LeakyRelu a alpha=@slope") };
    model.functions = vec![function("Outer", "b = own.Inner a slope=@tilt"), inner];
    assert_eq!(result_of(read(&model), -16.0), [-2.0]);
}

#[test]
fn nodes_may_be_out_of_order_and_weights_listed_as_inputs() {
    assert_eq!(
        result_of(read(&file(graph("x 3.0", "y = Add a 3.0; a = Mul x x", "y"))), 2.0),
        [7.0]
    );
}

#[test]
fn all_that_is_lacking_is_named_at_once() {
    let mut outer =
        graph("x", "a = Foo x; b = com.example.Bar a; c = Relu b leak=1; d = Exp c c", "y");
    outer.nodes.push(with_graph(node("y = If d"), "then_branch", graph("", "z = Baz x", "z")));
    assert_refused(
        "Baz, Exp with 2 inputs, Foo, Relu with 'leak', com.example.Bar",
        read(&file(outer)),
    );
    let mut newer = file(graph("x", "y = Relu x", "y"));
    newer.opsets[0].version = 99;
    assert_refused("opset 99", read(&newer));
}

#[test]
fn values_that_are_missing_repeated_or_in_a_cycle_are_refused() {
    assert_refused("nothing gives the value 'z'", read(&file(graph("x", "y = Add x z", "y"))));
    assert_refused("'y' is given twice", read(&file(graph("x", "y = Relu x; y = Exp x", "y"))));
    assert_refused("cycle", read(&file(graph("x", "a = Add x y; y = Relu a", "y"))));
}

#[test]
fn nesting_and_expansion_have_limits() {
    let nested = |depth| {
        let wrap = |inner, _| {
            let mut outer = graph("", "", "y");
            outer.nodes.push(with_graph(node("y = If x"), "then_branch", inner));
            outer
        };
        let inputs = graph("x", "", "").inputs;
        file(proto::Graph { inputs, ..(0..depth).fold(graph("", "y = Neg x", "y"), wrap) })
    };
    assert_eq!(result_of(read(&nested(30)), 1.0), [-1.0]);
    for depth in [31, 60] {
        assert_refused("more than 30 deep", read(&nested(depth)));
    }
    let mut model = file(graph("x", "y = own.F0 x", "y"));
    model.functions = vec![function("F0", "b = own.F0 a")];
    assert_refused("more than 30 deep", read(&model));
    let doubling =
        |n| function(&format!("F{n}"), &format!("c = own.F{0} a; b = own.F{0} c", n + 1));
    model.functions = (0..28).map(doubling).chain([function("F28", "b = Neg a")]).collect();
    assert_refused("more than 1000000 nodes", read(&model));
}

fn adding(weights: Tensor) -> proto::Model {
    let mut sum = graph("x", "y = Add x w", "y");
    sum.initialisers.push(Tensor { name: "w".into(), dtype: FLOAT, ..weights });
    file(sum)
}

#[test]
fn every_truncation_and_absurd_size_is_refused() {
    let whole = adding(tensor("w", random(&[3], 1))).encode_to_vec();
    (0..whole.len()).for_each(|len| assert_refused("not an ONNX file", read_bytes(&whole[..len])));
    let sized = |shape: &[i64]| read(&adding(Tensor { shape: shape.into(), ..Tensor::default() }));
    assert_refused("needs 4000000000000 bytes, but it has 0", sized(&[1_000_000, 1_000_000]));
    assert_refused("too many elements", sized(&[i64::MAX, 8]));
    assert_refused("its shape is [-1]", sized(&[-1]));
}

#[test]
fn a_node_that_fails_is_named_with_its_inputs() {
    let model = Model::new(read(&adding(tensor("w", random(&[3], 1)))).unwrap()).unwrap();
    assert_refused("node 'y', Add(FLOAT[2], FLOAT[3])", run(&model, &[random(&[2], 1)]));
}

fn new_folder(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(folder.join("model")).unwrap();
    folder
}

/// Its weight is one FLOAT, four bytes into another file.
fn with_external_data(location: &str) -> Vec<u8> {
    let entry = |(key, value): (&str, &str)| Entry { key: key.into(), value: value.into() };
    let external_data = [("location", location), ("offset", "4")].map(entry).into();
    adding(Tensor { is_external: true, external_data, ..Tensor::default() }).encode_to_vec()
}

#[test]
fn external_data_is_read_only_from_the_models_folder() {
    let folder = new_folder("external");
    let (path, data) = (folder.join("model/a.onnx"), [[0; 4], 2.5_f32.to_le_bytes()].concat());
    let load = |location: &str| {
        fs::write(&path, with_external_data(location)).unwrap();
        nd4rs_onnx::read_file(&path).map(|contents| contents.graph)
    };
    for (name, len) in [("model/data", 8), ("model/short", 7), ("outside", 8)] {
        fs::write(folder.join(name), &data[..len]).unwrap();
    }
    assert_eq!(result_of(load("./data"), 1.0), [3.5]);
    assert_refused("needs 4 bytes, but it has 3", load("short"));
    assert_refused("its data in 'absent'", load("absent"));
    assert_refused("outside the model's folder", load("../outside"));
    assert_refused("outside the model's folder", load(folder.join("outside").to_str().unwrap()));
    assert_refused("by its path", read_bytes(&with_external_data("data")));
    #[cfg(unix)]
    {
        use std::os::unix::fs::symlink;
        symlink("../outside", folder.join("model/link")).unwrap();
        assert_refused("outside the model's folder", load("link"));
        // In Hugging Face's cache, both files are links into one other folder.
        fs::write(&path, with_external_data("weights")).unwrap();
        fs::create_dir(folder.join("snapshot")).unwrap();
        symlink("../model/a.onnx", folder.join("snapshot/b.onnx")).unwrap();
        symlink("../model/data", folder.join("snapshot/weights")).unwrap();
        let linked = nd4rs_onnx::read_file(&folder.join("snapshot/b.onnx"));
        assert_eq!(result_of(linked.map(|contents| contents.graph), 1.0), [3.5]);
    }
}
