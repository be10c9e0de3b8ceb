"""Isolation forest (Liu, Ting and Zhou 2008)."""

from dataclasses import dataclass

from sklearn.ensemble import IsolationForest

from knfst.methods.core.model import Model, Scored
from knfst.methods.core.queries import Queries
from knfst.methods.core.training import Training


@dataclass(frozen=True, eq=False)
class Forest(Model):
    forest: IsolationForest

    def score(self, queries: Queries) -> Scored:
        return queries.work.shared(
            (queries, self), lambda: Scored(-self.forest.score_samples(queries.values))
        )


def fit(training: Training, max_samples: int, n_estimators: int) -> Forest:
    """Grid points whose `max_samples` all exceed the rows share one forest."""
    size = {"n_estimators": n_estimators, "max_samples": min(max_samples, len(training))}
    forest = IsolationForest(**size, random_state=training.seed)
    return training.shared(tuple(size.values()), lambda: Forest(forest.fit(training.values)))
