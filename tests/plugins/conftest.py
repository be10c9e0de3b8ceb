from functools import partial
from pathlib import Path

import pandas as pd
import pytest

from knfst.data.load import load_dataset
from knfst.evaluation.evaluate import evaluate
from knfst.evaluation.inputs import split_features
from knfst.planning.config import read_config
from knfst.protocols.draw import draw_splits

HERE = Path(__file__).parent


@pytest.fixture(scope="session")
def spec_of():
    """The spec of a class in detectors.py, or of one that is named in full."""

    def spec(name, folder=HERE, time_limit=600, **keys):
        entry = {"name": "m", "class": name if "." in name else f"detectors.{name}"} | keys
        config = {"methods": [entry], "time_limit": time_limit}
        return read_config(config, [folder / "config.yaml"]).methods["m"]

    return spec


class Wine:
    """Standardised wine under a protocol, and one fit job on its splits."""

    def __init__(self, protocol, **settings):
        config = read_config({"datasets": ["wine"], "protocols": [{"name": protocol} | settings]})
        self.dataset = load_dataset("wine")
        self.splits, _ = draw_splits(self.dataset, "wine", config.protocols[protocol], 0)
        self.inputs = partial(
            split_features, self.dataset, config.features["wine"]["standard"], seed=0
        )

    def run(self, method, numbers=None, false_alarm_rate=None):
        splits = {at: self.splits[at] for at in numbers or range(len(self.splits))}
        record, scores = evaluate(self.dataset, self.inputs, splits, method, 5, false_alarm_rate)
        return pd.DataFrame(record["rows"]), pd.DataFrame(scores), record["findings"]


@pytest.fixture(scope="session")
def one_class():
    return Wine("one_class", repeats=1)


@pytest.fixture(scope="session")
def multi_class():
    return Wine("multi_class", repeats=1)
