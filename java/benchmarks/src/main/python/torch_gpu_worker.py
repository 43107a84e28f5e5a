"""PyTorch's side of GpuBench. Its arguments are whether it may use TF32, and the labels of the work to come."""

import functools
import sys
from collections.abc import Callable

import torch
import torch_model_worker
from protocol import Call, serve
from torch_architectures import ARCHITECTURES, SYMBOLS
from torch_networks import lenet

TEXT_LENGTH, PHOTO_SIDE, PHOTO_CLASSES, BATCHES = 100, 224, 1000, 4


def copy(length: str) -> Call:
    source, target = torch.rand(int(length)), torch.empty(int(length))
    return lambda: target.copy_(source)


def gemm(side: str, dtype: str) -> Call:
    a, b, c = (torch.randn(int(side), int(side), dtype=getattr(torch, dtype)) for _ in range(3))
    return lambda: torch.mm(a, b, out=c)


def training(architecture: str, batch: str, layout_name: str) -> Call:
    rows, layout = int(batch), torch_model_worker.LAYOUTS[layout_name]
    network = ARCHITECTURES[architecture]()
    if architecture == "ResNet50":
        network.to(memory_format=layout)
        shape, labelled, classes = [rows, 3, PHOTO_SIDE, PHOTO_SIDE], [rows], PHOTO_CLASSES
    else:
        shape, labelled, classes = [TEXT_LENGTH, rows, SYMBOLS], [TEXT_LENGTH, rows], SYMBOLS
    features = [torch.rand(shape).contiguous(memory_format=layout) for _ in range(BATCHES)]
    return torch_model_worker.training(network, features, [torch.randint(classes, labelled) for _ in features])


def set_up(label: str) -> Call:
    makers: dict[str, Callable[..., Call]] = {"copy": copy, "gemm": gemm, "lenet": lenet, "training": training}
    kind, *arguments = label.split()
    with torch.device("cuda"):
        call = makers[kind](*arguments)

    def call_and_wait() -> None:
        call()
        torch.cuda.synchronize()

    return call_and_wait


def main(uses_tf32: bool, labels: list[str]) -> None:
    torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = uses_tf32
    serve(None, {label: functools.partial(set_up, label) for label in labels})


if __name__ == "__main__":
    main(sys.argv[1] == "true", sys.argv[2:])
