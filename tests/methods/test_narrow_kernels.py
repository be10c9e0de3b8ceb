import numpy as np
import pytest

from knfst import make_detector


@pytest.mark.parametrize(
    ("method", "params"),
    [("kpca", {"n_components": 8}), ("ocsvm", {}), ("kpca_nystrom", {"n_landmarks": 150})],
)
def test_the_rate_holds_where_scores_crowd_below_their_ceiling(method, params):
    rng = np.random.default_rng(0)
    detector = make_detector(method, width=0.0625, false_alarm_rate=0.2, **params)
    flagged = detector.fit(rng.normal(size=(300, 30))).predict(rng.normal(size=(1000, 30))) == -1
    assert 0.12 < flagged.mean() < 0.3
