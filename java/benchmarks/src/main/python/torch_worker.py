"""PyTorch's side of GpuBench. Its arguments are a kind of work and a size. It answers as the Java worker does."""

import itertools
import sys
from collections.abc import Callable

import torch
from protocol import serve
from torch import nn

BATCH, BATCHES = 64, 8


def copy(length: int) -> Callable[[], object]:
    source, target = torch.rand(length), torch.empty(length)
    return lambda: target.copy_(source)


def gemm(side: int, dtype: torch.dtype) -> Callable[[], object]:
    a, b, c = (torch.randn(side, side, dtype=dtype) for _ in range(3))
    return lambda: torch.mm(a, b, out=c)


def lenet() -> Callable[[], object]:
    """The network of the Java example, in eager mode. As there, the batches stay on the GPU and each score is read."""
    network = nn.Sequential(
        *(nn.Conv2d(1, 20, 5), nn.ReLU(), nn.MaxPool2d(2)),
        *(nn.Conv2d(20, 50, 5), nn.ReLU(), nn.MaxPool2d(2)),
        *(nn.Flatten(), nn.Linear(800, 500), nn.ReLU(), nn.Linear(500, 10)),
    )
    adam = torch.optim.Adam(network.parameters(), 1e-3)
    batches = itertools.cycle([(torch.rand(BATCH, 1, 28, 28), torch.randint(10, (BATCH,))) for _ in range(BATCHES)])

    def step() -> float:
        images, labels = next(batches)
        adam.zero_grad()
        loss = nn.functional.cross_entropy(network(images), labels)
        loss.backward()
        adam.step()
        return float(loss.item())

    return step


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
