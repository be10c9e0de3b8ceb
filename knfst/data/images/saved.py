"""A saved dataset with its image files, which stay on disk."""

import struct
from pathlib import Path
from zipfile import ZipFile

import numpy as np

from knfst.data.dataset import Dataset
from knfst.data.images.mapped import views
from knfst.data.payloads import ImageFiles


def load_with_files(path: str) -> Dataset:
    """`Dataset.save` compresses nothing, so the files end where their zip member does."""
    dataset = Dataset.load(path)
    if isinstance(dataset.payload, ImageFiles):
        with Path(path).open("rb") as file, np.load(path) as arrays, ZipFile(path) as archive:
            member, offsets = archive.getinfo("payload.encoded.npy"), arrays["payload.offsets"]
            file.seek(member.header_offset + 26)  # the lengths of its name and its extra field
            end = sum(struct.unpack("<HH", file.read(4))) + file.tell() + member.file_size
            dataset.values[:] = ImageFiles.of(views(file, end - offsets[-1] + offsets)).values
    return dataset
