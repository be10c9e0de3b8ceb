"""The verdicts on one block of new rows."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from knfst.data.dataset import Dataset
from knfst.data.payloads import ImageFiles
from knfst.deployment.reasons import NEIGHBOURS, Explainer
from knfst.methods.core.neighbours import nearest_rows
from knfst.methods.core.queries import Queries
from knfst.methods.linalg.sparse import Features, stacked
from knfst.protocols.splits import Rows

if TYPE_CHECKING:
    from knfst.deployment.model import DeployedModel

MOST_SHOWN = 100
_UNSCORED = {
    "novelty": np.nan,
    "p_value": 1.0,
    "is_novel": True,
    "nearest_class": "",
    "nearest_id": "",
    "reason": "",
}


@dataclass(frozen=True, eq=False)
class Unusual:
    """Rows that stand out, with what it takes to show and cluster them."""

    rows: Dataset
    features: Features
    nearest: Rows  # for each, the rows that it is compared with
    squares: np.ndarray  # of the distance to the first of those
    verdicts: pd.DataFrame  # its index is that of the whole table of verdicts

    def take(self, at: Rows) -> "Unusual":
        return Unusual(
            self.rows.take(at),
            self.features[at],
            self.nearest[at],
            self.squares[at],
            self.verdicts.iloc[at],
        )

    def shown(self, explainer: Explainer) -> list[tuple[pd.Series, pd.DataFrame]]:
        """The first rows' verdicts, each with a table of that row beside its nearest."""
        return [
            (self.verdicts.iloc[at], explainer.beside(self.rows.take(np.array([at])), nearest))
            for at, nearest in enumerate(self.nearest[:MOST_SHOWN])
        ]

    def joined(self, later: "Unusual") -> "Unusual":
        values, ids = (
            np.concatenate([getattr(x.rows, key) for x in (self, later)])
            for key in ("values", "ids")
        )
        return Unusual(
            Dataset(replace(later.rows.payload, values=values), np.full(len(ids), ""), ids),
            stacked(self.features, later.features),
            np.concatenate([self.nearest, later.nearest]),
            np.concatenate([self.squares, later.squares]),
            pd.concat([self.verdicts, later.verdicts]),
        )


@dataclass(frozen=True, eq=False)
class Judged:
    """`is_faulty` marks the rows flagged for their input, and `flagged` holds the others."""

    rows: Dataset
    verdicts: pd.DataFrame
    is_faulty: np.ndarray
    was_trained_on: bool = False
    flagged: Unusual | None = None


def judge(model: "DeployedModel", block: Dataset, start: int) -> Judged:
    """`start` is the position of the block's first row in the whole."""
    problems, is_faulty = model.problems(block)
    # A faulty cell is filled in like a missing one, but a broken image has no features.
    at, n = np.flatnonzero(~(is_faulty & isinstance(block.payload, ImageFiles))), len(block)
    columns = {k: np.full(n, v, object if v == "" else None) for k, v in _UNSCORED.items()}
    if len(at):
        rows = block if len(at) == n else block.take(at)
        queries = model.queries(rows)
        k = min(NEIGHBOURS, len(model.known))
        nearest, squares = nearest_rows(queries, model.known_features, k)
        for column, values in zip(
            columns.values(), _scored(model, rows, queries, nearest), strict=True
        ):
            column[at] = values
    columns["is_novel"] |= is_faulty
    columns["p_value"][is_faulty] = 1 / (1 + len(model.calibration.left_out.scores))
    columns["reason"][is_faulty], columns["problems"] = problems[is_faulty], problems
    texts = {key: each.tolist() for key, each in columns.items() if each.dtype == object}
    verdicts = pd.DataFrame({"id": block.ids} | columns | texts, range(start, start + n))
    flagged = None
    if len(own := np.flatnonzero((columns["is_novel"] & ~is_faulty)[at])):
        flagged = Unusual(
            rows.take(own),
            queries.values[own],
            nearest[own],
            squares[own, 0],
            verdicts.iloc[at[own]],
        )
    was_trained_on = bool(len(at)) and model.trained_rows.recognises(queries.values)
    return Judged(block, verdicts, is_faulty, was_trained_on, flagged)


def _scored(
    model: "DeployedModel", rows: Dataset, queries: Queries, nearest: Rows
) -> list[np.ndarray]:
    """The columns of `_UNSCORED`."""
    judged, first = model.calibration.judge(model.fitted, queries), nearest[:, 0]
    classes = model.known.labels[first]
    if judged.scored.nearest is not None and len(model.classes) > 1:
        classes = model.classes[judged.scored.nearest]
    reasons, flagged = np.full(len(rows), "", object), np.flatnonzero(judged.is_novel)
    reasons[flagged] = model.explainer.reasons(rows, flagged, nearest[flagged])
    reasons[judged.is_far] = "far from all training rows; " + reasons[judged.is_far]
    return [
        judged.scored.novelty,
        judged.p_value,
        judged.is_novel,
        classes,
        model.known.ids[first],
        reasons,
    ]
