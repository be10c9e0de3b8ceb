"""Any feature, learned from training rows, for those rows and for any others."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol

import numpy as np

from knfst.data.dataset import Dataset
from knfst.data.images.pixels import grey_levels, own_range
from knfst.data.payloads import KernelMatrix, PixelRows, Table
from knfst.features.batches import Describer, described, make_describer
from knfst.features.specs import FeatureSpec
from knfst.features.weights import Weights, fetch_weights
from knfst.methods.linalg.sparse import Features
from knfst.references import resolve

_DESCRIBED_AT_ONCE = 256


class Fitted(Protocol):
    """What a feature's `learn` function gives."""

    def transform(self, values: np.ndarray) -> Features:
        """One float64 row for each of `values`, which depends on none of the others."""


@dataclass(frozen=True)
class _KernelColumns:
    train: np.ndarray

    def transform(self, values: np.ndarray) -> np.ndarray:
        return values.take(self.train, axis=1).astype(float)


class Pipeline:
    """Learns the feature `spec` from the rows `train` of a dataset, or from all of them.

    `values` are the dataset's rows once described, and `matrix` is what a method is fitted on.
    Given earlier `values`, it does not describe the dataset again, or need its images.
    """

    def __init__(
        self,
        spec: FeatureSpec,
        dataset: Dataset,
        seed: int,
        values: np.ndarray | None = None,
        threads: int = 1,
        train: np.ndarray | None = None,
    ) -> None:
        self.spec, self.threads, self._payload = spec, threads, dataset.payload
        if values is None and spec["describe"]:
            self._describer.check(dataset)
        self.values = self.describe(dataset) if values is None else values
        train = np.arange(len(dataset)) if train is None else train
        self.fitted = self._learned(train, seed)
        self.matrix = self.of_rows(train)

    def of_rows(self, rows: np.ndarray) -> Features:
        """The features of the dataset's own rows, without loading all their patches at once."""
        if self.values.ndim < 3:
            return self.fitted.transform(self.values[rows])
        blocks = np.array_split(rows, len(rows) // _DESCRIBED_AT_ONCE + 1)
        return np.concatenate([self.fitted.transform(self.values[block]) for block in blocks])

    def transform(self, block: Dataset) -> Features:
        """The features of new rows, each independent of the others."""
        return self.fitted.transform(self.describe(block))

    def describe(self, block: Dataset) -> np.ndarray:
        if not self.spec["describe"]:
            return block.values
        if isinstance(rows := block.payload, PixelRows):
            levels = grey_levels(rows, self._grey_range)
            block = replace(block, payload=replace(rows, values=levels))
        return np.concatenate(list(described(block, self._describer, self.threads)))

    @cached_property
    def weights(self) -> Weights | None:
        """The pretrained model, if the feature has one, downloaded when first needed."""
        model = self.spec["model"]
        return fetch_weights(model, self.spec["revision"]) if model else None

    @cached_property
    def _describer(self) -> Describer:
        assert self.spec["describe"]
        return make_describer(self.spec["describe"], self.weights, self.threads)

    @cached_property
    def _grey_range(self) -> tuple[float, ...]:
        """New rows of pixels take the black and white of the dataset's."""
        own = self._payload.values
        return (0, 255) if own.dtype == np.uint8 else tuple(own_range(own))

    def _learned(self, train: np.ndarray, seed: int) -> Fitted:
        if isinstance(self._payload, KernelMatrix):
            return _KernelColumns(train)
        codes = self._payload.categorical if isinstance(self._payload, Table) else None
        learn, options = resolve(self.spec["learn"]["function"]), self.spec["learn"]["options"]
        fitted: Fitted = learn(self.values, train, categorical=codes, seed=seed, **options)
        return fitted
