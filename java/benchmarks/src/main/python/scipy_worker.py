"""SciPy's side of SparseBench, run in its folder."""

import numpy as np
import scipy.sparse
from protocol import serve

loaded, operand = scipy.sparse.load_npz("matrix.npz"), np.load("operand.npy")
# The file's row pointers have 64 bits, which would widen the columns too and slow SciPy down.
matrix = scipy.sparse.csr_array((loaded.data, loaded.indices.astype("i4"), loaded.indptr.astype("i4")), loaded.shape)
np.testing.assert_allclose(matrix @ operand, np.load("product.npy"), rtol=1e-5, strict=True)
serve(lambda: matrix @ operand)
