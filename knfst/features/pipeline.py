"""Any feature, learned in memory from one dataset, for rows that come later."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from knfst.data.dataset import Dataset
from knfst.data.images.pixels import grey_levels, own_range
from knfst.data.payloads import PixelRows, Table
from knfst.features.batches import Describer, described, make_describer
from knfst.features.fitted import Rows, learn, transform_rows
from knfst.features.specs import FeatureSpec
from knfst.features.weights import Weights, fetch_weights


class Pipeline:
    """Learns the feature `spec` from all rows of `training`.

    `values` are those rows once described, and `matrix` is what a method is fitted on. Given the
    `values` of an earlier pipeline, it does not describe `training` again, or need its images.
    """

    def __init__(
        self,
        spec: FeatureSpec,
        training: Dataset,
        seed: int,
        values: np.ndarray | None = None,
        threads: int = 1,
    ) -> None:
        self.spec, self.threads, payload = spec, threads, training.payload
        self._grey_range = None
        if isinstance(
            payload, PixelRows
        ):  # new rows of pixels take the training rows' black and white
            is_bytes = training.values.dtype == np.uint8
            self._grey_range = (0, 255) if is_bytes else own_range(training.values)
        if values is None and spec["describe"]:
            self._describer.check(training)
        self.values = self.describe(training) if values is None else values
        rows = np.arange(len(self.values))
        categorical = payload.categorical if isinstance(payload, Table) else None
        self.fitted = learn(spec["learn"], self.values, rows, categorical, seed)
        self.matrix = transform_rows(self.fitted, self.values, rows)

    def transform(self, block: Dataset) -> Rows:
        """The features of new rows, each independent of the others."""
        return self.fitted.transform(self.describe(block))

    def describe(self, block: Dataset) -> np.ndarray:
        if not self.spec["describe"]:
            return block.values
        if isinstance(rows := block.payload, PixelRows):
            block = replace(
                block, payload=replace(rows, values=grey_levels(rows, self._grey_range))
            )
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
