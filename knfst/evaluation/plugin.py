"""A detector named by `class:`, run in a process of its own so that it can hang or crash."""

import inspect
import sys
from collections.abc import Callable
from concurrent.futures import TimeoutError as Overdue
from dataclasses import dataclass, replace
from importlib import import_module
from itertools import count
from time import perf_counter
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor

from knfst.methods.core.model import Model, Scored
from knfst.methods.core.queries import Queries
from knfst.methods.core.training import Training
from knfst.methods.errors import FitError
from knfst.methods.linalg.sparse import Features

SECONDS_TO_IMPORT = 120
# In the worker process: its fitted models, by their numbers.
_MODELS: dict[int, Model] = {}


@dataclass(frozen=True, eq=False)
class PluginModel(Model):
    detector: Any

    def score(self, queries: Queries) -> Scored:
        scores = np.asarray(_novelty(self.detector, queries.values), dtype=float)
        if scores.shape not in {(len(queries),), (len(queries), 1)}:
            raise ValueError(f"scores of shape {scores.shape} for {len(queries)} rows")
        if any(np.isin(np.abs(scores), labels).all() for labels in ((0, 1), (1,))):
            raise ValueError("the scores are hard labels, and AUC needs a graded score")
        return Scored(scores.ravel())


def fit_class(kind: type[Any], training: Training, /, **params: Any) -> PluginModel:
    np.random.seed(training.seed)  # noqa: NPY002 - foreign code may draw from the global generator
    accepted = inspect.signature(kind).parameters
    implied = {"random_state": training.seed, "novelty": True}
    detector = kind(**{key: value for key, value in implied.items() if key in accepted} | params)
    # PyOD would take class codes for outlier labels.
    labelled = not _from_pyod(detector) and len(inspect.signature(detector.fit).parameters) > 1
    detector.fit(*((training.values, training.codes) if labelled else (training.values,)))
    return PluginModel(detector)


@dataclass(frozen=True, eq=False)
class RemoteModel(Model):
    plugin: "Plugin"
    number: int
    seconds_left: float

    def score(self, queries: Queries) -> Scored:
        return self.plugin.ask(self.seconds_left, _score, self.number, Queries(queries.values))


class Plugin:
    """A fit function for the class at `path`. Leaving the `with` block ends its process."""

    def __init__(self, path: str, folder: str | None, time_limit: float) -> None:
        self.source, self.time_limit = (path, folder), time_limit
        self._worker: Any = None
        self._numbers = count()
        self._in_use: WeakValueDictionary[int, RemoteModel] = WeakValueDictionary()

    def __enter__(self) -> "Plugin":
        return self

    def __exit__(self, *_: object) -> None:
        if self._worker is not None:
            self._worker.shutdown(kill_workers=True)
            self._worker = None

    def __call__(self, training: Training, /, **params: Any) -> RemoteModel:
        if self._worker is None:
            self._worker = ProcessPoolExecutor(max_workers=1)
            self.ask(max(SECONDS_TO_IMPORT, self.time_limit), _import_only)
        rows, number = Training(training.values, training.codes), next(self._numbers)
        rows, start = replace(rows, seed=training.seed), perf_counter()
        self.ask(self.time_limit, _fit, number, list(self._in_use), rows, params)
        model = RemoteModel(self, number, self.time_limit - (perf_counter() - start))
        self._in_use[number] = model
        return model

    def ask(self, seconds: float, task: Callable[..., Any], *arguments: Any) -> Any:
        if self._worker is None:
            raise FitError("the detector's process died")
        try:
            answer = self._worker.submit(_guarded, task, *self.source, *arguments).result(seconds)
        except Overdue:
            self.__exit__()
            raise TimeoutError(
                f"no result within the time limit of {self.time_limit:g} s"
            ) from None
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


def _import_only(kind: type[Any]) -> None:
    """Loading a library is no part of a grid point's time limit."""


def _fit(
    kind: type[Any], number: int, in_use: list[int], training: Training, params: dict[str, Any]
) -> None:
    for unused in _MODELS.keys() - in_use:
        del _MODELS[unused]
    _MODELS[number] = fit_class(kind, training, **params)


def _score(kind: type[Any], number: int, queries: Queries) -> Scored:
    return _MODELS[number].score(queries)


def _from_pyod(detector: Any) -> bool:
    return any(base.__module__.startswith("pyod.") for base in type(detector).__mro__)


def _novelty(model: Any, rows: Features) -> Any:
    """Scores that grow with novelty. PyOD's do; scikit-learn's fall."""
    if hasattr(model, "novelty_score"):
        return model.novelty_score(rows)
    if _from_pyod(model):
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
