"""A method's fit function in this process, where its models live as long as they are needed."""

from dataclasses import dataclass
from typing import Any

from knfst.evaluation.plugin import _guarded, fit_class
from knfst.methods.core.model import Fit, Model, Scored
from knfst.methods.core.queries import Queries
from knfst.methods.core.training import Training
from knfst.methods.errors import FitError
from knfst.methods.spec import MethodSpec
from knfst.references import resolve


@dataclass(frozen=True, eq=False)
class GuardedModel(Model):
    model: Model
    source: tuple[str, str | None]

    def score(self, queries: Queries) -> Scored:
        scored: Scored = _raised(_guarded(lambda _: self.model.score(queries), *self.source))
        return scored


def local_fit_function(method: MethodSpec) -> Fit:
    if not (plugin := method["plugin"]):
        return resolve(method["function"])
    source = plugin["path"], plugin["folder"]

    def fit(training: Training, /, **params: Any) -> Model:
        def fitted(kind: Any) -> Model:
            if not (isinstance(kind, type) and hasattr(kind, "fit")):
                raise TypeError(f"{source[0]} is not a class with a fit method")
            return fit_class(kind, training, **params)

        return GuardedModel(_raised(_guarded(fitted, *source)), source)

    return fit


def _raised(answer: Any) -> Any:
    if isinstance(answer, FitError):
        raise answer
    return answer
