"""KNFST with its parameters chosen from the training rows, by leaving one class out."""

import warnings
from typing import Any, Self

import numpy as np
from sklearn.model_selection import ParameterGrid
from sklearn.utils import check_random_state

from knfst.methods.errors import FitError
from knfst.methods.estimators.detector import KERNEL_ARGUMENTS
from knfst.methods.estimators.knfst import MultiClassDetector
from knfst.methods.kernels.named import KERNELS, Kernel, pairwise
from knfst.methods.linalg.memory import require_matrices
from knfst.methods.null_space.exact import fit_null_space
from knfst.methods.parameters import check_count

DEFAULT_GRID = {"width": [0.0625, 0.125, 0.25, 0.5, 1.0, 2.0], "alpha": [0.0, 0.01]}


class KNFSTCV(MultiClassDetector):
    """`KNFST` at the grid point that best tells each known class from the rest, were it unknown.

    One factorisation for each point gives all its held-out scores, with no refit.

    Parameters
    ----------
    grid : {argument: values}, or a list of such, over `alpha` and the kernel's arguments.
        The default has six widths from 1/16 to 2, and alpha 0 and 0.01.
    max_held_out_classes : leave out at most this many classes, drawn with `random_state`
    The others are those of `KNFST`, and hold wherever the grid does not set them.

    Attributes
    ----------
    best_params_, best_score_ : the chosen point and its mean AUC. Ties go to the first point.
        With two classes nothing can be held out: there is a warning, and they are {} and NaN.
    cv_results_ : "params", "mean_auc" (NaN if it could not be fitted) and "reason", as lists
    """

    n_landmarks = None  # the shortcut needs the exact factor

    def __init__(
        self,
        grid: Any = None,
        kernel: Any = "rbf",
        gamma: float | None = None,
        width: float = 0.25,
        alpha: float = 0.0,
        false_alarm_rate: float | None = 0.05,
        max_held_out_classes: int = 20,
        random_state: Any = 0,
        *,
        degree: int = 3,
        coef0: float = 1,
    ) -> None:
        self.grid, self.max_held_out_classes = grid, max_held_out_classes
        self.kernel, self.gamma, self.width = kernel, gamma, width
        self.degree, self.coef0 = degree, coef0
        self.alpha, self.false_alarm_rate, self.random_state = alpha, false_alarm_rate, random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Choose a point, and fit it on rows X (or their kernel matrix) with labels y."""
        points = self._points()
        X = self._training_input(X)
        codes = self._encode(y, len(X))
        self.cv_results_: dict[str, list[Any]] = {"params": [], "mean_auc": [], "reason": []}
        self.best_params_: dict[str, Any] = {}
        self.best_score_ = np.nan
        if len(self.classes_) < 3:
            warnings.warn("Choosing needs three known classes; the grid is unused.", stacklevel=2)
        else:
            self._search(X, codes, points)
        rows = self._bind_kernel(X, **self.best_params_)
        return self._fit_rows(rows, X, codes, self.best_params_.get("alpha", self.alpha))

    def _points(self) -> list[dict[str, Any]]:
        check_count("max_held_out_classes", self.max_held_out_classes)
        kind = KERNELS.get(self.kernel) if isinstance(self.kernel, str) else None
        has_width = kind is not None and kind.has_width and self.gamma is None
        default = DEFAULT_GRID if has_width else {"alpha": DEFAULT_GRID["alpha"]}
        points = list(ParameterGrid(default if self.grid is None else self.grid))
        valid = ("alpha",) if self.kernel == "precomputed" else ("alpha", *KERNEL_ARGUMENTS)
        if unknown := sorted({key for point in points for key in point} - set(valid)):
            raise ValueError(f"The grid cannot set {unknown[0]!r}. It can set: {', '.join(valid)}.")
        return points

    def _search(self, X: np.ndarray, codes: np.ndarray, points: list[dict[str, Any]]) -> None:
        require_matrices(len(X), 3, "Choose on fewer rows, and fit KNFST with best_params_.")
        classes = check_random_state(self.random_state).permutation(len(self.classes_))
        held_out = sorted(classes[: self.max_held_out_classes])
        shared: dict[str, np.ndarray] = {}
        results = self.cv_results_
        for point in points:
            try:
                with warnings.catch_warnings(record=True) as caught:
                    warnings.simplefilter("always")
                    alpha = point.get("alpha", self.alpha)
                    auc = fit_null_space(self._gram(X, point, shared), codes, alpha).held_out_auc(
                        held_out
                    )
                reason = " ".join(str(warning.message) for warning in caught)
            except FitError as error:
                auc, reason = np.nan, str(error)
            for column, value in zip(results.values(), (point, auc, reason), strict=True):
                column.append(value)
        if np.isnan(results["mean_auc"]).all():
            raise FitError(f"No grid point could be fitted. {' '.join(results['reason'][:1])}")
        best = int(np.nanargmax(np.round(results["mean_auc"], 12)))
        self.best_params_, self.best_score_ = points[best], results["mean_auc"][best]

    def _gram(
        self, X: np.ndarray, point: dict[str, Any], shared: dict[str, np.ndarray]
    ) -> np.ndarray:
        """The point's kernel matrix. `shared` keeps the distances of the latest kernel family."""
        rows = self._bind_kernel(X, **point)
        kernel = getattr(rows, "kernel", None)
        if not isinstance(kernel, Kernel):
            return rows.gram(X)
        family = KERNELS[kernel.name].family
        if family not in shared:
            shared.clear()
            shared[family] = pairwise(family, X)
        return kernel.from_pairwise(shared[family])
