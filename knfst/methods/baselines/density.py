"""Parzen windows and the k-th neighbour."""

import numpy as np

from knfst.methods.kernels.named import KERNELS
from knfst.methods.training import Fold, Point, Scored


def parzen(fold: Fold, point: Point) -> Scored:
    kernel = fold.kernel(point)
    if kernel is None or not KERNELS[kernel.name].has_width:
        return Scored(fold.against_kernel(kernel, lambda K: -K.mean(axis=1)))
    # In logarithms, since narrow windows underflow to a tie at zero.
    distances = fold.test_pairwise(KERNELS[kernel.name].family)

    def score() -> Scored:
        least = distances.min(axis=1)
        relative = kernel.from_pairwise(distances - least[:, None])
        return Scored(kernel.gamma * least - np.log(relative.sum(axis=1)))

    return fold.work("score", score)


def kth_neighbour(fold: Fold, point: Point) -> Scored:
    squared = fold.test_pairwise("sqeuclidean")
    k = min(point["n_neighbors"], len(fold.codes))

    def score() -> Scored:
        nearest = np.argpartition(squared, k - 1, axis=1)[:, :k]
        votes = np.eye(fold.n_classes)[fold.codes[nearest]].sum(axis=1)
        kth = np.take_along_axis(squared, nearest[:, -1:], axis=1)[:, 0]
        return Scored(np.sqrt(kth), votes.argmax(axis=1))

    return fold.work("score", score)
