"""How well scores tell novel rows, the positive class, from known ones.

These equal scikit-learn's, whose import alone takes longer than most jobs' fits.
"""

import numpy as np
from numpy.typing import NDArray


def roc_counts(novel: NDArray[np.bool_], scores: NDArray[np.float64]) -> tuple[np.ndarray, ...]:
    """The known and the novel rows that are flagged, as the threshold falls from above all."""
    order = np.argsort(-scores)
    ends = np.flatnonzero(np.r_[scores[order][1:] != scores[order][:-1], True])
    hits = novel[order].cumsum()[ends]
    return np.r_[0, ends + 1 - hits], np.r_[0, hits]


def detection_metrics(novel: NDArray[np.bool_], scores: NDArray[np.float64]) -> dict[str, float]:
    alarms, hits = roc_counts(novel, scores)
    return {
        "auc": float(np.trapezoid(hits, alarms) / (hits[-1] * alarms[-1])),
        "aupr": float((np.diff(hits) * hits[1:] / (hits + alarms)[1:]).sum() / hits[-1]),
        "fpr95": float(alarms[np.searchsorted(20 * hits, 19 * hits[-1])] / alarms[-1]),
    }
