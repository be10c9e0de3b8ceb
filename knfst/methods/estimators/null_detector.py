"""What the multi-class, one-class and cross-validated forms of KNFST share."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin

from knfst.methods.estimators.detector import Detector
from knfst.methods.kernels.landmarks import draw_landmarks
from knfst.methods.kernels.rows import FeatureRows, KernelRows
from knfst.methods.linalg.memory import require_matrices
from knfst.methods.null_space.exact import fit_null_space
from knfst.methods.null_space.incremental import ExactFit
from knfst.methods.null_space.nystrom import fit_nystrom
from knfst.methods.null_space.targets import Projection
from knfst.methods.parameters import check_number


def can_grow(model: Any) -> bool:
    """The condition for `partial_fit`."""
    if model.kernel == "precomputed" or model.n_landmarks is not None:
        raise AttributeError("partial_fit needs feature rows and the exact path (no n_landmarks).")
    return True


class NullSpaceDetector(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Detector):
    """A detector that scores a row by its distance to the nearest target in the null space."""

    n_landmarks: int | None
    random_state: Any

    def transform(self, X: Any) -> np.ndarray:
        """Null-space coordinates, with one column for each of `targets_`'s."""
        X = self._test_input(X)
        return self._rows.map(self._projection.project, X)

    def _novelty(self, X: np.ndarray, diagonal: Any) -> np.ndarray:
        return self._rows.map(lambda K: self._projection.distances(K).min(axis=1), X)

    def _fit_rows(
        self,
        rows: KernelRows,
        X: np.ndarray,
        codes: np.ndarray,
        alpha: float,
        scales: np.ndarray | None = None,
    ) -> Self:
        check_number("alpha", alpha, allow_zero=True)
        calibrate = self.false_alarm_rate is not None
        self._exact: ExactFit | None = None
        if landmarks := draw_landmarks(rows, X, codes, self.n_landmarks, self.random_state):
            scales = rows.training_diagonal(X) if scales is None else scales
            return self._adopt(
                landmarks.rows, *fit_nystrom(landmarks, X, codes, alpha, scales, calibrate)
            )
        require_matrices(len(X))
        space = fit_null_space(rows.gram(X), codes, alpha, scales)
        kept = np.flatnonzero(space.solution.kept)
        solution = replace(space.solution, Y=space.solution.Y[kept], A=space.solution.A[kept])
        diagonal = space.factor.into_inverse_diagonal()[kept] if calibrate else None
        del space  # the matrix goes before the copy of the rows comes
        rows = rows.take(kept)
        if isinstance(rows, FeatureRows):
            self._exact = ExactFit(rows, solution, diagonal)
        scores = None if diagonal is None else solution.left_out_scores(diagonal)
        return self._adopt(rows, solution.projection(), scores)

    def _grow(self, X: np.ndarray, Y: np.ndarray, old_columns: np.ndarray) -> Self:
        if self._exact is None:
            raise ValueError("This model was fitted on landmarks or a kernel matrix; fit it again.")
        fit = self._exact.with_rows(X, Y, old_columns)
        diagonal = fit.inverse_diagonal
        scores = None if diagonal is None else fit.solution.left_out_scores(diagonal)
        self._adopt(fit.rows, fit.solution.projection(), scores)
        self._exact = fit
        return self

    def _adopt(self, rows: KernelRows, projection: Projection, scores: np.ndarray | None) -> Self:
        self._set_threshold(scores)
        self._projection = projection
        self.targets_, self.alpha_ = projection.targets, projection.alpha
        self._n_features_out = projection.targets.shape[1]
        self._rows = rows
        return self

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        if state.get("_exact"):
            state["_exact"] = replace(state["_exact"], factor=None)
        return state
