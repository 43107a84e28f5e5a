//! Attention, as exporters spell it, never holds a score for each pair of tokens.
#![cfg(not(miri))]

mod common;

use common::{file, graph, random, read, run};
use nd4rs_core::ErrorKind;
use nd4rs_core::memory::{CountingAllocator, set_limit};
use nd4rs_graph::Model;

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

#[test]
fn a_long_sequence_fits_where_its_scores_would_not() {
    const LENGTH: usize = 3000;
    let nodes = "p = MatMul q k; s = Div p 2.0; w = Softmax s axis=-1; y = MatMul w v";
    let read = || read(&file(graph("q k v", nodes, "y"))).unwrap();
    let shapes = [[1, LENGTH, 4], [1, 4, LENGTH], [1, LENGTH, 4]];
    let inputs = shapes.map(|shape| random(&shape, 1));
    set_limit(24 << 20);
    let refusal = run(&Model::as_written(read()).unwrap(), &inputs).unwrap_err();
    assert_eq!(refusal.kind(), ErrorKind::OutOfMemory);
    assert_eq!(run(&Model::new(read()).unwrap(), &inputs).unwrap()[0].0, shapes[0]);
}
