"""SciPy's side of SparseBench, run in its folder. For each number of milliseconds that it reads, it prints ns a call."""

import sys
import time

import numpy as np
import scipy.sparse

loaded, operand = scipy.sparse.load_npz("matrix.npz"), np.load("operand.npy")
# The file's row pointers have 64 bits, which would widen the columns too and slow SciPy down.
matrix = scipy.sparse.csr_array((loaded.data, loaded.indices.astype("i4"), loaded.indptr.astype("i4")), loaded.shape)
np.testing.assert_allclose(matrix @ operand, np.load("product.npy"), rtol=1e-5, strict=True)

for millis in sys.stdin:
    start, calls, elapsed = time.perf_counter_ns(), 0, 0
    while elapsed < int(millis) * 1_000_000:
        matrix @ operand
        calls, elapsed = calls + 1, time.perf_counter_ns() - start
    print("nanoseconds", elapsed / calls, flush=True)
