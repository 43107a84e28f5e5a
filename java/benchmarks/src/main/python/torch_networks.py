"""The benchmark's networks in PyTorch's eager mode, on the default device."""

import itertools
from collections.abc import Callable

import torch
from protocol import Call
from torch import nn

BATCHES, LETTERS = 8, 64


def training(
    network: nn.Module,
    logits: Callable[[torch.Tensor], torch.Tensor],
    shape: tuple[int, ...],
    labels: tuple[int, int],
    decay: float = 0,
) -> Call:
    """Labels are given as their number in a batch and the number of classes. As in Java, each score is read."""
    adam = torch.optim.Adam(network.parameters(), 1e-3, weight_decay=decay)
    batches = itertools.cycle([(torch.rand(shape), torch.randint(labels[1], labels[:1])) for _ in range(BATCHES)])

    def step() -> float:
        features, classes = next(batches)
        adam.zero_grad()
        loss = nn.functional.cross_entropy(logits(features), classes)
        loss.backward()
        adam.step()
        return float(loss.item())

    return step


def mlp() -> Call:
    network = nn.Sequential(
        *(nn.Dropout(0.1), nn.Linear(30, 64), nn.ReLU()),
        *(nn.Dropout(0.1), nn.Linear(64, 32), nn.ReLU()),
        *(nn.Dropout(0.1), nn.Linear(32, 4)),
    )
    return training(network, network, (32, 30), (32, 4), decay=1e-4)


def lenet() -> Call:
    network = nn.Sequential(
        *(nn.Conv2d(1, 20, 5), nn.ReLU(), nn.MaxPool2d(2)),
        *(nn.Conv2d(20, 50, 5), nn.ReLU(), nn.MaxPool2d(2)),
        *(nn.Flatten(), nn.Linear(800, 500), nn.ReLU(), nn.Linear(500, 10)),
    )
    return training(network, network, (64, 1, 28, 28), (64, 10))


def lstm() -> Call:
    layers, output = nn.LSTM(LETTERS, 128, 2), nn.Linear(128, LETTERS)
    both = nn.ModuleList([layers, output])
    return training(both, lambda text: output(layers(text)[0]).flatten(0, 1), (25, 32, LETTERS), (25 * 32, LETTERS))
