"""Writes ONNX's conformance cases whose values ND4J has types for into a folder.

Each is a model, and its inputs and outputs as safetensors. A line of cases.tsv has its name, its two
tolerances, and whether onnxruntime passes it. One copy of the model takes any inputs. Another holds
all inputs but the first as initialisers, as real models do, and a third has those in DOUBLE.
"""

import sys
import warnings
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx import TensorProto, numpy_helper
from onnx.backend.test.case.node import collect_testcases
from onnx.backend.test.runner import Runner
from safetensors.numpy import save_file

TYPE_NAMES = "BOOL FLOAT16 BFLOAT16 FLOAT DOUBLE INT8 INT16 INT32 INT64 UINT8 UINT16 UINT32 UINT64"
TYPES = {TensorProto.DataType.Value(name) for name in TYPE_NAMES.split()}

# Its outputs count the taps that hang over the end of an image without padding. onnxruntime's do not,
# and are saved instead.
DISPUTED = "test_averagepool_3d_dilations_large_count_include_pad_is_1_ceil_mode_is_True"


def by_name(ports, values):
    arrays = (numpy_helper.to_array(it) if isinstance(it, TensorProto) else it for it in values)
    return {port.name: np.array(array, order="C") for port, array in zip(ports, arrays, strict=False)}


def rival_outputs(case, inputs):
    session = onnxruntime.InferenceSession(case.model.SerializeToString())
    return by_name(case.model.graph.output, session.run(None, inputs))


def rival_passes(case, inputs, outputs):
    try:
        found = list(rival_outputs(case, inputs).values())
        Runner.assert_similar_outputs(list(outputs.values()), found, case.rtol, case.atol)
    except Exception:  # noqa: BLE001 (its errors have no common class)
        return False
    return True


def with_initialisers(model, inputs, float_type):
    copy = onnx.ModelProto()
    copy.CopyFrom(model)
    for name, array in list(inputs.items())[1:]:
        values = array.astype(float_type) if array.dtype == np.float32 else array
        copy.graph.initializer.append(numpy_helper.from_array(values, name))
    for port in copy.graph.input:
        if port.type.tensor_type.elem_type == TensorProto.FLOAT:
            port.type.tensor_type.elem_type = onnx.helper.np_dtype_to_tensor_dtype(np.dtype(float_type))
    return copy


def main(folder):
    warnings.simplefilter("ignore")
    onnxruntime.set_default_logger_severity(4)
    folder.mkdir(parents=True, exist_ok=True)
    lines = []
    for case in collect_testcases(None):
        graph = case.model.graph
        if any(port.type.tensor_type.elem_type not in TYPES for port in [*graph.input, *graph.output]):
            continue
        given, expected = case.data_sets[0]
        inputs, outputs = by_name(graph.input, given), by_name(graph.output, expected)
        onnx.save(case.model, folder / f"{case.name}.onnx")
        onnx.save(with_initialisers(case.model, inputs, np.float32), folder / f"{case.name}.fixed.onnx")
        onnx.save(with_initialisers(case.model, inputs, np.float64), folder / f"{case.name}.double.onnx")
        save_file(inputs, folder / f"{case.name}.inputs.safetensors")
        trusted = rival_outputs(case, inputs) if case.name == DISPUTED else outputs
        save_file(trusted, folder / f"{case.name}.outputs.safetensors")
        lines.append(f"{case.name}\t{case.rtol}\t{case.atol}\t{rival_passes(case, inputs, outputs)}\n")
        for port in graph.input:
            port.ClearField("type")
        onnx.save(case.model, folder / f"{case.name}.untyped.onnx")
    (folder / "cases.tsv").write_text("".join(lines))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
