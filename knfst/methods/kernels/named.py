"""The named kernels: each is an elementwise function of its family's pairwise matrix."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from knfst.methods.errors import FitError
from knfst.methods.kernels.pairwise import FAMILIES, Family, pairwise, refuse_negative
from knfst.methods.linalg.blocks import mirror_upper, strips
from knfst.methods.linalg.sampling import distinct_rows, evenly_spaced
from knfst.methods.linalg.sparse import Features, as_features, row_norms
from knfst.methods.parameters import check_parameters

MEDIAN_ROWS = 1_000


def _decay(D: np.ndarray, kernel: "Kernel") -> None:
    D *= -kernel.gamma
    # Values below e⁻²³⁰ = 1e-100 change no sum, but their products are subnormal and very slow.
    np.maximum(D, -230.0, out=D)
    np.exp(D, out=D)


def _power(D: np.ndarray, kernel: "Kernel") -> None:
    D *= kernel.gamma
    D += kernel.coef0
    D **= kernel.degree


def _unchanged(D: np.ndarray, kernel: "Kernel") -> None:
    """The family's matrix is the kernel matrix already."""


@dataclass(frozen=True)
class KernelType:
    """How a named kernel follows from its family.

    `apply` turns the family's values into kernel values in place. `own_value` gives the family's
    value of each row against itself.
    """

    family: str
    apply: Callable[[np.ndarray, "Kernel"], None] = _decay
    own_value: Callable[[Features], np.ndarray] = lambda X: np.zeros(X.shape[0])
    non_negative: bool = False

    @property
    def has_width(self) -> bool:
        """Whether the default gamma comes from the median distance."""
        return self.apply is _decay


KERNELS: dict[str, KernelType] = {
    "rbf": KernelType("sqeuclidean"),
    "laplacian": KernelType("cityblock"),
    "exphik": KernelType("cityblock", non_negative=True),
    "chi2": KernelType("chi2", non_negative=True),
    "hik": KernelType("intersection", _unchanged, lambda X: X.sum(axis=1), non_negative=True),
    "linear": KernelType("dot", _unchanged, row_norms),
    "poly": KernelType("dot", _power, row_norms),
    "cosine": KernelType("cosine", _unchanged, lambda X: (row_norms(X) > 0).astype(float)),
}


def median_distance(family: str, X: Features) -> float:
    """The median distance between distinct rows, on a sample that ignores their order."""
    X = as_features(X)
    sample = X[evenly_spaced(distinct_rows(X), MEDIAN_ROWS)]
    if sample.shape[0] < 2:
        raise FitError("All training rows are equal, so there is nothing to learn from them.")
    distances = pairwise(family, sample)[~np.tri(sample.shape[0], dtype=bool)]
    median = float(np.median(distances, overwrite_input=True))
    if not 1e-300 < median < np.inf:
        raise FitError("The distances between rows overflow or vanish; rescale the features.")
    return median


@dataclass(frozen=True)
class Kernel:
    """A named kernel with all its parameters fixed. Those that it does not use are ignored."""

    name: str
    gamma: float
    degree: int = 3
    coef0: float = 1

    @property
    def family(self) -> str:
        return KERNELS[self.name].family

    @property
    def has_width(self) -> bool:
        """Whether it is exp(-gamma × its family's distance)."""
        return KERNELS[self.name].has_width

    def __call__(self, X: Features, Z: Features | None = None) -> np.ndarray:
        """Kernel values of rows X against columns Z, or against X itself."""
        if Z is not None:
            return self.against(X, self.prepared(Z))
        return mirror_upper(self._apply(self.prepared(X).upper(), upper=True))

    def prepared(self, Z: Features) -> Family:
        """Z, ready for many calls of `against`."""
        self.check(Z)
        return FAMILIES[self.family](Z)

    def against(self, X: Features, columns: Family) -> np.ndarray:
        self.check(X)
        return self._apply(columns.against(X))

    def diagonal(self, X: Features) -> np.ndarray:
        """k(x, x) for each row."""
        return self._apply(KERNELS[self.name].own_value(as_features(X))[None])[0]

    def from_pairwise(self, D: np.ndarray) -> np.ndarray:
        """A new kernel matrix from the family's matrix."""
        return self._apply(np.array(D, dtype=np.float64, order="C"))

    def check(self, X: Features) -> None:
        """Raise FitError if the kernel is not defined on these rows."""
        if KERNELS[self.name].non_negative:
            refuse_negative(self.name, X)

    def _apply(self, D: np.ndarray, upper: bool = False) -> np.ndarray:
        with np.errstate(over="ignore", invalid="ignore"):
            for strip in strips(D.shape, upper):
                KERNELS[self.name].apply(D[strip], self)
        return D


def resolve_kernel(
    X: Features,
    kernel: str = "rbf",
    gamma: float | str | None = None,
    width: float = 0.25,
    degree: int = 3,
    coef0: float = 1,
    median: Callable[[str], float] | None = None,
) -> Kernel:
    """Fix a kernel's parameters on the training rows X.

    Without `gamma`, it is 1 / (width × median distance) for kernels that have a width. For the
    others, and with "auto", it is 1 / n_features, as in scikit-learn. `median` gives a family's
    median distance where the caller keeps it.
    """
    if not isinstance(kernel, str) or kernel not in KERNELS:
        raise ValueError(
            f"kernel must be one of {', '.join(KERNELS)}, precomputed or a callable, "
            f"not {kernel!r}."
        )
    check_parameters(gamma=gamma, width=width, degree=degree, coef0=coef0)
    kind = KERNELS[kernel]
    if kind.non_negative:
        refuse_negative(kernel, X)
    if gamma is None and kind.has_width:
        gamma = 1 / (width * (median(kind.family) if median else median_distance(kind.family, X)))
    elif gamma is None or gamma == "auto":
        gamma = 1 / X.shape[1]
    return Kernel(kernel, float(gamma), int(degree), float(coef0))
