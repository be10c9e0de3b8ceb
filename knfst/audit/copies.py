"""Rows that occur more than once."""

import numpy as np

from knfst.audit.messages import NOTABLE_SHARE, Found, listed
from knfst.data.dataset import Dataset
from knfst.protocols.splits import Split

MANY_LOST = 0.1
MANY_COPIES = 10  # as many as a neighbourhood holds


def lost_as_repeats(dataset: Dataset) -> Found:
    if dataset.divisions is not None or dataset.keep_duplicates:
        return
    total = len(dataset.copies)
    lost = np.count_nonzero(dataset.copies != np.arange(total))
    if lost >= MANY_LOST * total:
        conflicts = len(np.unique(dataset.copies[dataset.labels[dataset.copies] != dataset.labels]))
        drawn = f" A label is drawn for the {conflicts:,} with several." if conflicts else ""
        yield (
            "repeats",
            f"{lost:,} of its {total:,} rows ({lost / total:.0%}) repeat another row and are "
            f"dropped, so the results are those of its {total - lost:,} distinct rows.{drawn} If "
            "the duplicates are separate observations, set `duplicates: keep`.",
        )


def across_the_split(dataset: Dataset, split: Split) -> Found:
    known = split.test[~split.novel]
    repeated = known[np.isin(dataset.copies[known], dataset.copies[split.train])]
    # A sensor with few values repeats its readings anyway, in training too.
    n_distinct = len(np.unique(dataset.copies[split.train]))
    is_coarse = dataset.is_log and n_distinct < 0.99 * len(split.train)
    if len(repeated) >= NOTABLE_SHARE * len(known) and not is_coarse:
        yield (
            "copies",
            f"{len(repeated):,} of {len(known):,} known test rows equal a training row (ids "
            f"{listed(dataset.ids[repeated].tolist())}), which rewards a method for remembering "
            f"rows. {_remedy(dataset)}",
        )


def among_training_rows(dataset: Dataset, split: Split) -> Found:
    firsts = dataset.copies[split.train]
    counts = np.bincount(firsts)
    if counts.max() >= MANY_COPIES and not dataset.is_log:
        ids = dataset.ids[split.train[firsts == counts.argmax()]].tolist()
        yield (
            "repeated_training_rows",
            f"One row occurs {len(ids):,} times among the {len(firsts):,} training rows (ids "
            f"{listed(ids)}). The density there is infinite to methods such as `lof`, which then "
            f"call the known rows around it novel. {_remedy(dataset)}",
        )


def _remedy(dataset: Dataset) -> str:
    if dataset.is_log:
        return "Check whether a run was exported twice."
    if dataset.divisions is None:
        return "Without `duplicates: keep`, duplicates are reduced to one."
    return "Its own division is kept as it is: remove the duplicates, or give it without `split`."
