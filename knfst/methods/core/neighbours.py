"""The nearest training rows of each query."""

import numpy as np

from knfst.methods.core.grouping import Rows
from knfst.methods.core.queries import Queries
from knfst.methods.kernels.rows import KernelRows


def nearest_rows(
    queries: Queries, rows: KernelRows, k: int, groups: tuple[Rows, Rows] | None = None
) -> tuple[Rows, np.ndarray]:
    """The positions in `rows` of each query's k nearest, and their distances, in ascending order.

    `groups` numbers the queries and the rows. Rows of a query's own group are infinitely far.
    """
    indices, distances = np.empty((len(queries), k), dtype=np.intp), np.empty((len(queries), k))
    for block, D in queries.distances(rows):
        if groups is not None:
            D = np.where(groups[0][block, None] == groups[1], np.inf, D)
        found = np.argpartition(D, k - 1, axis=1)[:, :k]
        order = np.argsort(np.take_along_axis(D, found, axis=1), axis=1)
        indices[block] = np.take_along_axis(found, order, axis=1)
        distances[block] = np.take_along_axis(D, indices[block], axis=1)
    return indices, distances
