"""The maximum softmax probability (Hendrycks and Gimpel 2017), of a logistic regression."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import issparse
from sklearn.linear_model import LogisticRegression

from knfst.methods.core.model import Model, Scored
from knfst.methods.core.queries import Queries
from knfst.methods.core.training import Training
from knfst.methods.errors import FitError
from knfst.methods.linalg.checks import dense
from knfst.methods.linalg.sparse import Features, row_norms


@dataclass(frozen=True, eq=False)
class Softmax(Model):
    """The rows are scaled as a whole to a mean variance of 1, so `C` means the same in any unit."""

    centre: np.ndarray | None  # sparse rows stay where they are
    spread: float
    regression: LogisticRegression

    def scaled(self, X: Features) -> Features:
        return (X if self.centre is None else dense(X) - self.centre) / self.spread

    def score(self, queries: Queries) -> Scored:
        return Scored.smallest(list(-self.regression.predict_proba(self.scaled(queries.values)).T))


def fit(training: Training, C: float) -> Softmax:
    if training.n_classes < 2:
        raise FitError("a classifier needs two known classes")
    X = training.values
    centre = None if issparse(X) else X.mean(axis=0)
    variance = row_norms(X if centre is None else X - centre).mean() / X.shape[1]
    model = Softmax(centre, float(np.sqrt(variance)) or 1.0, LogisticRegression(C=C, max_iter=1000))
    model.regression.fit(model.scaled(X), training.codes)
    return model
