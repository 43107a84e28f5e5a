"""Makes the models that the import tests read, with seeded inputs and the outputs that Keras and onnxruntime give.

Run it on Python 3.11 with tensorflow-cpu==2.15.1, onnx==1.16.2 and onnxruntime==1.18.1. DL4J refuses Keras 3's files.
"""

from pathlib import Path

import keras
import numpy as np
import onnx
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

FOLDER = Path(__file__).parent.parent / "resources/io/nd4rs/ecosystem"
random = np.random.default_rng(1)


def noise(*shape: int) -> np.ndarray:
    return random.normal(0, 0.5, shape).astype(np.float32)


def make_keras() -> None:
    layers = keras.layers
    model = keras.Sequential(
        [
            layers.Conv2D(4, 3, padding="same", activation="relu", input_shape=(8, 6, 2)),
            layers.MaxPooling2D(2),
            layers.Reshape((4, 12)),
            layers.LSTM(5),
            layers.Dense(3, activation="softmax"),
        ]
    )
    model.set_weights([noise(*weights.shape) for weights in model.get_weights()])
    model.save(FOLDER / "keras.h5")
    images = noise(5, 8, 6, 2)
    np.savez(FOLDER / "keras.npz", input=images, output=model.predict(images, verbose=0))


def make_onnx() -> None:
    """DL4J's importer drops Gemm's bias, so an Add follows it."""
    weights = {"filters": noise(4, 2, 3, 3), "shifts": noise(4), "dense": noise(3, 36), "bias": noise(1, 3)}
    window = {"kernel_shape": [2, 2], "strides": [2, 2], "pads": [0] * 4}
    sliding = {"kernel_shape": [3, 3], "strides": [1, 1], "pads": [0] * 4, "dilations": [1, 1]}
    nodes = [
        helper.make_node("Conv", ["input", "filters", "shifts"], ["convolved"], "convolved", **sliding),
        helper.make_node("Relu", ["convolved"], ["active"], "active"),
        helper.make_node("MaxPool", ["active"], ["pooled"], "pooled", **window),
        helper.make_node("Flatten", ["pooled"], ["flat"], "flat", axis=1),
        helper.make_node("Gemm", ["flat", "dense"], ["product"], "product", alpha=1.0, beta=0.0, transA=0, transB=1),
        helper.make_node("Add", ["product", "bias"], ["logits"], "logits"),
        helper.make_node("Softmax", ["logits"], ["output"], "output", axis=1),
    ]
    images = noise(5, 2, 8, 8)
    graph = helper.make_graph(
        nodes,
        "cnn",
        [helper.make_tensor_value_info("input", TensorProto.FLOAT, images.shape)],
        [helper.make_tensor_value_info("output", TensorProto.FLOAT, (5, 3))],
        [numpy_helper.from_array(values, name) for name, values in weights.items()],
    )
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 11)], ir_version=7), FOLDER / "cnn.onnx")
    (output,) = onnxruntime.InferenceSession(FOLDER / "cnn.onnx").run(None, {"input": images})
    np.savez(FOLDER / "cnn.npz", input=images, output=output)


make_keras()
make_onnx()
