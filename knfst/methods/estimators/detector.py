"""What all kernel estimators share: input checks, the scoring methods and the threshold."""

import warnings
from abc import ABC, abstractmethod
from math import ceil
from numbers import Real
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from knfst.methods.errors import FitError
from knfst.methods.kernels.named import KERNELS, resolve_kernel
from knfst.methods.kernels.rows import CallableKernel, FeatureRows, KernelRows, PrecomputedRows
from knfst.methods.linalg.checks import check_gram, dense, require_finite
from knfst.methods.linalg.memory import require_matrices

KERNEL_ARGUMENTS = ("kernel", "gamma", "width", "degree", "coef0")


def conformal_threshold(scores: np.ndarray, false_alarm_rate: float) -> float:
    """The held-out score of rank ⌈(n + 1)(1 - rate)⌉; the largest, with a warning, past n."""
    n = len(scores)
    # Without the rounding, 20 × (1 - 0.7) = 6.000000000000001 would give rank 7.
    rank = max(1, ceil(round((n + 1) * (1 - false_alarm_rate), 9)))
    if rank > n:
        warnings.warn(
            f"{n} held-out scores are too few for false_alarm_rate={false_alarm_rate:g}, which "
            f"needs {ceil(1 / false_alarm_rate) - 1}. The threshold is their maximum, so expect "
            f"a rate near {1 / (n + 1):.2g}.",
            stacklevel=2,
        )
    return float(np.sort(require_finite(scores))[min(rank, n) - 1])


def check_labels(y: Any, n_rows: int) -> np.ndarray:
    """`y` as a vector with one label for each row."""
    if y is None:
        raise ValueError("This fit requires y to be passed, but the target y is None.")
    labels = column_or_1d(y, warn=True)
    if len(labels) != n_rows:
        raise ValueError(f"There are {n_rows} rows but {len(labels)} labels.")
    return labels


def encode_labels(y: Any, n_rows: int) -> tuple[np.ndarray, np.ndarray]:
    """The sorted classes, and each row's position among them."""
    labels = check_labels(y, n_rows)
    try:
        classes, codes = np.unique(labels, return_inverse=True)
        if (classes != classes).any() or (classes.dtype.kind == "f" and np.isinf(classes).any()):
            raise ValueError("The labels contain NaN or infinity.")
    except TypeError as error:
        raise ValueError("The labels mix types, or some are missing.") from error
    return classes, codes


class KernelEstimator(BaseEstimator):
    """An estimator with the arguments `kernel`, `gamma`, `width`, `degree` and `coef0`."""

    kernel: Any
    gamma: float | None
    width: float
    degree: int
    coef0: float
    _matrices = 1  # of size n × n, in an exact fit

    def _validated(self, X: Any, reset: bool) -> np.ndarray:
        X = dense(
            validate_data(
                self, X, reset=reset, accept_sparse=True, dtype=np.float64, ensure_all_finite=False
            )
        )
        if not (np.isfinite(X.min()) and np.isfinite(X.max())):
            raise FitError("The input contains NaN or infinity; impute or drop those values.")
        return X

    def _training_input(self, X: Any) -> np.ndarray:
        """X as a dense, finite float64 array, which may be the user's own: never write to it."""
        # A refit that fails must not leave the old model behind with the new input's attributes.
        self.__dict__.pop("_rows", None)
        # From the shape alone, so that a refusal does not wait for a conversion of the data.
        shape: Any = getattr(X, "shape", ())
        if self._matrices and getattr(self, "n_landmarks", None) is None and len(shape) == 2:
            require_matrices(shape[0], self._matrices)
        X = self._validated(X, reset=True)
        if len(X) < 2:
            raise FitError("A fit needs at least two rows, but got 1 sample.")
        if self.kernel == "precomputed":
            check_gram(X)
        if (X.min(axis=0) == X.max(axis=0)).all():
            raise FitError("All training rows are equal, so there is nothing to learn from them.")
        return X

    def _test_input(self, X: Any) -> np.ndarray:
        """Like `_training_input`, for rows given to a fitted model."""
        check_is_fitted(self, "_rows")
        return self._validated(X, reset=False)

    def _bind_kernel(self, X: np.ndarray, **changes: Any) -> KernelRows:
        """Fix the kernel on the training input and set `gamma_`. Keep only what `take` returns."""
        settings = {name: changes.get(name, getattr(self, name)) for name in KERNEL_ARGUMENTS}
        self.gamma_: float | None = None
        if self.kernel == "precomputed":
            return PrecomputedRows(np.arange(len(X)))
        if callable(settings["kernel"]):
            return FeatureRows(CallableKernel(settings["kernel"]), X)
        kernel = resolve_kernel(X, **settings)
        self.gamma_ = kernel.gamma
        return FeatureRows(kernel, X)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_rows")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        kind = KERNELS.get(self.kernel) if isinstance(self.kernel, str) else None
        tags.input_tags.sparse = True
        tags.input_tags.pairwise = self.kernel == "precomputed"
        tags.input_tags.positive_only = kind is not None and kind.non_negative
        return tags


class Detector(KernelEstimator, ABC):
    """A novelty detector. Its `fit` ends by setting `_rows`, which marks it as fitted.

    In every scoring method X has shape (m, n_features), or (m, n_training_rows) for a precomputed
    kernel. `diagonal` then holds k(x, x) for each row, for the detectors that need it.
    """

    false_alarm_rate: float | None

    @abstractmethod
    def _novelty(self, X: np.ndarray, diagonal: Any) -> np.ndarray:
        """The scores of validated rows."""

    def novelty_score(self, X: Any, *, diagonal: Any = None) -> np.ndarray:
        """One score for each row: the higher, the more novel."""
        return require_finite(self._novelty(self._test_input(X), diagonal))

    def score_samples(self, X: Any, *, diagonal: Any = None) -> np.ndarray:
        """The negative of `novelty_score`, as scikit-learn's detectors have it."""
        return -self.novelty_score(X, diagonal=diagonal)

    def decision_function(self, X: Any, *, diagonal: Any = None) -> np.ndarray:
        """`score_samples` minus `offset_`: negative for novel rows."""
        check_is_fitted(self)
        if self.offset_ is None:
            raise ValueError(
                "This model has no threshold, because it was fitted with false_alarm_rate=None. "
                "Use novelty_score, or fit it with a rate."
            )
        return self.score_samples(X, diagonal=diagonal) - self.offset_

    def predict(self, X: Any, *, diagonal: Any = None) -> np.ndarray:
        """+1 for known rows and -1 for novel ones. A score equal to the threshold is known."""
        return np.where(self.decision_function(X, diagonal=diagonal) < 0, -1, 1)

    def _training_input(self, X: Any) -> np.ndarray:
        rate: Any = self.false_alarm_rate
        if rate is not None and not (isinstance(rate, Real) and 0 < float(rate) < 1):
            raise ValueError(f"false_alarm_rate must be between 0 and 1, or None, not {rate!r}.")
        return super()._training_input(X)

    def _set_threshold(self, held_out_scores: np.ndarray | None) -> None:
        """Set `threshold_` and `offset_`; they are None without scores or without a rate."""
        self.threshold_: float | None = None
        self.offset_: float | None = None
        if held_out_scores is not None and self.false_alarm_rate is not None:
            self.threshold_ = conformal_threshold(held_out_scores, self.false_alarm_rate)
            self.offset_ = -self.threshold_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        # Not OutlierMixin: its fit_predict scores training rows, which says nothing of novelty.
        tags.estimator_type = "outlier_detector"
        return tags
