"""The Kernel Null Foley-Sammon Transform as scikit-learn estimators."""

from typing import Any, Self

import numpy as np
from sklearn.utils.metaestimators import available_if

from knfst.methods.errors import FitError
from knfst.methods.estimators.detector import check_labels, encode_labels
from knfst.methods.estimators.null_detector import NullSpaceDetector, can_grow
from knfst.methods.kernels.mirror import mirrored


class MultiClassDetector(NullSpaceDetector):
    """KNFST for labelled rows, apart from how its parameters are set."""

    def predict_class(self, X: Any) -> np.ndarray:
        """The known class with the nearest target, also for rows that are novel."""
        X = self._test_input(X)
        return self.classes_[self._rows.map(self._projection.distances, X).argmin(axis=1)]

    @available_if(can_grow)
    def partial_fit(self, X: Any, y: Any) -> Self:
        """Add rows, of known classes or new ones. `gamma_` and the ridge stay as first fitted.

        The first update after `fit` or unpickling rebuilds the n × n factor, which is then held.
        """
        if not self.__sklearn_is_fitted__():
            return self.fit(X, y)
        X, known = self._test_input(X), len(self.classes_)
        labels = check_labels(y, len(X))
        # As objects, or NumPy would turn the numbers among text labels into text.
        mixed = (labels.dtype.kind in "US") != (self.classes_.dtype.kind in "US")
        joined = np.concatenate([self.classes_, labels], dtype=object if mixed else None)
        classes, codes = encode_labels(joined, len(joined))
        self._grow(X, np.eye(len(classes))[codes[known:]], codes[:known])
        self.classes_: np.ndarray = classes
        return self

    def _encode(self, y: Any, n_rows: int) -> np.ndarray:
        self.classes_, codes = encode_labels(y, n_rows)
        if len(self.classes_) < 2:
            raise FitError("KNFST needs two classes, and y holds one class. Use OneClassKNFST.")
        return codes

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


class KNFST(MultiClassDetector):
    """Multi-class novelty detection in the kernel null space (Bodesheim et al., CVPR 2013).

    Each known class collapses to one point, its target. A row's novelty is its distance to the
    nearest target.

    Parameters
    ----------
    kernel : "rbf", "laplacian", "linear", "poly", "cosine", "hik", "exphik", "chi2",
        "precomputed", or a function (X, Z) -> matrix
    gamma : the kernel's scale; by default 1 / (width × median distance between training rows)
    width : see `gamma`
    alpha : the ridge, as a share of the mean k(x, x); 0 is the paper's method
    false_alarm_rate : the share of fresh known rows that `predict` flags; None sets no threshold
    n_landmarks : approximate on this many rows, in time linear in all rows
    random_state : seeds the choice of landmarks
    degree, coef0 : of the "poly" kernel

    Attributes
    ----------
    classes_ : (C,) the sorted labels
    targets_ : (C, C - 1) their points in the null space
    threshold_ : the novelty above which `predict` flags a row; `offset_` is its negative
    gamma_, alpha_ : the values used; a singular kernel matrix raises alpha, with a warning
    """

    def __init__(
        self,
        kernel: Any = "rbf",
        gamma: float | None = None,
        width: float = 0.25,
        alpha: float = 0.0,
        false_alarm_rate: float | None = 0.05,
        n_landmarks: int | None = None,
        random_state: Any = 0,
        *,
        degree: int = 3,
        coef0: float = 1,
    ) -> None:
        self.kernel, self.gamma, self.width = kernel, gamma, width
        self.degree, self.coef0 = degree, coef0
        self.alpha, self.false_alarm_rate = alpha, false_alarm_rate
        self.n_landmarks, self.random_state = n_landmarks, random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Fit on rows X (n, n_features), or their kernel matrix (n, n), with labels y."""
        X = self._training_input(X)
        codes = self._encode(y, len(X))
        return self._fit_rows(self._bind_kernel(X), X, codes, self.alpha)


class OneClassKNFST(NullSpaceDetector):
    """KNFST for a single known class, with the arguments and attributes of `KNFST`.

    `strategy` names the second class that the method needs: "origin", the origin of kernel space,
    or "mirror", the negated rows. The score is the distance to the known class's target.
    """

    def __init__(
        self,
        strategy: str = "origin",
        kernel: Any = "rbf",
        gamma: float | None = None,
        width: float = 0.25,
        alpha: float = 0.0,
        false_alarm_rate: float | None = 0.05,
        n_landmarks: int | None = None,
        random_state: Any = 0,
        *,
        degree: int = 3,
        coef0: float = 1,
    ) -> None:
        self.strategy = strategy
        self.kernel, self.gamma, self.width = kernel, gamma, width
        self.degree, self.coef0 = degree, coef0
        self.alpha, self.false_alarm_rate = alpha, false_alarm_rate
        self.n_landmarks, self.random_state = n_landmarks, random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Fit on rows X (n, n_features), or their kernel matrix (n, n). y is ignored."""
        if self.strategy not in ("origin", "mirror"):
            raise ValueError(f"strategy must be 'origin' or 'mirror', not {self.strategy!r}.")
        X = self._training_input(X)
        rows, codes = self._bind_kernel(X), np.zeros(len(X), dtype=np.intp)
        if self.strategy == "origin":
            return self._fit_rows(rows, X, codes, self.alpha)
        return self._fit_rows(mirrored(rows), X, codes, self.alpha, rows.training_diagonal(X) / 2)

    @available_if(can_grow)
    def partial_fit(self, X: Any, y: Any = None) -> Self:
        """Add rows, as `KNFST.partial_fit` does."""
        if not self.__sklearn_is_fitted__():
            return self.fit(X)
        X = self._test_input(X)
        return self._grow(X, np.ones((len(X), 1)), np.arange(1))
