"""Images as upright 8-bit RGB, however they are stored."""

from collections.abc import Callable
from io import BytesIO

import numpy as np
from PIL import Image, ImageOps

from knfst.data.dataset import Dataset

SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".gif", ".tif", ".tiff", ".webp", ".ppm", ".pgm")
_FORMATS = ("JPEG", "PNG", "BMP", "GIF", "TIFF", "WEBP", "PPM")


def decode(content: bytes) -> Image.Image:
    """What is transparent turns white."""
    image = ImageOps.exif_transpose(Image.open(BytesIO(content), formats=_FORMATS))
    if image.mode[0] in "IF":  # Pillow's own conversion clips these at 255
        levels = np.asarray(image, dtype=float) / (1 / 255 if image.mode == "F" else 257)
        if not 0 <= levels.min() <= levels.max() < 255.5:
            raise ValueError("its values are outside 0 to 65535, or 0 to 1 for floats")
        image = Image.fromarray(levels.round().astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("RGB")


def grey_levels(dataset: Dataset) -> np.ndarray:
    """A table's rows as 8-bit images. The full range of its pixels is part of its format."""
    assert dataset.image_shape is not None
    low, high = float(dataset.values.min()), float(dataset.values.max())
    levels = dataset.values
    if levels.dtype != np.uint8:
        levels = ((levels - low) * (255 / (high - low))).round().astype(np.uint8)
    return levels.reshape(-1, *dataset.image_shape)


def image_source(dataset: Dataset) -> Callable[[int], Image.Image]:
    """A function from a row's number to its image."""
    encoded, offsets = dataset.encoded, dataset.offsets
    if encoded is None or offsets is None:
        levels = grey_levels(dataset)
        return lambda row: Image.fromarray(levels[row]).convert("RGB")
    return lambda row: decode(encoded[offsets[row] : offsets[row + 1]].tobytes())
