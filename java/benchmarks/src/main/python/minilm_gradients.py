"""Saves PyTorch's gradients of MiniLM under the ONNX file's names, and its losses as plain SGD goes on.

The loss is the mean square of the difference between the last hidden state and a random target.
"""

import sys
from pathlib import Path

import onnx
import torch
import transformers
from onnx import numpy_helper
from safetensors.torch import save_file

STEPS = 3
LEARNING_RATE = 0.05


def by_file_names(model: torch.nn.Module, file: Path) -> dict[str, torch.Tensor]:
    """The exporter transposed and renamed the weights of products, so they are found by their values."""
    parameters = dict(model.named_parameters())
    gradients = {}
    for tensor in onnx.load(file).graph.initializer:
        values = torch.tensor(numpy_helper.to_array(tensor))
        if tensor.name in parameters:
            gradient = parameters[tensor.name].grad
        elif values.is_floating_point():
            (twin,) = (it for it in parameters.values() if it.dim() == 2 and torch.equal(it.T, values))
            gradient = twin.grad
        else:
            continue
        assert gradient is not None
        gradients[tensor.name] = (gradient if tensor.name in parameters else gradient.T).contiguous().clone()
    return gradients


def main(file: Path, folder: Path) -> None:
    torch.manual_seed(1)
    folder.mkdir(parents=True, exist_ok=True)
    model = transformers.AutoModel.from_pretrained("sentence-transformers/all-MiniLM-L6-v2").eval()
    ids = torch.randint(1000, 1040, (3, 20))
    mask = torch.ones_like(ids)
    mask[1:, -6:] = 0
    inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": torch.randint(0, 2, ids.shape)}
    target = torch.randn(*ids.shape, model.config.hidden_size)
    optimiser = torch.optim.SGD(model.parameters(), LEARNING_RATE)
    losses = []
    for step in range(STEPS + 1):
        optimiser.zero_grad()
        loss = (model(**inputs)[0] - target).square().mean()
        loss.backward()
        if step == 0:
            save_file(by_file_names(model, file), folder / "gradients.safetensors")
        optimiser.step()
        losses.append(loss.item())
    save_file(inputs | {"target": target}, folder / "batch.safetensors")
    course = {"losses": torch.tensor(losses), "learning rate": torch.tensor(LEARNING_RATE)}
    save_file(course, folder / "course.safetensors")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
