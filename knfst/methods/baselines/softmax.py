"""The maximum softmax probability (Hendrycks and Gimpel 2017), of a logistic regression."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import issparse
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from knfst.methods.core.model import Model, Scored
from knfst.methods.core.queries import Queries
from knfst.methods.core.training import Training
from knfst.methods.errors import FitError
from knfst.methods.linalg.checks import dense
from knfst.methods.linalg.sparse import Features, row_norms


@dataclass(frozen=True, eq=False)
class Regression:
    """The fitted arrays of a `LogisticRegression`, which released pickles hold in its place."""

    weights: np.ndarray
    offsets: np.ndarray

    def predict_proba(self, X: Features) -> np.ndarray:
        logits = X @ self.weights.T + self.offsets
        return softmax(np.pad(logits, [(0, 0), (int(len(self.offsets) == 1), 0)]), axis=1)


@dataclass(frozen=True, eq=False)
class Softmax(Model):
    """The rows are scaled as a whole to a mean variance of 1, so `C` means the same in any unit."""

    centre: np.ndarray | None  # sparse rows stay where they are
    spread: float
    regression: Regression

    def score(self, queries: Queries) -> Scored:
        X = queries.values if self.centre is None else dense(queries.values) - self.centre
        return Scored.smallest(list(-self.regression.predict_proba(X / self.spread).T))


def fit(training: Training, C: float) -> Softmax:
    if training.n_classes < 2:
        raise FitError("a classifier needs two known classes")
    X = training.values
    centre = None if issparse(X) else X.mean(axis=0)
    X = X if centre is None else X - centre
    spread = float(np.sqrt(row_norms(X).mean() / X.shape[1])) or 1.0
    fitted = LogisticRegression(C=C, max_iter=1000).fit(X / spread, training.codes)
    return Softmax(centre, spread, Regression(fitted.coef_, fitted.intercept_))
