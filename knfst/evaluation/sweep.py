"""One method's grid on one split: scores for the test rows, and a choice made without them."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from time import perf_counter

import numpy as np

from knfst.evaluation.splits import Rows
from knfst.methods.errors import FitError
from knfst.methods.selection import FEWEST_CLASSES, InnerFolds, best_point, held_out_classes
from knfst.methods.training import Bill, Fold, Point, Scored

Score = Callable[[Fold, Point], Scored]
Shortcut = Callable[[Fold, Point, Sequence[int]], float]


@dataclass
class Outcome:
    """What became of one grid point."""

    point: Point
    scored: Scored | None = None
    status: str = "ok"
    remarks: list[str] = field(default_factory=list)
    bill: Bill = field(default_factory=Bill)
    validation_auc: float | None = None
    select_seconds: float | None = None


def sweep(
    fold: Fold,
    score: Score,
    default: int,
    groups: Rows,
    max_held_out: int,
    shortcut: Shortcut | None = None,
) -> tuple[list[Outcome], int | None]:
    """Each grid point's outcome, and the position of the selected one, if one can be selected.

    `shortcut` gives the leave-one-class-out AUC without the refits that other methods need.
    """

    def checked(rows: Fold, point: Point) -> Scored:
        scored = score(rows, point)
        if not np.isfinite(scored.novelty).all():
            raise FitError("some scores are NaN or infinite")
        return scored

    selectable = fold.n_classes >= FEWEST_CLASSES
    classes = held_out_classes(fold.n_classes, max_held_out, fold.seed)
    inner = InnerFolds(fold, groups, classes) if selectable and len(fold.grid) > 1 else None
    outcomes = []
    for point in fold.grid:
        outcome = Outcome(point)
        outcomes.append(outcome)
        fold.bill = outcome.bill
        with _recorded(outcome):
            outcome.scored = checked(fold, point)
        if inner is None:
            continue
        # Also for a point that failed above: test rows may be the cause, and have no vote.
        fold.bill, attempt, start = Bill(), Outcome(point), perf_counter()
        with _recorded(attempt):
            outcome.validation_auc = (
                shortcut(fold, point, classes) if shortcut else inner.auc(checked, point)
            )
        outcome.select_seconds = perf_counter() - start
        if attempt.status != "ok" and outcome.status == "ok":
            outcome.remarks.append(f"could not be validated: {attempt.remarks[-1]}")
    fold.release()
    if not selectable:
        return outcomes, None
    return outcomes, best_point([outcome.validation_auc for outcome in outcomes], default)


@contextmanager
def _recorded(outcome: Outcome) -> Iterator[None]:
    """Turn warnings into remarks and an unfittable point into a status. Bugs pass through."""
    failure = []
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            yield
        except (FitError, MemoryError, TimeoutError) as error:
            outcome.status = "timeout" if isinstance(error, TimeoutError) else "failed"
            failure.append(str(error) or type(error).__name__)
    remarks = [str(each.message) for each in caught if issubclass(each.category, UserWarning)]
    outcome.remarks += [*dict.fromkeys(remarks), *failure]
