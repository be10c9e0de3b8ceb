"""Dividing a protocol's splits among jobs. Batch i of n holds every n-th split, from the i-th."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import ceil
from pathlib import Path
from typing import Any

from knfst.files import read_json
from knfst.planning import resources
from knfst.planning.config import Config
from knfst.planning.digest import files_digest
from knfst.planning.protocols import expected_splits
from knfst.protocols.registry import PROTOCOLS
from knfst.results import layout

Job = Mapping[str, str]  # its wildcards


@dataclass(frozen=True)
class Batches:
    """`expected` comes from the config alone. The other counts need the splits, and are no less."""

    config: Config
    folder: str

    def made_from(self) -> list[object]:
        """What the counts depend on, beside the splits and the method."""
        code = files_digest(Path(__file__), Path(resources.__file__))
        return [code, self.config.settings["splits_per_job"]]

    def expected(self, job: Job) -> int:
        classes = self.config.datasets[job["dataset"]]["classes"]
        return self._by_count(expected_splits(self.config.protocols[job["protocol"]], classes))

    def of_features(self, job: Job) -> int:
        return max(self._by_count(self._splits(job)), self.expected(job))

    def of_fits(self, job: Job) -> int:
        """A multiple of `of_features`, so that a fit's splits lie in one batch of features."""
        batches = self.of_features(job)
        splits = ceil(self._splits(job) / batches)
        return batches * resources.parts(splits, self._split_needs(job).seconds)

    def features_for(self, fit: Job) -> int:
        """The batch of stored features that holds a fit's splits."""
        batch = int(fit["batch"])
        return batch if batch < self.expected(fit) else batch % self.of_features(fit)

    def needs(self, fit: Job) -> resources.Needs:
        splits = ceil(self._splits(fit) / self.of_fits(fit))
        each, plugin = self._split_needs(fit), self.config.methods[fit["method"]]["plugin"]
        overtime = 2 * plugin["time_limit"] if plugin else 0
        return resources.Needs(each.size, splits * each.seconds + overtime)

    def _by_count(self, splits: int) -> int:
        return ceil(splits / self.config.settings["splits_per_job"])

    def _stored(self, pattern: str, job: Job) -> Any:
        return read_json(Path(self.folder, pattern.format_map(job)))

    def _splits(self, job: Job) -> int:
        return int(self._stored(layout.SPLIT_FACTS, job)["n_splits"])

    def _split_needs(self, job: Job) -> resources.Needs:
        return resources.fitting_needs(
            self._stored(layout.SPLIT_FACTS, job),
            self._stored(layout.CARD, job),
            self.config.methods[job["method"]],
            max_held_out(self.config, job),
            bool(self.config.settings["false_alarm_rate"]),
            self.config.features[job["dataset"]][job["features"]],
        )


def max_held_out(config: Config, job: Job) -> int:
    one_class = PROTOCOLS[config.protocols[job["protocol"]]["kind"]].one_known_class
    return 1 if one_class else int(config.settings["max_held_out_classes"])
