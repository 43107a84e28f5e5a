"""PyTorch's side of Bench, by the labels of the Java work."""

from collections.abc import Callable
from functools import partial

import torch
import torch_networks
from protocol import Call, serve

Pair = Callable[[torch.Tensor, torch.Tensor], Call]
PRODUCTS = [(64, 64, 64), (48, 784, 400), (1, 900, 900), (1000, 1000, 1000)]


def matrix() -> torch.Tensor:
    return torch.randn(1500, 700)


def column_major(tensor: torch.Tensor) -> torch.Tensor:
    return tensor.t().contiguous().t()


SMALL: dict[str, Pair] = {
    "addi": lambda a, b: partial(a.add_, b),
    "muli-scalar": lambda a, b: partial(a.mul_, -1.0),
    "add": lambda a, b: partial(a.add, b),
    "addiRowVector": lambda a, b: partial(a.add_, b[:1]),
    "sumNumber": lambda a, b: lambda: a.sum().item(),
    "max-axis": lambda a, b: partial(a.amax, 1),
    "mmul": lambda a, b: partial(a.mm, b.t().contiguous()),
    "create": lambda a, b: partial(torch.zeros, 3, 7),
    "dup": lambda a, b: a.clone,
    "view": lambda a, b: partial(a.narrow, 1, 2, 3),
    "transpose": lambda a, b: a.t,
    "tanh-op": lambda a, b: partial(torch.tanh, a, out=b),
}

LARGE: dict[str, Pair] = {
    "add-into": lambda x, z: partial(torch.add, x, matrix(), out=z),
    "add-mixed-order": lambda x, z: partial(torch.add, x, column_major(matrix()), out=z),
    "addRowVector": lambda x, z: partial(x.add_, z[:1].clone()),
    "exp": lambda x, z: partial(torch.exp, x, out=z),
    "tanh": lambda x, z: partial(torch.tanh, x, out=z),
    "sum": lambda x, z: lambda: x.sum().item(),
    "sum-axis0": lambda x, z: partial(x.sum, 0),
    "std-axis1": lambda x, z: partial(x.std, 1),
    "argMax-axis1": lambda x, z: partial(x.argmax, 1),
    "softmax": lambda x, z: partial(torch.softmax, x, 1, out=z),
    "assign-c-to-f": lambda x, z: partial(column_major(z).copy_, x),
    "cast-half": lambda x, z: partial(z.half().copy_, x),
    "randn": lambda x, z: z.normal_,
    "im2col": lambda x, z: partial(torch.nn.functional.unfold, torch.rand(32, 16, 24, 24), 3, padding=1),
    "sort": lambda x, z: torch.randn(200_000).sort,
}


def on_small(pair: Pair) -> Call:
    return pair(torch.rand(3, 7), torch.rand(3, 7))


def on_large(pair: Pair) -> Call:
    return pair(matrix(), matrix())


def product(dtype: torch.dtype, rows: int, inner: int, columns: int) -> Call:
    a, b, c = (
        torch.randn(sides[::-1], dtype=dtype).t() for sides in [(rows, inner), (inner, columns), (rows, columns)]
    )
    return partial(torch.mm, a, b, out=c)


SET_UPS: dict[str, Callable[[], Call]] = {
    **{f"small {name}": partial(on_small, pair) for name, pair in SMALL.items()},
    **{f"large {name}": partial(on_large, pair) for name, pair in LARGE.items()},
    **{
        f"blas gemm-{name}-{rows}x{inner}x{columns}": partial(product, dtype, rows, inner, columns)
        for name, dtype in [("FLOAT", torch.float32), ("DOUBLE", torch.float64)]
        for rows, inner, columns in PRODUCTS
    },
    "blas gemm-FLOAT-1x4096x4096": partial(product, torch.float32, 1, 4096, 4096),
    "blas getrf-600": lambda: partial(torch.linalg.lu_factor, column_major(torch.randn(600, 600))),
    "program MLP": torch_networks.mlp,
    "program LeNet": torch_networks.lenet,
    "program LSTM-training": torch_networks.lstm,
}

if __name__ == "__main__":
    serve(None, SET_UPS)
