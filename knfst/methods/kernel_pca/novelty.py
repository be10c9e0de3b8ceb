"""Kernel PCA's reconstruction error."""

from knfst.methods.estimators.built_in import fit_and_score
from knfst.methods.kernel_pca.basis import fit_basis
from knfst.methods.training import Fold, Matrix, Point, Scored, by_class


def kpca(fold: Fold, point: Point) -> Scored:
    return by_class(fold, point, _error)


def kpca_per_class(fold: Fold, point: Point) -> Scored:
    return kpca(fold, point | {"per_class": True})


def kpca_nystrom(fold: Fold, point: Point) -> Scored:
    from knfst.methods.estimators.kpca_novelty import KPCANovelty

    return fit_and_score(KPCANovelty, fold, {"per_class": False} | point)


def _error(fold: Fold, point: Point) -> Matrix:
    """One eigendecomposition for each kernel serves all component counts of the grid."""
    kernel = fold.kernel(point)
    counts = sorted({other["n_components"] for other in fold.grid})
    basis = fold.from_kernel(kernel, lambda K: fit_basis(K, counts[-1]), "basis", kernel)
    errors = fold.against_kernel(
        kernel, lambda K: basis.errors(K, fold.test_diagonal(kernel), counts), "errors", kernel
    )
    return errors[:, counts.index(point["n_components"])]
