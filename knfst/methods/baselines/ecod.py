"""ECOD (Li et al. 2022): the sum over the columns of -log of a value's smaller tail share.

The scores are PyOD's for a row that it scores alone, but in columns that are exactly symmetric.
Its class pools the rows to score with the training rows, and sorts them all at each call.
"""

from dataclasses import dataclass

import numpy as np

from knfst.methods.core.model import Model, Scored
from knfst.methods.core.queries import Queries
from knfst.methods.core.training import Training
from knfst.methods.linalg.checks import dense


@dataclass(frozen=True, eq=False)
class Tails(Model):
    columns: np.ndarray  # each column's training values, sorted

    def score(self, queries: Queries) -> Scored:
        novelty, (width, n) = np.zeros(len(queries)), self.columns.shape
        for block in queries.blocks(width):
            for known, new in zip(self.columns, dense(queries.values[block]).T, strict=True):
                tail = np.minimum(known.searchsorted(new, "right"), n - known.searchsorted(new))
                novelty[block] -= np.log((1 + tail) / (1 + n))
        return Scored(novelty)


def fit(training: Training) -> Tails:
    return Tails(np.sort(np.ascontiguousarray(dense(training.values).T)))
