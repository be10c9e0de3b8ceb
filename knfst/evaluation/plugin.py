"""A detector named by `class:`, run in a process of its own so that it can hang or crash."""

import inspect
import sys
from collections.abc import Callable
from concurrent.futures import TimeoutError as Overdue
from importlib import import_module
from time import perf_counter
from typing import Any

import numpy as np
from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor

from knfst.evaluation.splits import Rows
from knfst.methods.errors import FitError
from knfst.methods.training import Fold, Matrix, Point, Scored

SECONDS_TO_IMPORT = 120


class Plugin:
    """Scores folds with the class at `path`. Leaving the `with` block ends its process."""

    def __init__(self, path: str, folder: str | None, time_limit: float) -> None:
        self.source, self.time_limit = (path, folder), time_limit
        self._worker: Any = None

    def __enter__(self) -> "Plugin":
        return self

    def __exit__(self, *_: object) -> None:
        if self._worker is not None:
            self._worker.shutdown(kill_workers=True)
            self._worker = None

    def __call__(self, fold: Fold, point: Point) -> Scored:
        if self._worker is None:
            self._worker = ProcessPoolExecutor(max_workers=1)
            self._ask(max(SECONDS_TO_IMPORT, self.time_limit), _import_only)
        rows = fold.train, fold.codes, fold.test
        scores, fit, score = self._ask(self.time_limit, _fit_and_score, point, fold.seed, *rows)
        fold.root.bill.seconds["fit"] += fit
        fold.root.bill.seconds["score"] += score
        return Scored(scores)

    def _ask(self, seconds: float, task: Callable[..., Any], *arguments: Any) -> Any:
        try:
            answer = self._worker.submit(_guarded, task, *self.source, *arguments).result(seconds)
        except Overdue:
            self.__exit__()
            raise TimeoutError(f"no result within the time limit of {seconds:g} s") from None
        except BrokenProcessPool:
            self.__exit__()
            raise FitError("the detector's process died") from None
        if isinstance(answer, FitError):
            raise answer
        return answer


def _guarded(task: Callable[..., Any], path: str, folder: str | None, *arguments: Any) -> Any:
    """Whatever foreign code raises, `SystemExit` included, is that detector's failure."""
    try:
        if folder and folder not in sys.path:
            sys.path.insert(0, folder)
        module, _, name = path.rpartition(".")
        return task(getattr(import_module(module), name), *arguments)
    except (Exception, SystemExit) as error:
        return FitError(f"{type(error).__name__}: {error}")


def _import_only(detector: type[Any]) -> None:
    """Loading a library is no part of a grid point's time limit."""


def _fit_and_score(
    detector: type[Any], point: Point, seed: int, train: Matrix, codes: Rows, test: Matrix
) -> tuple[Matrix, float, float]:
    np.random.seed(seed)  # noqa: NPY002 - foreign code may draw from the global generator
    accepted = inspect.signature(detector).parameters
    implied = {"random_state": seed, "novelty": True}
    model = detector(**{key: value for key, value in implied.items() if key in accepted} | point)
    from_pyod = any(base.__module__.startswith("pyod.") for base in detector.__mro__)
    # PyOD would take class codes for outlier labels.
    labelled = not from_pyod and len(inspect.signature(model.fit).parameters) > 1
    start = perf_counter()
    model.fit(*((train, codes) if labelled else (train,)))
    fitted = perf_counter()
    scores = np.asarray(_novelty(model, from_pyod, test), dtype=float)
    end = perf_counter()
    if scores.shape not in {(len(test),), (len(test), 1)}:
        raise ValueError(f"scores of shape {scores.shape} for {len(test)} rows")
    if any(np.isin(np.abs(scores), labels).all() for labels in ((0, 1), (1,))):
        raise ValueError("the scores are hard labels, and AUC needs a graded score")
    return scores.ravel(), fitted - start, end - fitted


def _novelty(model: Any, from_pyod: bool, rows: Matrix) -> Any:
    """Scores that grow with novelty. PyOD's do; scikit-learn's fall."""
    if hasattr(model, "novelty_score"):
        return model.novelty_score(rows)
    if from_pyod:
        return model.decision_function(rows)
    if hasattr(model, "score_samples"):
        return -np.asarray(model.score_samples(rows))
    if hasattr(model, "classes_") and hasattr(model, "predict_proba"):
        return -np.max(model.predict_proba(rows), axis=1)
    if hasattr(model, "decision_function"):
        margins = np.asarray(model.decision_function(rows))
        if not hasattr(model, "classes_"):
            return -margins
        return -(margins.max(axis=1) if margins.ndim == 2 else np.abs(margins))
    raise TypeError(
        "hard labels give no AUC; define novelty_score, score_samples or decision_function"
    )
