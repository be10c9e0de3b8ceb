"""Clusters among unusual rows, each of which may be one new thing."""

from collections import Counter

import numpy as np
import pandas as pd

from knfst.deployment.reasons import Explainer
from knfst.deployment.verdicts import Unusual

MOST_CLUSTERED = 5_000  # their distances take 200 MB
_FEWEST, _SMALLEST_SHARE, _NEIGHBOURS = 5, 0.02, 3
# The distances to known rows are to the first neighbour, and those among the others to the third.
_FARTHER = 1.2


def clustered(
    unusual: Unusual | None, explainer: Explainer, total: int
) -> tuple[pd.Series, list[str]]:
    """The rows' clusters, numbered from the largest, and lines on them. `total` were unusual."""
    from sklearn.cluster import HDBSCAN
    from sklearn.metrics import euclidean_distances

    if unusual is None or (n := len(unusual.rows)) < _FEWEST:
        return pd.Series(dtype="Int64"), [f"There are no clusters, since one takes {_FEWEST} rows."]
    size = max(_FEWEST, round(_SMALLEST_SHARE * n))
    # The known rows take part as one heap. Were there nothing else to tell the rows from, HDBSCAN
    # would split a single new thing into chance parts.
    distances = np.pad(euclidean_distances(unusual.features), (0, size))
    distances[:n, n:] = _FARTHER * np.sqrt(unusual.squares.clip(0))[:, None]
    distances[n:, :n] = distances[:n, n:].T
    found = HDBSCAN(size, _NEIGHBOURS, metric="precomputed", copy=True).fit_predict(distances)
    labels = np.where(found == found[-1], -1, found)[:n]
    numbers, lines = pd.Series(pd.NA, unusual.verdicts.index, "Int64"), []
    for number, (label, _) in enumerate(Counter(labels[labels >= 0]).most_common(), 1):
        at = np.flatnonzero(labels == label)
        members = unusual.take(at[np.argsort(distances[np.ix_(at, at)].sum(axis=1), kind="stable")])
        numbers.iloc[at] = number
        lines.append(
            f"Cluster {number}: {len(at):,} rows, typically {members.rows.ids[0]}; "
            f"{explainer.apart(members.rows, members.nearest)}."
        )
    lines.append(f"Rows in no cluster: {int((labels < 0).sum()):,} of {n:,}.")
    return numbers, lines + [f"Only the {n:,} most unusual of {total:,} were clustered."] * (
        total > n
    )
