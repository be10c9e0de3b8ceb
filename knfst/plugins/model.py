"""A probed detector as a model, which scores rows in the way that the probe found to be sound."""

from dataclasses import dataclass
from math import inf
from time import perf_counter

from knfst.methods.core.model import Model, Scored
from knfst.methods.core.queries import Queries
from knfst.methods.linalg.sparse import Features, stacked
from knfst.plugins.adapter import Adapter
from knfst.plugins.probe import Behaviour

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
        return self.adapter.score(stacked(rows, self.padding)).take(slice(n))

    def _singly(self, rows: Features) -> Scored:
        n, start, parts = rows.shape[0], perf_counter(), []
        for at in range(n):
            parts.append(self.adapter.score(rows[at : at + 1]))
            spent = perf_counter() - start
            needed = spent * n / (at + 1)
            if spent > _TRIAL_SHARE * self.seconds and needed > self.seconds:
                raise TimeoutError(
                    f"its rows must be scored one at a time, and {n:,} would take about "
                    f"{needed:.0f} s, which is past the time limit; raise `time_limit`, or lower "
                    "`max_test`"
                )
        return Scored.joined(parts)
