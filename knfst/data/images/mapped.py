"""The bytes of image files as views of one file on disk, so that memory need not hold them."""

import mmap
from collections.abc import Iterable
from itertools import pairwise
from tempfile import TemporaryFile
from typing import IO

import numpy as np

Content = bytes | memoryview


def spooled(contents: Iterable[bytes]) -> list[Content]:
    """In a temporary file, which goes when the last view does."""
    with TemporaryFile() as file:
        return views(file, np.cumsum([0, *map(file.write, contents)]))


def loaded(content: Content) -> bytes:
    copy = bytes(content)
    release(getattr(content, "obj", None))
    return copy


def release(source: object) -> None:
    """Of a mapped file, every page that was ever read would otherwise stay resident."""
    if isinstance(source, mmap.mmap):
        source.madvise(mmap.MADV_DONTNEED)


def views(file: IO[bytes], offsets: np.ndarray) -> list[Content]:
    file.flush()
    whole = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if offsets[-1] else b""
    return [memoryview(whole)[start:stop] for start, stop in pairwise(offsets)]
