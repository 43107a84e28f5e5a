//! A file of many tiny messages stays within the limit on memory.
#![cfg(not(miri))]

use nd4rs_core::ErrorKind;
use nd4rs_core::memory::{CountingAllocator, set_limit};

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

#[test]
fn millions_of_empty_nodes_are_refused() {
    const GRAPH: u8 = 7 << 3 | 2;
    const EMPTY_NODE: [u8; 2] = [1 << 3 | 2, 0];
    let nodes = EMPTY_NODE.repeat(5_000_000);
    let mut file = vec![GRAPH];
    prost::encode_length_delimiter(nodes.len(), &mut file).unwrap();
    file.extend(nodes);
    set_limit(64 << 20);
    assert_eq!(nd4rs_onnx::read_bytes(&file).err().unwrap().kind(), ErrorKind::OutOfMemory);
}
