"""Gives a PyTorch network the weights of our network that has its layers in the same order."""

import itertools
from collections.abc import Iterator

import numpy as np
import torch
from torch import nn

# One layer's parameters, by DL4J's names.
Layer = dict[str, torch.Tensor]


def layers_in(path: str) -> Iterator[Layer]:
    """Reads a layer at a time, so that the file adds nothing to the peak memory. A key is LAYER_PARAMETER."""
    with np.load(path) as file:
        for _, keys in itertools.groupby(file, lambda key: key.rpartition("_")[0]):
            yield {key.rpartition("_")[2]: torch.from_numpy(file[key]) for key in keys}


def assign(target: torch.Tensor, source: torch.Tensor) -> None:
    if target.shape != source.shape:
        raise ValueError(f"PyTorch has a parameter of {target.shape} where DL4J has {source.shape}")
    target.detach().copy_(source)


def load_convolution(convolution: nn.Conv2d, layer: Layer) -> None:
    # DL4J's depthwise weights are rows by columns by channels by 1.
    assign(convolution.weight, layer["W"].permute(2, 3, 0, 1) if convolution.groups > 1 else layer["W"])
    if "b" in layer:
        assign(convolution.bias, layer["b"].flatten())


def load_norm(norm: nn.BatchNorm2d, layer: Layer) -> None:
    assign(norm.weight, layer["gamma"].flatten())
    assign(norm.bias, layer["beta"].flatten())
    assign(norm.running_mean, layer["mean"].flatten())
    assign(norm.running_var, 100 ** layer["log10stdev"].flatten())


def load_dense(dense: nn.Linear, layer: Layer) -> None:
    assign(dense.weight, layer["W"].t())
    assign(dense.bias, layer["b"].flatten())


def load_layer_norm(norm: nn.LayerNorm, layer: Layer) -> None:
    assign(norm.weight, layer["gamma"])
    assign(norm.bias, layer["beta"])


def reordered_gates(rows: torch.Tensor) -> torch.Tensor:
    candidate, forget, output, admit = rows.chunk(4)
    return torch.cat([admit, forget, candidate, output])


def load_lstm(lstm: nn.LSTM, layers: Iterator[Layer]) -> None:
    for input_weights, recurrent_weights, bias, second_bias in lstm.all_weights:
        layer = next(layers)
        assign(input_weights, reordered_gates(layer["W"].t()))
        assign(recurrent_weights, reordered_gates(layer["RW"].t()))
        assign(bias, reordered_gates(layer["b"].flatten()))
        # DL4J has one bias. Training two would move their sum twice as fast.
        second_bias.requires_grad_(False).zero_()


def load(network: nn.Module, path: str) -> None:
    layers = layers_in(path)
    for module in network.modules():
        if isinstance(module, nn.Conv2d):
            load_convolution(module, next(layers))
        elif isinstance(module, nn.BatchNorm2d):
            load_norm(module, next(layers))
        elif isinstance(module, nn.Linear):
            load_dense(module, next(layers))
        elif isinstance(module, nn.LayerNorm):
            load_layer_norm(module, next(layers))
        elif isinstance(module, nn.Embedding):
            assign(module.weight, next(layers)["W"])
        elif isinstance(module, nn.LSTM):
            load_lstm(module, layers)


def parameter_count(network: nn.Module) -> int:
    """Counts as DL4J does: what is trained, and the running statistics."""
    trained = [values for values in network.parameters() if values.requires_grad]
    statistics = [values for values in network.buffers() if values.is_floating_point()]
    return sum(values.numel() for values in trained + statistics)
