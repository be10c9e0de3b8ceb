"""The share of fresh known rows that a model file flags, at a nominal 5%."""

import json
import warnings
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.measure import Figure
from knfst import load
from knfst.data.load import load_dataset
from knfst.deployment.choice import choose_pair
from knfst.deployment.fitting import fit_model
from knfst.deployment.model_file import save
from knfst.methods.registry import METHODS
from knfst.planning.config import load_config

# For each dataset, the number of known classes and of draws. Vowel's 15 speakers are groups.
DATASETS = {"digits": (4, 3), "segment": (4, 3), "vowel": (5, 6)}
TRAINING_ROWS, TRAINING_GROUPS, FRESH_ROWS = 300, 10, 1000


def deployed_rates() -> Iterator[Figure]:
    rates = pd.DataFrame({name: _rates(name, *sizes) for name, sizes in DATASETS.items()}) * 100
    for method, row in rates.iterrows():
        detail = ", ".join(f"{name} {rate:.1f}" for name, rate in row.items())
        what = f"Percent of fresh known rows that `{method}` flags"
        yield Figure(what, row.mean(), detail, at_least=3, at_most=7)


def _rates(name: str, classes: int, draws: int) -> pd.Series:
    dataset, entry = load_dataset(name), {"name": "known", "label": "kind"}
    table = pd.DataFrame(dataset.values).add_prefix("c").assign(kind=dataset.labels)
    if dataset.groups is not None:
        table["speaker"], entry["group"] = dataset.groups, "speaker"
    table = table[table["kind"].isin(np.unique(dataset.labels)[:classes])].drop_duplicates()
    rates = np.empty((draws, len(METHODS)))
    with TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        data, config_file, file = (Path(folder, each) for each in ("a.csv", "a.yaml", "a.knfst"))
        config_file.write_text(json.dumps({"datasets": [entry | {"path": str(data)}]}))
        for draw in range(draws):
            trains = _training_side(table, np.random.default_rng(draw))
            table[trains].to_csv(data, index=False)
            config, fresh = load_config(config_file), table[~trains][:FRESH_ROWS]
            for at, method in enumerate(METHODS):
                save(fit_model(config, choose_pair(config, method=method), say=str), file)
                rates[draw, at] = load(file).score(fresh)["is_novel"].mean()
    return pd.Series(rates.mean(axis=0), list(METHODS))


def _training_side(table: pd.DataFrame, rng: np.random.Generator) -> np.ndarray:
    if "speaker" not in table:
        return rng.permutation(len(table)) < TRAINING_ROWS
    chosen = rng.choice(table["speaker"].unique(), TRAINING_GROUPS, replace=False)
    return table["speaker"].isin(chosen).to_numpy()
