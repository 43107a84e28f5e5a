//! Any bytes are refused, or are a graph with a value for each of its ports.

#![no_main]

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let mut bytes = nd4rs_formats::Bytes::new(file.len()).unwrap();
    bytes.copy_from_slice(file);
    if let Ok(graph) = nd4rs_onnx::read_bytes(bytes) {
        assert_eq!(graph.inputs.len(), graph.main.inputs.len());
        assert_eq!(graph.outputs.len(), graph.main.outputs.len());
    }
});
