import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from knfst.audit.order import drifting_columns, undeclared_order
from knfst.planning.given import config_of


def log(coefficient, rows=400, seed=0):
    noise = np.random.default_rng(seed).normal(size=(rows, 4))
    return pd.DataFrame(lfilter([1], [1, -coefficient], noise, axis=0), columns=list("abcd"))


def read(frame, **keys):
    return config_of(frame, keys).read("data")


@pytest.mark.parametrize("coefficient", [0.5, 0.95])
def test_a_log_without_an_order_is_named_with_the_keys_that_declare_one(coefficient):
    ((name, message),) = undeclared_order(read(log(coefficient)))
    assert name == "neighbours_alike" and "`time`" in message and "`ordered: true`" in message
    assert not list(undeclared_order(read(log(coefficient), time=np.arange(400))))


def test_independent_sorted_or_grouped_rows_are_no_log():
    for seed in range(20):
        assert not list(undeclared_order(read(log(0, 40, seed))))
    related = log(0).add(3 * log(0).a, axis=0)
    assert not list(undeclared_order(read(related.sort_values("a"))))
    batch = np.arange(400) // 10
    batched = log(0) + 3 * log(0, seed=1).to_numpy()[batch]
    assert list(undeclared_order(read(batched)))
    assert not list(undeclared_order(read(batched, group=batch)))
    assert not list(undeclared_order(read(batched, label=batch)))


def test_a_column_that_drifts_through_training_is_named():
    frame = log(0.5).assign(c=lambda rows: rows.c + np.linspace(0, 8, 400), e=0.1)
    dataset = read(frame[::-1], time=np.arange(400)[::-1])
    ((_, message),) = drifting_columns(dataset, [np.arange(400)])
    assert "in the column 'c'." in message
    assert not list(drifting_columns(dataset, [np.arange(60)]))


def test_a_log_may_repeat_its_readings_but_not_a_whole_run(splits_of):
    def findings(rows):
        keys = {"label": np.arange(400) // 380, "anomalies": [1], "ordered": True}
        facts = splits_of(read(rows, **keys), "each_run", train_rows=200)[1]
        return [each["id"] for each in facts["findings"]]

    assert findings((log(0) > 0).astype(int)) == []
    assert findings(pd.concat([log(0, 200)] * 2)) == ["table/copies"]
