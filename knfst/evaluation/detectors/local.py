"""Local KNFST."""

from knfst.evaluation.detectors.estimator import fit_and_score
from knfst.evaluation.fold import Fold, Point, Scored
from knfst.methods.estimators.local import LocalKNFST


def local(fold: Fold, point: Point) -> Scored:
    neighbours = min(point["n_neighbors"], len(fold.codes))
    return fit_and_score(LocalKNFST, fold, point | {"n_neighbors": neighbours})
