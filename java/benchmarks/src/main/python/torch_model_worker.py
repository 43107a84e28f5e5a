"""PyTorch's side of ModelRace, run in its folder. Beside the usual requests, it answers `compare`."""

import itertools
import sys
from collections.abc import Callable

import dl4j_weights
import numpy as np
import torch
from protocol import serve, status_bytes
from torch import nn
from torch_architectures import ARCHITECTURES

LAYOUTS = {"contiguous": torch.contiguous_format, "channels_last": torch.channels_last}
LEARNING_RATE = 1e-4


def laid_out(array: torch.Tensor, layout: torch.memory_format) -> torch.Tensor:
    """Takes one of DL4J's arrays, whose series are rows by symbols by steps. No timed step converts its batch."""
    if array.dim() == 4:
        return array.contiguous(memory_format=layout)
    return (array.permute(2, 0, 1) if array.dim() == 3 else array).contiguous()


def read_batches(path: str, convert: Callable[[torch.Tensor], torch.Tensor]) -> list[torch.Tensor]:
    with np.load(path) as file:
        return [convert(torch.from_numpy(file[key])) for key in file]


def probabilities(network: nn.Module, features: torch.Tensor) -> torch.Tensor:
    with torch.inference_mode():
        return network(features).softmax(-1)


def inference(network: nn.Module, features: list[torch.Tensor]) -> Callable[[], object]:
    batches = itertools.cycle(features)
    return lambda: probabilities(network, next(batches))


def training(network: nn.Module, features: list[torch.Tensor], labels: list[torch.Tensor]) -> Callable[[], float]:
    """As in DL4J, the loss is a sum over a series and a mean over the rows, and each step reads it."""
    network.train()
    adam = torch.optim.Adam(network.parameters(), LEARNING_RATE, fused=True)
    batches = itertools.cycle(zip(features, labels, strict=True))

    def step() -> float:
        batch, classes = next(batches)
        adam.zero_grad()
        total = nn.functional.cross_entropy(network(batch).flatten(0, -2), classes.flatten(), reduction="sum")
        loss = total / classes.shape[-1]
        loss.backward()
        adam.step()
        return float(loss.item())

    return step


def main(architecture: str, mode: str, layout: torch.memory_format, threads: int, job_steps: int) -> None:
    torch.set_num_threads(threads)
    # The first optimiser imports much of PyTorch, which is its runtime and no part of a model's growth.
    torch.optim.Adam([torch.zeros(1, requires_grad=True)])
    idle_bytes = status_bytes("VmRSS")
    network = ARCHITECTURES[architecture]().eval()
    dl4j_weights.load(network, "weights.npz")
    if layout != torch.contiguous_format:
        network.to(memory_format=layout)
    features = read_batches("features.npz", lambda batch: laid_out(batch, layout))

    expected = laid_out(torch.from_numpy(np.load("output.npy")), layout)
    # Measured against the range, outputs that are all alike agree with nothing.
    difference = (probabilities(network, features[0]) - expected).abs().max() / (expected.max() - expected.min())
    answers: dict[str, Callable[[], list[float]]] = {
        "compare": lambda: [dl4j_weights.parameter_count(network), difference.item()],
        "memory": lambda: [idle_bytes, status_bytes("VmHWM")],
    }
    if mode == "inference":
        serve(inference(network, features), answers=answers)
    else:
        labels = read_batches("labels.npz", lambda batch: laid_out(batch, layout).argmax(-1))
        step = training(network, features, labels)
        answers["job"] = lambda: [[step() for _ in range(job_steps)][-1], status_bytes("VmHWM")]
        serve(step, answers=answers)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], LAYOUTS[sys.argv[3]], int(sys.argv[4]), int(sys.argv[5]))
