"""A probed detector as a model, which scores rows in the way that the probe found to be sound."""

import warnings
from dataclasses import dataclass
from math import inf
from time import perf_counter
from typing import Any

from knfst.methods.core.model import Model, Scored
from knfst.methods.core.queries import Queries
from knfst.methods.core.training import Training
from knfst.methods.errors import FitError
from knfst.methods.linalg.sparse import Features, stacked
from knfst.methods.spec import PluginSpec
from knfst.plugins.adapter import Adapter, fit_class, load_class
from knfst.plugins.probe import Behaviour, joined, probe, probe_rows

# The share of its time after which scoring row by row is given up, if it cannot finish.
_TRIAL_SHARE = 0.05


@dataclass(frozen=True, eq=False)
class PluginModel(Model):
    adapter: Adapter
    behaviour: Behaviour
    padding: Features  # training rows, for a detector that cannot score a small batch
    seconds: float = inf  # for scoring row by row

    def score(self, queries: Queries) -> Scored:
        rows, n = queries.values, len(queries)
        if self.behaviour.batching == "singly":
            return self._singly(rows)
        if self.behaviour.batching == "together" or n >= self.padding.shape[0]:
            return self.adapter.score(rows)
        scored = self.adapter.score(stacked(rows, self.padding))
        return Scored(scored.novelty[:n], None if scored.nearest is None else scored.nearest[:n])

    def _singly(self, rows: Features) -> Scored:
        n, start, parts = rows.shape[0], perf_counter(), []
        for at in range(n):
            parts.append(self.adapter.score(rows[at : at + 1]))
            spent = perf_counter() - start
            if (
                spent > _TRIAL_SHARE * self.seconds
                and (needed := spent * n / (at + 1)) > self.seconds
            ):
                raise TimeoutError(
                    f"its rows must be scored one at a time, and {n:,} would take about "
                    f"{needed:.0f} s, which is past the time limit; raise `time_limit`, or lower "
                    "`max_test`"
                )
        return joined(parts)


def fit_in_process(plugin: PluginSpec, training: Training, /, **params: Any) -> PluginModel:
    """With no time limit. A detector that the benchmark would not rank is refused."""
    # A model file names what is called here, and it may come from someone else.
    if not (isinstance(kind := load_class(plugin), type) and hasattr(kind, "fit")):
        raise FitError(f"{plugin['path']} is not a class with a method `fit`.")
    adapter = fit_class(plugin, training, params)
    known, far = probe_rows(training.values, training.seed)
    behaviour = probe(adapter, known, far)
    for finding in behaviour.findings:
        if finding.get("unranked"):
            adapter.score(known)  # if it cannot score at all, its own error says more
            raise FitError(finding["message"])
        warnings.warn(finding["message"], stacklevel=2)
    if not behaviour.is_repeatable:
        adapter = fit_class(plugin, training, params)
    return PluginModel(adapter, behaviour, known)
