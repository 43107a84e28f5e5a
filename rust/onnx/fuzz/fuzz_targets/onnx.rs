//! Any bytes are refused, or are a graph with a value for each of its ports.

#![no_main]

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    if let Ok(nd4rs_onnx::Contents { graph, .. }) = nd4rs_onnx::read_bytes(file) {
        assert_eq!(graph.inputs.len(), graph.main.inputs.len());
        assert_eq!(graph.outputs.len(), graph.main.outputs.len());
    }
});
