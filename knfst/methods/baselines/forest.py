"""Isolation forest (Liu, Ting and Zhou 2008), with the trees and scores of scikit-learn's.

Its `IsolationForest` spends most of its time on cloning, seeding and checking each small tree. So
the trees are grown directly, from the same random draws.
"""

from dataclasses import dataclass
from math import ceil, log2
from typing import Any

import numpy as np
from scipy.sparse import csc_matrix, csr_matrix, issparse
from sklearn import config_context
from sklearn.tree import ExtraTreeRegressor
from sklearn.utils.random import sample_without_replacement

from knfst.methods.core.model import Model, Scored
from knfst.methods.core.queries import Queries
from knfst.methods.core.training import Training
from knfst.methods.linalg.sparse import Features

_SEEDS = np.iinfo(np.int32).max


@dataclass(frozen=True, eq=False)
class Forest(Model):
    """Each tree, with the path length of a row that ends in each of its nodes."""

    trees: tuple[tuple[Any, np.ndarray], ...]
    usual_length: float

    def score(self, queries: Queries) -> Scored:
        def compute() -> Scored:
            X = _single_precision(queries.values, csr_matrix)
            total = sum(
                (lengths[tree.apply(X)] for tree, lengths in self.trees), np.zeros(X.shape[0])
            )
            return Scored(2 ** -(total / (len(self.trees) * self.usual_length or np.inf)))

        return queries.work.shared((queries, self), compute)


def fit(training: Training, max_samples: int, n_estimators: int) -> Forest:
    """Grid points whose `max_samples` all exceed the rows share one forest."""
    size = min(max_samples, len(training))
    return training.shared(
        ("forest", size, n_estimators), lambda: _grown(training, size, n_estimators)
    )


def _grown(training: Training, size: int, count: int) -> Forest:
    X = _single_precision(training.values, csc_matrix)
    (n, n_columns), rng = X.shape, np.random.RandomState(training.seed)
    noise = rng.uniform(size=n)  # targets that let no node look pure
    rng.seed(training.seed)
    depth, trees = ceil(log2(max(size, 2))), []
    grower = ExtraTreeRegressor(max_features=1, max_depth=depth, random_state=rng)
    below = _mean_path_length(np.arange(size + 1))
    with config_context(assume_finite=True, skip_parameter_validation=True):
        for seed in rng.randint(_SEEDS, size=count):
            rng.seed(seed)
            tree_seed = rng.randint(_SEEDS)
            weights = None
            if size < n:
                rng.seed(seed)
                sample_without_replacement(n_columns, n_columns, random_state=rng)
                weights = np.bincount(
                    sample_without_replacement(n, size, random_state=rng), None, n
                )
            rng.seed(tree_seed)
            tree = grower.fit(X, noise, sample_weight=weights, check_input=False).tree_
            trees.append((tree, tree.compute_node_depths() + below[tree.n_node_samples] - 1.0))
    return Forest(tuple(trees), below[size])


def _mean_path_length(sizes: np.ndarray) -> np.ndarray:
    """Of a search in a random binary tree on so many rows."""
    n = np.maximum(sizes, 2)
    lengths = 2.0 * (np.log(n - 1.0) + np.euler_gamma) - 2.0 * (n - 1.0) / n
    return np.where(sizes > 2, lengths, sizes == 2)


def _single_precision(X: Features, sparse_form: Any) -> Features:
    if not issparse(X):
        return np.ascontiguousarray(X, dtype=np.float32)
    X = sparse_form(X, dtype=np.float32)
    # Built anew, so that its indices take the 32 bits that the trees need.
    return sparse_form((X.data, X.indices, X.indptr), shape=X.shape)
