"""PyTorch's side of GpuBench. Its arguments are a kind of work and a size. It answers as the Java worker does."""

import sys
from collections.abc import Callable

import torch
from protocol import serve
from torch_networks import lenet


def copy(length: int) -> Callable[[], object]:
    source, target = torch.rand(length), torch.empty(length)
    return lambda: target.copy_(source)


def gemm(side: int, dtype: torch.dtype) -> Callable[[], object]:
    a, b, c = (torch.randn(side, side, dtype=dtype) for _ in range(3))
    return lambda: torch.mm(a, b, out=c)


def main(work: str, size: int) -> None:
    torch.set_default_device("cuda")
    makers: dict[str, Callable[[], Callable[[], object]]] = {
        "copy": lambda: copy(size),
        "gemm_float": lambda: gemm(size, torch.float32),
        "gemm_half": lambda: gemm(size, torch.float16),
        "lenet": lenet,
    }
    call = makers[work]()
    serve(lambda: (call(), torch.cuda.synchronize()))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
