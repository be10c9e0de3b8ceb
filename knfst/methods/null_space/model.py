"""Exact KNFST, in its one-class form where one class is known."""

from collections.abc import Sequence

from knfst.methods.estimators.built_in import fit_and_score
from knfst.methods.null_space.exact import NullSpace, fit_null_space
from knfst.methods.training import Fold, Matrix, Point, Scored


def knfst(fold: Fold, point: Point) -> Scored:
    # With nothing to share, the estimator is better: it holds a single n x n matrix.
    alone = len(fold.grid) == 1 and not fold.precomputed
    if alone or point.get("strategy") == "mirror":
        return knfst_estimator(fold, point)
    space = _fit(fold, point)

    def score(K: Matrix) -> Scored:
        distances = space.distances(K)
        if fold.n_classes == 1:
            return Scored(distances[:, 0])
        picture = space.targets, space.project(K)
        return Scored(distances.min(axis=1), distances.argmin(axis=1), picture)

    return fold.against_kernel(fold.kernel(point), score)


def knfst_estimator(fold: Fold, point: Point) -> Scored:
    from knfst.methods.estimators.knfst import KNFST, OneClassKNFST

    return fit_and_score(OneClassKNFST if fold.n_classes == 1 else KNFST, fold, point)


def held_out_auc(fold: Fold, point: Point, classes: Sequence[int]) -> float:
    """Leave-one-class-out AUC, from the factorisation that also scores the test rows."""
    return float(_fit(fold, point).held_out_auc(classes))


def _fit(fold: Fold, point: Point) -> NullSpace:
    kernel = fold.kernel(point)
    version = kernel, point["alpha"]
    return fold.from_kernel(
        kernel, lambda K: fit_null_space(K, fold.codes, point["alpha"]), "null space", version
    )
