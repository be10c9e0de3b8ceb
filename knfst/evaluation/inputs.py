"""A split's training and test features, learned from its training rows."""

import numpy as np

from knfst.data.dataset import Dataset
from knfst.features.fitted import Rows, learn, transform_rows
from knfst.features.specs import Step
from knfst.protocols.splits import Split


def split_seed(seed: int, number: int) -> int:
    """A split's own seed, so that no result depends on which splits share a job."""
    return int(np.random.SeedSequence([seed, number]).generate_state(1)[0] >> 1)


class Inputs:
    """Gives each split's matrices. `values` is a descriptor file; `stored` holds learned ones."""

    def __init__(
        self,
        dataset: Dataset,
        learn: Step,
        values: str | None = None,
        stored: str | None = None,
    ) -> None:
        self.dataset, self.learn, self.stored = dataset, learn, stored
        self.values = np.load(values, mmap_mode="r") if values else dataset.values
        self.categorical = getattr(dataset.payload, "categorical", None)

    def matrices(
        self, number: int, split: Split, seed: int
    ) -> tuple[Rows, Rows, np.ndarray | None]:
        """Training rows, test rows and, for a kernel matrix, the test rows' diagonal."""
        if self.dataset.payload.kind == "kernel":
            K = self.values
            train, test = (K[np.ix_(rows, split.train)] for rows in (split.train, split.test))
            return train.astype(float), test.astype(float), K.diagonal()[split.test].astype(float)
        if self.stored:
            with np.load(self.stored) as archive:
                return archive[f"train_{number}"], archive[f"test_{number}"], None
        fitted = learn(self.learn, self.values, split.train, self.categorical, seed)
        train, test = (transform_rows(fitted, self.values, at) for at in (split.train, split.test))
        return train, test, None
