"""How well scores tell novel rows, the positive class, from known ones."""

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import auc, average_precision_score, roc_curve


def detection_metrics(novel: NDArray[np.bool_], scores: NDArray[np.float64]) -> dict[str, float]:
    false_positives, true_positives, _ = roc_curve(novel, scores, drop_intermediate=False)
    return {
        "auc": float(auc(false_positives, true_positives)),
        "aupr": float(average_precision_score(novel, scores)),
        "fpr95": float(false_positives[np.searchsorted(true_positives, 0.95)]),
    }
