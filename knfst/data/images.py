"""A folder or archive of images, with one folder for each class."""

import unicodedata
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path, PurePosixPath

import numpy as np
from PIL import Image, ImageOps
from tqdm import tqdm

from knfst.data.dataset import TEST, TRAIN, Dataset, first_equal, side_named
from knfst.data.members import read_members
from knfst.data.pixels import SUFFIXES, decode
from knfst.errors import InputError

THUMBNAIL = (48, 48)
Names = dict[PurePosixPath, tuple[str, ...]]


def read_images(
    paths: list[Path],
    skip: Sequence[str] = (),
    class_depth: int = 1,
    max_gigabytes: float = 8,
    inner: str | None = None,
) -> Dataset:
    """Folders that only wrap the classes are passed through; `train` and `test` are a division."""

    def wanted(name: PurePosixPath) -> bool:
        hidden = any(part.startswith((".", "__MACOSX")) for part in name.parts)
        skipped = any(f"/{str(each).strip('/')}/" in f"/{name}/" for each in skip)
        return name.suffix.lower() in SUFFIXES and not hidden and not skipped

    files, others = read_members(paths[0], wanted, max_gigabytes, inner)
    parts = _unwrapped({name: name.parts for name in sorted(files)}, class_depth)
    sides = {side_named(own[0]) for own in parts.values() if len(own) > 2}
    divided = {TRAIN, TEST} <= sides
    if divided and None in sides:
        raise InputError("it has other folders beside train and test. List them under `skip`.")
    parts = {name: own for name, own in parts.items() if len(own) > class_depth + divided}
    if not parts:
        raise InputError(f"it has no images ({', '.join(SUFFIXES)}) in a folder for each class.")
    ids = ["/".join(own) for own in parts.values()]
    labels = ["/".join(own[divided : divided + class_depth]) for own in parts.values()]
    progress = tqdm(zip(ids, parts, strict=True), "Images", len(ids), mininterval=5, delay=5)
    hashes, thumbnails = zip(*(_examined(id, files[name]) for id, name in progress), strict=True)
    strays = others + len(files) - len(parts)
    division = [side_named(own[0]) for own in parts.values()]
    return Dataset(
        np.empty((len(ids), 0)),
        np.array([unicodedata.normalize("NFC", label) for label in labels]),
        "images",
        ids=np.array(ids),
        divisions=np.array([division], dtype=np.int8) if divided else None,
        copies=first_equal(hashes),
        offsets=np.cumsum([0, *(len(files[name]) for name in parts)]),
        encoded=np.frombuffer(b"".join(files[name] for name in parts), np.uint8),
        thumbnails=np.stack(thumbnails),
        card={"dropped": [f"Stray or skipped files: {strays}."] if strays else []},
    )


def _unwrapped(parts: Names, class_depth: int) -> Names:
    while True:
        inside = {name: own for name, own in parts.items() if len(own) > 1}
        deeper = any(len(own) > class_depth + 1 for own in inside.values())
        if not deeper or len({own[0] for own in inside.values()}) != 1:
            return parts
        parts = {name: own[1:] for name, own in inside.items()}


def _examined(name: str, content: bytes) -> tuple[str, np.ndarray]:
    """A hash of the pixels, which finds copies in other formats too, and a thumbnail."""
    try:
        image = decode(content)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        cause = "it is no image" if isinstance(error, Image.UnidentifiedImageError) else error
        raise InputError(f"{name!r} cannot be read: {cause}. Delete it, or `skip` it.") from None
    digest = sha256(image.tobytes()).hexdigest()
    return f"{image.size}{digest}", np.asarray(ImageOps.fit(image, THUMBNAIL))
