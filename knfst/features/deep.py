"""Embeddings of images from a pretrained model."""

from typing import Any

import numpy as np
import torch
import transformers

from knfst.data.dataset import Dataset
from knfst.data.images.pixels import ValueRange, eight_bit, fills_format
from knfst.data.payloads import ImageFiles
from knfst.errors import InputError
from knfst.features.batches import Describer, Images
from knfst.features.pretrained import LOCAL, load_model, loading
from knfst.features.weights import Weights

_CLASS_TOKENS = ("cls_token", "class_token", "class_embedding")


def embed(*, weights: Weights, threads: int, value_range: ValueRange | None) -> Describer:
    with loading(weights, "images") as config:
        network = _Network(weights, config, threads)
        trial = np.random.default_rng(0).integers(256, size=(64, 64, 3), dtype=np.uint8)
        first, second = (network.embeddings([eight_bit(trial)]) for _ in range(2))
        if not np.allclose(first, second, atol=1e-4 * np.abs(first).max()):
            raise ValueError("its output for one image changes from call to call.")

    def describe(images: Images) -> np.ndarray:
        return network.embeddings([eight_bit(image, value_range) for image in images])

    def check(dataset: Dataset) -> None:
        if isinstance(dataset.payload, ImageFiles) and not (value_range or fills_format(dataset)):
            raise InputError(
                f"The model {weights['model']!r} takes 8-bit images, and these have more bits, "
                "with values far from their format's range. Give the feature the values of black "
                "and white, such as `value_range: [0, 4095]` for a 12-bit camera."
            )

    return Describer(describe, has_threads=True, check=check)


class _Network:
    """A model with its preprocessing, and the embedding that is usual for its family."""

    def __init__(self, weights: Weights, config: Any, threads: int) -> None:
        if config.is_encoder_decoder:
            raise ValueError("its output describes objects or words, and not the whole image.")
        if config.model_type == "timm_wrapper" and config.model_args:
            config.model_args.pop("num_classes", None)  # the wrapper passes its own
        if config.model_type == "vit_mae":
            config.mask_ratio = 0.0
        # AutoModel would load an image tower that was saved alone without its projection.
        projected = [name for name in config.architectures or [] if name.endswith("WithProjection")]
        loader = getattr(transformers, projected[0] if projected else "AutoModel")
        self.processor = transformers.AutoImageProcessor.from_pretrained(
            weights["folder"], backend="pil", **LOCAL
        )
        self.model, self.has_pooler = load_model(loader, weights, config, threads)
        self.is_paired = hasattr(self.model, "get_text_features")
        if not (self.is_paired or projected):
            self.model = getattr(self.model, "vision_model", self.model)
        names = (name for name, _ in self.model.named_parameters())
        self.has_class_token = any(name.endswith(_CLASS_TOKENS) for name in names)

    def embeddings(self, images: list[Any]) -> np.ndarray:
        # One image at a time, since some processors pad to the largest image of a batch.
        is_timm = self.model.config.model_type == "timm_wrapper"
        layout = {} if is_timm else {"input_data_format": "channels_last"}
        inputs = [self.processor(images=image, return_tensors="pt", **layout) for image in images]
        if len({each["pixel_values"].shape for each in inputs}) == 1:
            inputs = [{key: torch.cat([each[key] for each in inputs]) for key in inputs[0]}]
        with torch.inference_mode():
            return np.concatenate([self._pooled(each).flatten(1).cpu().numpy() for each in inputs])

    def _pooled(self, inputs: Any) -> Any:
        inputs = {key: tensor.to(self.model.device) for key, tensor in inputs.items()}
        if self.is_paired:  # CLIP and its kin: the space that images share with texts
            output = self.model.get_image_features(**inputs)
            return getattr(output, "pooler_output", output)
        if self.model.config.model_type == "vit_mae":  # unmasked, it still shuffles the patches
            order = torch.arange(self.model.embeddings.patch_embeddings.num_patches)
            inputs["noise"] = order.expand(len(inputs["pixel_values"]), -1).to(self.model.device)
        output = self.model(**inputs)
        if "image_embeds" in output:
            return output.image_embeds
        if "pooler_output" in output and self.has_pooler:
            return output.pooler_output
        states = output.last_hidden_state
        if states.ndim == 4:
            return states.mean(dim=(2, 3))
        return states[:, 0] if self.has_class_token else states.mean(dim=1)
