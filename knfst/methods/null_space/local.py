"""Local KNFST."""

from knfst.methods.estimators.built_in import fit_and_score
from knfst.methods.estimators.local import LocalKNFST
from knfst.methods.training import Fold, Point, Scored


def local(fold: Fold, point: Point) -> Scored:
    neighbours = min(point["n_neighbors"], len(fold.codes))
    return fit_and_score(LocalKNFST, fold, point | {"n_neighbors": neighbours})
