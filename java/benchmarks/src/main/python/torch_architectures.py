"""The networks of Architectures.java and Encoder.java, with the same layers in the same order. Each gives logits."""

from collections.abc import Callable

import torch
from torch import nn

PHOTO_CLASSES, THUMBNAIL_CLASSES, SYMBOLS = 1000, 10, 96
NORM_EPSILON = 1e-12


def relu() -> nn.Module:
    return nn.ReLU(inplace=True)


def normalised(inputs: int, outputs: int, kernel: int, stride: int = 1, groups: int = 1) -> list[nn.Module]:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, groups=groups, bias=False)
    return [convolution, nn.BatchNorm2d(outputs)]


def photo_head(channels: int) -> list[nn.Module]:
    return [nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(channels, PHOTO_CLASSES)]


class Bottleneck(nn.Module):  # type: ignore[misc]  # The type checker runs without PyTorch.
    def __init__(self, inputs: int, width: int, stride: int) -> None:
        super().__init__()
        self.branch = nn.Sequential(
            *(*normalised(inputs, width, 1, stride), relu()),
            *(*normalised(width, width, 3), relu()),
            *normalised(width, 4 * width, 1),
        )
        projects = inputs != 4 * width
        self.shortcut = nn.Sequential(*normalised(inputs, 4 * width, 1, stride)) if projects else nn.Identity()

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        return self.branch(images).add_(self.shortcut(images)).relu_()


def resnet50() -> nn.Module:
    channels = 64
    layers = [*normalised(3, channels, 7, 2), relu(), nn.MaxPool2d(3, 2, 1)]
    for stage, blocks in enumerate([3, 4, 6, 3]):
        width = 64 << stage
        for block in range(blocks):
            layers.append(Bottleneck(channels, width, 2 if stage > 0 and block == 0 else 1))
            channels = 4 * width
    return nn.Sequential(*layers, *photo_head(channels))


def mobilenet() -> nn.Module:
    channels = 32
    layers = [*normalised(3, channels, 3, 2), relu()]
    for width in [64, 128, 128, 256, 256, 512, 512, 512, 512, 512, 512, 1024, 1024]:
        stride = 2 if width > channels >= 64 else 1
        layers += [*normalised(channels, channels, 3, stride, groups=channels), relu()]
        layers += [*normalised(channels, width, 1), relu()]
        channels = width
    return nn.Sequential(*layers, *photo_head(channels))


def vgg() -> nn.Module:
    layers = []
    for inputs, width in [(3, 64), (64, 128), (128, 256)]:
        layers += [nn.Conv2d(inputs, width, 3, padding=1), relu()]
        layers += [nn.Conv2d(width, width, 3, padding=1), relu(), nn.MaxPool2d(2)]
    return nn.Sequential(*layers, nn.Flatten(), nn.Linear(256 * 4 * 4, 256), relu(), nn.Linear(256, THUMBNAIL_CLASSES))


class Lstm(nn.Module):  # type: ignore[misc]
    """Its texts are steps by rows by symbols."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.LSTM(SYMBOLS, 256, 2)
        self.head = nn.Linear(256, SYMBOLS)

    def forward(self, texts: torch.Tensor) -> torch.Tensor:
        return self.head(self.layers(texts)[0])


class EncoderLayer(nn.Module):  # type: ignore[misc]
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.projections = nn.ModuleList(nn.Linear(width, width) for _ in range(3))
        self.mixing = nn.Linear(width, width)
        self.first_norm = nn.LayerNorm(width, NORM_EPSILON)
        self.perceptron = nn.Sequential(nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, width))
        self.second_norm = nn.LayerNorm(width, NORM_EPSILON)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        heads = [project(x).unflatten(-1, (self.heads, -1)).transpose(1, 2) for project in self.projections]
        mixed = nn.functional.scaled_dot_product_attention(*heads).transpose(1, 2).flatten(2)
        x = self.first_norm(x + self.mixing(mixed))
        return self.second_norm(x + self.perceptron(x))


class Encoder(nn.Module):  # type: ignore[misc]
    """Its texts are rows by tokens."""

    def __init__(self) -> None:
        super().__init__()
        self.table = nn.Embedding(30_522, 384).requires_grad_(False)
        self.places = nn.Embedding(128, 384)
        self.layers = nn.Sequential(*(EncoderLayer(384, 12) for _ in range(6)))
        self.head = nn.Linear(384, 10)

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        return self.head(self.layers(self.table(tokens) + self.places.weight).mean(1))


ARCHITECTURES: dict[str, Callable[[], nn.Module]] = {
    "ResNet50": resnet50,
    "MobileNet": mobilenet,
    "VGG": vgg,
    "LSTM-256": Lstm,
    "encoder": Encoder,
}
