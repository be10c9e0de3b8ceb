"""Novelty detection with the Kernel Null Foley-Sammon Transform and kernel PCA."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from knfst.data.clusters import gaussian_clusters
    from knfst.deployment.fitting import fit
    from knfst.deployment.model_file import load
    from knfst.deployment.ranking import rank
    from knfst.jobs.compare import compare
    from knfst.methods.estimators.built_in import make_detector
    from knfst.methods.estimators.complete import CompleteKNFST
    from knfst.methods.estimators.cv import KNFSTCV
    from knfst.methods.estimators.knfst import KNFST, OneClassKNFST
    from knfst.methods.estimators.kpca import KernelPCA
    from knfst.methods.estimators.kpca_novelty import KPCANovelty
    from knfst.methods.estimators.local import LocalKNFST
    from knfst.methods.null_space.calculate import calculate_knfst
    from knfst.results.reading import Results

__version__ = "0.3.0"

__all__ = [
    "KNFST",
    "KNFSTCV",
    "CompleteKNFST",
    "KPCANovelty",
    "KernelPCA",
    "LocalKNFST",
    "OneClassKNFST",
    "Results",
    "calculate_knfst",
    "compare",
    "fit",
    "gaussian_clusters",
    "load",
    "make_detector",
    "rank",
]

# Loaded on first use: planning a workflow imports this package and needs no scikit-learn.
_MODULES = {
    "CompleteKNFST": "methods.estimators.complete",
    "KNFST": "methods.estimators.knfst",
    "KNFSTCV": "methods.estimators.cv",
    "KPCANovelty": "methods.estimators.kpca_novelty",
    "KernelPCA": "methods.estimators.kpca",
    "LocalKNFST": "methods.estimators.local",
    "OneClassKNFST": "methods.estimators.knfst",
    "Results": "results.reading",
    "calculate_knfst": "methods.null_space.calculate",
    "compare": "jobs.compare",
    "fit": "deployment.fitting",
    "gaussian_clusters": "data.clusters",
    "load": "deployment.model_file",
    "make_detector": "methods.estimators.built_in",
    "rank": "deployment.ranking",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
