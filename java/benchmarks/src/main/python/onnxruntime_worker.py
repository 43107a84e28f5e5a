"""onnxruntime's side of OnnxBench. Its argument is a model's path, without the ending."""

import os
import sys
import time

import onnxruntime
from protocol import reply, serve, status_bytes
from safetensors.numpy import load_file

inputs = load_file(f"{sys.argv[1]}.inputs.safetensors")
options = onnxruntime.SessionOptions()
# Ours takes a thread for each processor, where onnxruntime's default is one for each core.
options.intra_op_num_threads = len(os.sched_getaffinity(0))
idle_bytes, start = status_bytes("VmRSS"), time.perf_counter_ns()
session = onnxruntime.InferenceSession(f"{sys.argv[1]}.onnx", options)
reply(time.perf_counter_ns() - start, idle_bytes)
serve(lambda: session.run(None, inputs), answers={"memory": lambda: [idle_bytes, status_bytes("VmHWM")]})
