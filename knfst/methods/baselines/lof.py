"""The local outlier factor."""

import numpy as np
from sklearn.neighbors import LocalOutlierFactor

from knfst.methods.errors import FitError
from knfst.methods.training import Fold, Point, Scored


def local_outlier_factor(fold: Fold, point: Point) -> Scored:
    if len(fold.codes) < 2:
        raise FitError("the local outlier factor needs two training rows")
    k = min(point["n_neighbors"], len(fold.codes) - 1)
    model = LocalOutlierFactor(n_neighbors=k, novelty=True, metric="precomputed")
    train, test = fold.train_pairwise("sqeuclidean"), fold.test_pairwise("sqeuclidean")
    fold.work("fit", lambda: model.fit(np.sqrt(train)))
    return Scored(fold.work("score", lambda: -model.score_samples(np.sqrt(test))))
