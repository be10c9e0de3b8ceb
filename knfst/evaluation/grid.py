"""One method's grid on one split: scores for the test rows, and a choice made without them."""

from dataclasses import dataclass, replace
from functools import partial
from time import perf_counter

import numpy as np

from knfst.methods.core.model import Fit, Scored
from knfst.methods.core.queries import Queries
from knfst.methods.core.selection import (
    FEWEST_CLASSES,
    Attempt,
    Validation,
    attempted,
    best_point,
    finite_scores,
)
from knfst.methods.core.threshold import calibrate
from knfst.methods.core.training import Training
from knfst.methods.core.work import Point, SharedWork, Work


@dataclass
class Outcome:
    """What became of one grid point. Times are what it would have cost on its own."""

    point: Point
    attempt: Attempt
    scored: Scored | None = None
    fit_seconds: float | None = None
    score_seconds: float | None = None
    validation_auc: float | None = None
    select_seconds: float | None = None
    flagged: np.ndarray | None = None  # by the point's own threshold


def run_grid(
    validation: Validation, test: Queries, work: SharedWork, default: int
) -> tuple[list[Outcome], int | None]:
    """Each grid point's outcome, and the position of the selected one, if one can be selected."""
    selectable = validation.training.n_classes >= FEWEST_CLASSES
    outcomes = []
    for point in work.grid:
        outcome = _tested(validation.fit, validation.training, test, work, point)
        outcomes.append(outcome)
        # Validate a failed point too, since a failure on test rows must not affect the choice.
        if selectable and len(work.grid) > 1:
            start = perf_counter()
            (outcome.validation_auc,), (attempt,) = validation.of_each([point])
            outcome.select_seconds = perf_counter() - start
            if attempt.status != "ok" and outcome.attempt.status == "ok":
                outcome.attempt.remarks.append(f"could not be validated: {attempt.remarks[-1]}")
    work.release()
    if not selectable:
        return outcomes, None
    return outcomes, best_point([outcome.validation_auc for outcome in outcomes], default)


def apply_threshold(
    outcome: Outcome, fit: Fit, training: Training, test: Queries, false_alarm_rate: float
) -> None:
    """Fit the point as its estimator would, threshold included, and note which rows it flags."""
    training = replace(training, false_alarm_rate=false_alarm_rate, work=Work())
    bound = partial(fit, **outcome.point)
    with attempted() as attempt:
        model = bound(training)
        rows = training.queries(test.values, test.given_diagonal)
        outcome.flagged = calibrate(model, bound, training).judge(model, rows).is_novel
    remarks = outcome.attempt.remarks
    remarks += [f"threshold: {remark}" for remark in attempt.remarks if remark not in remarks]


def _tested(fit: Fit, training: Training, test: Queries, work: SharedWork, point: Point) -> Outcome:
    with attempted() as attempt:
        outcome = Outcome(point, attempt)
        with work.timed() as fitting:
            model = fit(training, **point)
        with work.timed() as scoring:
            outcome.scored = finite_scores(model, test)
        outcome.fit_seconds, outcome.score_seconds = fitting.seconds(), scoring.seconds(fitting)
    return outcome
