"""Novelty as kernel PCA's reconstruction error."""

from typing import Any, Self

import numpy as np
from sklearn.utils.metaestimators import available_if

from knfst.methods.estimators.detector import Detector, encode_labels
from knfst.methods.kernel_pca.basis import Basis, Moments, fit_basis
from knfst.methods.kernels.landmarks import CALIBRATION_ROWS, Landmarks, draw_landmarks
from knfst.methods.kernels.rows import KernelRows
from knfst.methods.linalg.blocks import submatrix
from knfst.methods.linalg.checks import require_finite
from knfst.methods.linalg.memory import require_matrices
from knfst.methods.linalg.ridge import require_semidefinite
from knfst.methods.linalg.sampling import row_ranks
from knfst.methods.parameters import check_count

# Each basis, with the columns of the kernel values that it reads.
Models = list[tuple[np.ndarray | slice, Basis]]
_FOLDS = 20
_TRIAL_SLACK = 0.05
_ENOUGH_SCORES = 200


class KPCANovelty(Detector):
    """The squared distance in kernel space to the principal subspace (Hoffmann 2007).

    `n_components` bounds the subspace's dimension. With `per_class`, each class of y has its own
    subspace, and the smallest error counts. The other arguments are those of `KNFST`.

    The threshold comes from rows held out of further fits: a twentieth of the rows at a time,
    until there are enough scores. `false_alarm_rate=None` saves that time.
    """

    _matrices = 2

    def __init__(
        self,
        n_components: int = 64,
        per_class: bool = False,
        kernel: Any = "rbf",
        gamma: float | None = None,
        width: float = 0.25,
        false_alarm_rate: float | None = 0.05,
        n_landmarks: int | None = None,
        random_state: Any = 0,
        *,
        degree: int = 3,
        coef0: float = 1,
    ) -> None:
        self.n_components, self.per_class = n_components, per_class
        self.kernel, self.gamma, self.width = kernel, gamma, width
        self.degree, self.coef0, self.false_alarm_rate = degree, coef0, false_alarm_rate
        self.n_landmarks, self.random_state = n_landmarks, random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Fit on rows X (n, n_features) or their kernel matrix. Only `per_class` reads y."""
        check_count("n_components", self.n_components)
        X = self._training_input(X)
        codes = np.zeros(len(X), dtype=np.intp)
        if self.per_class:
            self.classes_, codes = encode_labels(y, len(X))
        self._count, rows = self.n_components, self._bind_kernel(X)
        if landmarks := draw_landmarks(rows, X, None, self.n_landmarks, self.random_state):
            rows, scores = landmarks.rows, self._fit_landmarks(landmarks, X, codes)
        else:
            rows, scores = rows.take(np.arange(len(X))), self._fit_exact(rows, X, codes)
        self._set_threshold(scores)
        self._rows = rows
        return self

    @available_if(lambda self: self.per_class)
    def predict_class(self, X: Any, *, diagonal: Any = None) -> np.ndarray:
        """The class whose subspace is nearest."""
        X = self._test_input(X)
        return self.classes_[self._errors(self._models, self._rows, X, diagonal).argmin(axis=1)]

    def _novelty(self, X: np.ndarray, diagonal: Any) -> np.ndarray:
        return self._errors(self._models, self._rows, X, diagonal).min(axis=1)

    def _errors(self, models: Models, rows: KernelRows, X: np.ndarray, given: Any) -> np.ndarray:
        diagonal = rows.diagonal(X, given)
        errors = [self._block_errors(models, K, diagonal[block]) for block, K in rows.blocks(X)]
        return require_finite(np.concatenate(errors))

    def _block_errors(self, models: Models, K: np.ndarray, diagonal: np.ndarray) -> np.ndarray:
        return np.hstack(
            [basis.errors(K[:, own], diagonal, [self._count]) for own, basis in models]
        )

    def _fit_exact(self, rows: KernelRows, X: np.ndarray, codes: np.ndarray) -> np.ndarray | None:
        require_matrices(len(X), self._matrices)
        K = rows.gram(X)
        if rows.is_foreign:
            require_semidefinite(K.copy())

        def fit(trains: np.ndarray, slack: float = 0) -> Models:
            members = [trains[codes[trains] == code] for code in np.unique(codes[trains])]
            return [(own, fit_basis(submatrix(K, own), self._count, slack)) for own in members]

        scores = None
        if self.false_alarm_rate is not None:
            scores, ranks = np.empty(0), row_ranks(X)  # copies of a row are held out together
            # A quantile needs few digits. In this order, even those ignore the order of the rows.
            order = np.argsort(ranks)
            for fold in np.unique(ranks % _FOLDS):
                out = ranks % _FOLDS == fold
                trial = fit(order[~out[order]], _TRIAL_SLACK)
                errors = self._block_errors(trial, K[out], K.diagonal()[out])
                scores = np.append(scores, errors.min(axis=1))
                if len(scores) >= max(_ENOUGH_SCORES, 10 / self.false_alarm_rate):
                    break
        self._models: Models = (
            fit(np.arange(len(X))) if codes.any() else [(slice(None), fit_basis(K, self._count))]
        )
        return scores

    def _fit_landmarks(
        self, landmarks: Landmarks, X: np.ndarray, codes: np.ndarray
    ) -> np.ndarray | None:
        calibrate = self.false_alarm_rate is not None
        sample = landmarks.others[: calibrate * min(CALIBRATION_ROWS, -(-len(X) // 5))]
        ranks = row_ranks(X)
        out = np.isin(ranks, ranks[sample])
        trial: Models = []
        self._models = []
        for code in range(codes.max() + 1):
            rest, held = (
                Moments.of(landmarks, X, np.flatnonzero((codes == code) & side))
                for side in (~out, out)
            )
            self._models.append((slice(None), (rest + held).basis(landmarks, self._count)))
            if calibrate and rest.count:
                trial.append((slice(None), rest.basis(landmarks, self._count)))
        if not calibrate:
            return None
        diagonal = landmarks.rows.training_diagonal(X)[sample]
        return self._errors(trial, landmarks.rows, X[sample], diagonal).min(axis=1)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = bool(self.per_class)
        return tags
