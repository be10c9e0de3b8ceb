"""The named kernels: each is an elementwise function of its family's pairwise matrix."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from knfst.methods.errors import FitError
from knfst.methods.kernels.pairwise import FAMILIES
from knfst.methods.linalg.blocks import mirror_upper, squared_norms, strips
from knfst.methods.linalg.sampling import distinct_rows, evenly_spaced
from knfst.methods.parameters import check_count, check_number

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
    own_value: Callable[[np.ndarray], np.ndarray] = lambda X: np.zeros(len(X))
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
    "linear": KernelType("dot", _unchanged, squared_norms),
    "poly": KernelType("dot", _power, squared_norms),
    "cosine": KernelType("cosine", _unchanged, lambda X: (squared_norms(X) > 0).astype(float)),
}


def _floats(X: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(X, dtype=np.float64)


def _family_matrix(family: str, X: np.ndarray, Z: np.ndarray | None) -> np.ndarray:
    with np.errstate(over="ignore", invalid="ignore"):
        return FAMILIES[family](_floats(X), None if Z is None else _floats(Z))


def _refuse_negative(name: str, X: np.ndarray) -> None:
    if X.size and X.min() < 0:
        raise FitError(
            f"Negative values in data (the lowest is {X.min():.3g}): the {name} kernel is for "
            "histograms. Use non-negative features, or a kernel such as rbf."
        )


def pairwise(family: str, X: np.ndarray, Z: np.ndarray | None = None) -> np.ndarray:
    """A family's matrix of rows X against columns Z, or against X itself (exactly symmetric).

    A row's values never depend on the other rows of X when Z is given.
    """
    if family == "chi2":
        for rows in (X,) if Z is None else (X, Z):
            _refuse_negative(family, rows)
    D = _family_matrix(family, X, Z)
    return mirror_upper(D) if Z is None else D


def median_distance(family: str, X: np.ndarray) -> float:
    """The median distance between distinct rows, on a sample that ignores their order."""
    X = _floats(X)
    sample = X[evenly_spaced(distinct_rows(X), MEDIAN_ROWS)]
    if len(sample) < 2:
        raise FitError("All training rows are equal, so there is nothing to learn from them.")
    distances = pairwise(family, sample)[~np.tri(len(sample), dtype=bool)]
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

    def __call__(self, X: np.ndarray, Z: np.ndarray | None = None) -> np.ndarray:
        """Kernel values of rows X against columns Z, or against X itself."""
        for rows in (X,) if Z is None else (X, Z):
            self.check(rows)
        K = self._apply(_family_matrix(KERNELS[self.name].family, X, Z), upper=Z is None)
        return mirror_upper(K) if Z is None else K

    def diagonal(self, X: np.ndarray) -> np.ndarray:
        """k(x, x) for each row."""
        return self._apply(KERNELS[self.name].own_value(_floats(X))[None])[0]

    def from_pairwise(self, D: np.ndarray) -> np.ndarray:
        """A new kernel matrix from the family's matrix."""
        return self._apply(np.array(D, dtype=np.float64, order="C"))

    def check(self, X: np.ndarray) -> None:
        """Raise FitError if the kernel is not defined on these rows."""
        if KERNELS[self.name].non_negative:
            _refuse_negative(self.name, X)

    def _apply(self, D: np.ndarray, upper: bool = False) -> np.ndarray:
        with np.errstate(over="ignore", invalid="ignore"):
            for strip in strips(D.shape, upper):
                KERNELS[self.name].apply(D[strip], self)
        return D


def resolve_kernel(
    X: np.ndarray,
    kernel: str = "rbf",
    gamma: float | None = None,
    width: float = 0.25,
    degree: int = 3,
    coef0: float = 1,
) -> Kernel:
    """Fix a kernel's parameters on the training rows X.

    Without `gamma`, it is 1 / (width × median distance) for kernels that have a width, and
    1 / n_features for the others, as in scikit-learn.
    """
    if not isinstance(kernel, str) or kernel not in KERNELS:
        raise ValueError(
            f"kernel must be one of {', '.join(KERNELS)}, precomputed or a callable, "
            f"not {kernel!r}."
        )
    check_number("width", width)
    check_count("degree", degree)
    check_number("coef0", coef0, allow_zero=True)
    kind = KERNELS[kernel]
    if kind.non_negative:
        _refuse_negative(kernel, X)
    if gamma is None:
        gamma = 1 / (width * median_distance(kind.family, X) if kind.has_width else X.shape[1])
    check_number("gamma", gamma)
    return Kernel(kernel, float(gamma), int(degree), float(coef0))
