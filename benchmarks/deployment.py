"""The share of fresh known rows that a deployed model flags, at a nominal 5%."""

import warnings
from collections.abc import Iterator

import numpy as np
import pandas as pd

from benchmarks.measure import Figure
from knfst import fit
from knfst.data.load import load_dataset
from knfst.methods.registry import METHODS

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
    dataset, group = load_dataset(name), None
    table = pd.DataFrame(dataset.values).add_prefix("c").assign(kind=dataset.labels)
    if dataset.groups is not None:
        table["speaker"], group = dataset.groups, "speaker"
    table = table[table["kind"].isin(np.unique(dataset.labels)[:classes])].drop_duplicates()
    rates = np.empty((draws, len(METHODS)))
    with warnings.catch_warnings(action="ignore"):
        for draw in range(draws):
            trains = _training_side(table, np.random.default_rng(draw))
            for at, method in enumerate(METHODS):
                model = fit(table[trains], "kind", method, group=group)
                rates[draw, at] = model.score(table[~trains][:FRESH_ROWS])["is_novel"].mean()
    return pd.Series(rates.mean(axis=0), list(METHODS))


def _training_side(table: pd.DataFrame, rng: np.random.Generator) -> np.ndarray:
    if "speaker" not in table:
        return rng.permutation(len(table)) < TRAINING_ROWS
    chosen = rng.choice(table["speaker"].unique(), TRAINING_GROUPS, replace=False)
    return table["speaker"].isin(chosen).to_numpy()
