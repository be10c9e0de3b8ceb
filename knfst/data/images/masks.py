"""Telling the defect masks of an inspection dataset from its photos."""

import re
from collections import defaultdict
from pathlib import PurePosixPath

import numpy as np

from knfst.data.images.mapped import Content
from knfst.data.images.pixels import decode

SAMPLE = 20  # images that tell whether a dataset holds photos
MASK_WORD = "(?:masks?|gt|ground[_ -]?truth|labels?|annotations?)"
_NAMED_MASK = re.compile(f"(?i)(?:^|[/_. -]){MASK_WORD}(?:/|$)")


def is_mask(name: PurePosixPath, content: Content) -> bool:
    """The name alone does not tell, since `mask` may be a class of photos."""
    return bool(_NAMED_MASK.search(str(name.with_suffix("")))) and _is_flat(name, content)


def masks_among(files: dict[PurePosixPath, Content]) -> set[PurePosixPath]:
    """The images that `is_mask` finds, and masks named like a photo but for their suffix."""
    masks = {name for name, content in files.items() if is_mask(name, content)}
    by_stem = defaultdict(list)
    for name in files:
        by_stem[name.with_suffix("")].append(name)
    for twins in (names for names in by_stem.values() if len(names) > 1):
        flat = [name for name in twins if _is_flat(name, files[name])]
        masks.update(flat if len(flat) < len(twins) else [])
    others = sorted(files.keys() - masks)
    sample = {name: files[name] for name in others[:: len(others) // SAMPLE + 1]}
    return masks if masks and are_photos(sample) else set()


def are_photos(files: dict[PurePosixPath, Content]) -> bool:
    """Among drawings or symbols, which all look like masks, a folder such as `gt` is a class."""
    return 2 * sum(not _is_flat(name, content) for name, content in files.items()) > len(files)


def _is_flat(name: PurePosixPath, content: Content) -> bool:
    """Whether three levels make up nearly all of the image."""
    counts = np.sort(np.unique(decode(content, str(name)).max(axis=2), return_counts=True)[1])
    return bool(counts[-3:].sum() >= 0.95 * counts.sum())
