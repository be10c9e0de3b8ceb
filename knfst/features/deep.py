"""Embeddings from a pretrained vision model."""

from pathlib import Path

import numpy as np
import torch
from PIL import Image
from transformers import AutoImageProcessor, AutoModel

from knfst.data.dataset import Dataset
from knfst.errors import InputError
from knfst.features.batches import describe_all


def embed(dataset: Dataset, target: Path, *, threads: int, weights: dict[str, str]) -> None:
    """The model's pooled output or, where its checkpoint has no pooler, its class token."""
    torch.set_num_threads(threads)
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    source = {"local_files_only": True, "trust_remote_code": False}
    try:
        processor = AutoImageProcessor.from_pretrained(weights["folder"], backend="pil", **source)
        model, loading = AutoModel.from_pretrained(
            weights["folder"], use_safetensors=True, output_loading_info=True, **source
        )
    except (OSError, ValueError) as error:
        raise InputError(f"{weights['model']!r} is no usable image model: {error}") from None
    untrained = sorted(key for key in loading["missing_keys"] if "num_batches_tracked" not in key)
    if random := [key for key in untrained if "pooler" not in key]:
        raise InputError(f"{weights['model']!r} has no weights for {random[0]}.")
    model = getattr(model, "vision_model", model).float().to(device).eval()

    def describe(images: list[Image.Image]) -> np.ndarray:
        inputs = processor(images=images, return_tensors="pt", input_data_format="channels_last")
        with torch.inference_mode():
            output = model(pixel_values=inputs["pixel_values"].to(device))
        pooled = None if untrained else getattr(output, "pooler_output", None)
        if pooled is None:
            states = output.last_hidden_state
            pooled = states[:, 0] if states.ndim == 3 else states.mean(dim=(2, 3))
        return np.asarray(pooled.flatten(1).cpu())

    describe_all(dataset, target, describe, workers=1)
