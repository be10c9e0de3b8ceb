"""Readers of the catalogue's tables. Their files are verified by checksum, so they are trusted."""

import gzip
from dataclasses import replace
from pathlib import Path

import numpy as np

from knfst.data.dataset import TEST, TRAIN, Dataset, division_of


def bundled(paths: list[Path], loader: str) -> Dataset:
    from sklearn import datasets

    bunch = getattr(datasets, loader)()
    return Dataset(bunch.data, np.asarray(bunch.target_names)[bunch.target])


def idx(paths: list[Path]) -> Dataset:
    """MNIST's format: training images and labels, then test images and labels."""
    parts = [np.frombuffer(gzip.decompress(path.read_bytes()), np.uint8) for path in paths]
    labels = [part[8:] for part in parts[1::2]]
    values = np.concatenate([part[16:] for part in parts[::2]]).reshape(sum(map(len, labels)), -1)
    return Dataset(values, np.concatenate(labels), divisions=division_of(list(map(len, labels))))


def delimited(
    paths: list[Path], label: int, separator: str | None = ",", first_is_id: bool = False
) -> Dataset:
    """Numbers without a header, in one file or in a training and a test file."""
    parts = [np.loadtxt(path, dtype=object, delimiter=separator) for path in paths]
    cells = np.concatenate(parts)
    labels = np.array([text.strip().partition(".")[0] for text in cells[:, label]])
    features = np.delete(cells, label, axis=1)[:, int(first_is_id) :]
    values = np.where(features == "?", "nan", features).astype(float)
    return Dataset(values, labels, divisions=division_of(list(map(len, parts))))


def pyod_splits(paths: list[Path]) -> Dataset:
    """An ODDS file with the ten unstratified splits of PyOD's benchmark."""
    from sklearn.model_selection import train_test_split

    from knfst.data.arrays import read_arrays

    dataset = read_arrays(paths)
    divisions = np.full((10, len(dataset.labels)), TRAIN, dtype=np.int8)
    for seed, division in enumerate(divisions):
        _, test = train_test_split(np.arange(len(division)), test_size=0.4, random_state=seed)
        division[test] = TEST
    return replace(dataset, divisions=divisions)


def hoffmann(paths: list[Path]) -> Dataset:
    """The Wisconsin breast cancer rows as Hoffmann (2007) prepared and divided them."""
    raw = delimited(paths, label=-1, first_is_id=True)
    complete = ~np.isnan(raw.values).any(axis=1)
    values, benign = raw.values[complete], raw.labels[complete] == "2"
    values = values / values.std(axis=0) + np.random.default_rng(0).uniform(
        -0.05, 0.05, values.shape
    )
    division = np.where(benign & (benign.cumsum() <= 200), TRAIN, TEST).astype(np.int8)
    card = {"dropped": [f"{(~complete).sum()} rows with a missing value."]}
    labels = np.where(benign, "benign", "malignant")
    return Dataset(values, labels, divisions=division[None], card=card)
