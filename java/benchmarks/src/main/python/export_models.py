"""Saves pretrained models as ONNX files, each with inputs and onnxruntime's outputs as safetensors.

MiniLM is on Hugging Face as ONNX already. PyTorch exports the others, with axes that may vary.
"""

import shutil
import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import onnxruntime
import torch
import transformers
from huggingface_hub import hf_hub_download
from safetensors.torch import save_file

Inputs = dict[str, torch.Tensor]
OPSET = 17


def tokens(examples: int, length: int) -> Inputs:
    ids = torch.randint(1000, 20_000, (examples, length))
    mask = torch.ones_like(ids)
    mask[1:, -length // 4 :] = 0
    return {"input_ids": ids, "attention_mask": mask}


def segments(examples: int, length: int) -> Inputs:
    return tokens(examples, length) | {"token_type_ids": torch.zeros(examples, length, dtype=torch.int64)}


def save_case(folder: Path, name: str, inputs: Inputs) -> None:
    session = onnxruntime.InferenceSession(folder / f"{name}.onnx")
    results = session.run(None, {key: value.numpy() for key, value in inputs.items()})
    outputs = {port.name: torch.from_numpy(it) for port, it in zip(session.get_outputs(), results, strict=True)}
    save_file(inputs, folder / f"{name}.inputs.safetensors")
    save_file(outputs, folder / f"{name}.outputs.safetensors")


def copy_minilm(folder: Path, name: str, file: str, inputs: Inputs) -> None:
    shutil.copyfile(hf_hub_download("Xenova/all-MiniLM-L6-v2", f"onnx/{file}.onnx"), folder / f"{name}.onnx")
    save_case(folder, name, inputs)


def export(folder: Path, name: str, model: Any, inputs: Inputs, **options: bool) -> None:
    """Only the model's first output is kept."""
    forward: Callable[..., Any] = model.eval().forward
    model.forward = lambda *values: forward(**dict(zip(inputs, values, strict=True)), **options)[0]
    axes = {key: {0: "batch"} | ({1: key} if value.dim() == 2 else {}) for key, value in inputs.items()}
    torch.onnx.export(
        model,
        tuple(inputs.values()),
        folder / f"{name}.onnx",
        input_names=list(inputs),
        dynamic_axes=axes,
        opset_version=OPSET,
        dynamo=False,
    )
    save_case(folder, name, inputs)


def main(folder: Path) -> None:
    warnings.simplefilter("ignore")
    torch.manual_seed(1)
    folder.mkdir(parents=True, exist_ok=True)
    copy_minilm(folder, "MiniLM-1x16", "model", segments(1, 16))
    copy_minilm(folder, "MiniLM-8x128", "model", segments(8, 128))
    copy_minilm(folder, "MiniLM-int8-8x128", "model_quantized", segments(8, 128))
    photo = {"pixel_values": torch.randn(1, 3, 224, 224)}
    classifier = transformers.AutoModelForImageClassification.from_pretrained
    export(folder, "ResNet-50", classifier("microsoft/resnet-50"), photo)
    export(folder, "ViT-base", classifier("google/vit-base-patch16-224"), photo)
    export(
        folder, "BERT-base", transformers.AutoModel.from_pretrained("google-bert/bert-base-uncased"), segments(2, 64)
    )
    writer = transformers.AutoModelForCausalLM.from_pretrained("distilbert/distilgpt2")
    export(folder, "distilgpt2", writer, tokens(1, 16), use_cache=False)
    listener = transformers.WhisperForConditionalGeneration.from_pretrained("openai/whisper-tiny")
    speech = {"input_features": torch.randn(1, 80, 3000), "decoder_input_ids": tokens(1, 8)["input_ids"]}
    export(folder, "Whisper-tiny", listener, speech, use_cache=False)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
