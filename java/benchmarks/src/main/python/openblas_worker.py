"""OpenBLAS's side of Bench, through NumPy. It has the one product that memory alone bounds."""

from functools import partial

import numpy as np
from protocol import Call, serve

SIDE = 4096


def product() -> Call:
    random = np.random.default_rng(1)
    vector = random.standard_normal((1, SIDE), np.float32)
    # Column-major, as in BlasWork.
    matrix = random.standard_normal((SIDE, SIDE), np.float32).T
    return partial(np.matmul, vector, matrix, out=np.empty_like(vector))


if __name__ == "__main__":
    # On macOS, NumPy has another BLAS.
    has_openblas = "openblas" in np.show_config(mode="dicts")["Build Dependencies"]["blas"]["name"]
    serve(None, {f"blas gemm-FLOAT-1x{SIDE}x{SIDE}": product} if has_openblas else {})
