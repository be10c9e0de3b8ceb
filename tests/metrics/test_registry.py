from dataclasses import fields, replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from knfst.evaluation.measures import measure
from knfst.metrics.detection import ScoredSplit
from knfst.metrics.registry import METRICS

NOVEL = np.array([False, False, False, False, True, True])
ROWS = ScoredSplit(NOVEL, np.array([0, 1, 2, 4, 3, 5.0]), 1 / 3)


def test_a_metric_is_measured_only_where_the_rows_have_what_it_needs():
    plain = measure(ROWS)
    assert set(plain) == {"auc", "aupr", "fpr95", "tpr_at_1", "tpr_at_5"}
    assert plain["auc"] == pytest.approx(roc_auc_score(NOVEL, ROWS.scores))
    flagged = measure(replace(ROWS, flagged=ROWS.scores > 3.5))
    assert flagged == plain | {"false_alarms": 0.25, "detected": 0.5}
    classified = measure(replace(ROWS, correct=~NOVEL))
    assert classified == pytest.approx(plain | {"accuracy": 1, "oscr": plain["auc"]})


def test_every_need_is_a_field_of_the_rows():
    needs = {need for metric in METRICS.values() for need in metric.needs}
    assert needs <= {field.name for field in fields(ScoredSplit)}
