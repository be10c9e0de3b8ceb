"""A split's training and test features, learned from its training rows."""

import numpy as np

from knfst.data.dataset import Dataset
from knfst.features.parts import Known, Learned, Parts
from knfst.features.pipeline import learn
from knfst.features.specs import FeatureSpec
from knfst.methods.core.grouping import Rows
from knfst.protocols.splits import Split


def split_seed(seed: int, number: int) -> int:
    """A split's own seed, so that no result depends on which splits share a job."""
    return int(np.random.SeedSequence([seed, number]).generate_state(1)[0] >> 1)


def split_features(
    dataset: Dataset,
    feature: FeatureSpec,
    number: int,
    split: Split,
    seed: int,
    descriptors: str | None = None,
    matrices: str | None = None,
) -> tuple[Learned, Parts]:
    """The feature as the split's training rows teach it, and the parts of its test rows."""
    values = np.load(descriptors, mmap_mode="r") if descriptors else dataset.values
    known = Known(dataset, values, split.train, split.readable, split_seed(seed, number))
    learned = _Stored(known, feature, matrices, number) if matrices else learn(feature, known)
    return learned, learned.parts(dataset, values, split.test)


class _Stored(Learned):
    """The features of a split's two sides, as an earlier job stored them."""

    def __init__(self, known: Known, feature: FeatureSpec, matrices: str, number: int) -> None:
        super().__init__(known, feature["learn"])
        with np.load(matrices) as archive:
            self.matrix, self._test = archive[f"train_{number}"], archive[f"test_{number}"]
        self.owners = known.train

    def parts(self, dataset: Dataset, values: np.ndarray, rows: Rows) -> Parts:
        return Parts([self._test])
