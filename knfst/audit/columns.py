"""Columns in which the test rows hold what the training rows give no scale for."""

import numpy as np

from knfst.audit.messages import NOTABLE_SHARE, Found, columns_named, listed
from knfst.data.dataset import Dataset
from knfst.data.payloads import Table
from knfst.features.encoding import constant_columns
from knfst.protocols.splits import Mask, Split

_SCREENED_ROWS = 200


def constant_in_training(dataset: Dataset, split: Split) -> Found:
    if not isinstance(table := dataset.payload, Table):
        return
    constant = np.flatnonzero(~table.categorical)
    for rows in (split.train[:_SCREENED_ROWS], split.train):  # few columns pass the first
        constant = constant[constant_columns(table.values[np.ix_(rows, constant)])]
    usual = np.fmax.reduce(table.values[np.ix_(split.train, constant)]).astype(float)
    differs = np.abs(table.values[np.ix_(split.test, constant)] - usual) > 1e-6 * np.abs(usual)
    if _is_notable(affected := np.asarray(differs.any(axis=1)), split):
        counts = differs.sum(axis=0)
        worst = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
        names = columns_named([table.columns[at] for at in constant[worst]])
        yield (
            "constant_in_training",
            f"The training rows are constant in the {names}, where {_tally(affected, split)} "
            "differ. Training gives such a column no scale, so its unit decides how much it "
            "counts. Choose that unit with care, or list the column under `categorical` or `drop`.",
        )


def unseen_categories(dataset: Dataset, split: Split) -> Found:
    if not isinstance(table := dataset.payload, Table):
        return
    for at in np.flatnonzero(table.categorical):
        name, codes = table.columns[at], table.values[split.test, at]
        unseen = ~np.isnan(codes) & ~np.isin(codes, table.values[split.train, at])
        if _is_notable(unseen, split):
            categories = [table.categories[name][int(code)] for code in np.unique(codes[unseen])]
            yield (
                f"unseen_category/{name}",
                f"In the column {name!r}, {_tally(unseen, split)} have a category that no training "
                f"row has: {listed(categories)}. Such rows look novel for that alone. If the "
                "column gives the label away, list it under `drop`; if it names a batch or a "
                "subject, name it as `group`.",
            )


def _is_notable(affected: Mask, split: Split) -> bool:
    return any(affected[side].mean() >= NOTABLE_SHARE for side in (split.novel, ~split.novel))


def _tally(affected: Mask, split: Split) -> str:
    novel, known = affected[split.novel], affected[~split.novel]
    return (
        f"{novel.sum():,} of {len(novel):,} novel and {known.sum():,} of {len(known):,} known "
        "test rows"
    )
