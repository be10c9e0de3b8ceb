"""What planning hands to each kind of job. All of it is plain JSON.

`made_from` is a digest of what else the job's outputs depend on: its code, its files, and the tasks
of the jobs before it.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, TypedDict

if TYPE_CHECKING:
    from knfst.data.specs import DatasetSpec
    from knfst.experiments.specs import ExperimentSpec
    from knfst.features.specs import FeatureSpec
    from knfst.methods.spec import MethodSpec, ScoresSpec
    from knfst.references import Options
    from knfst.schema import Entry


Batch = tuple[int, int]  # a job's number and the count, which are known once the splits are drawn


class DatasetTask(TypedDict):
    spec: DatasetSpec
    made_from: str


class WeightsTask(TypedDict):
    model: str
    revision: str | None
    made_from: str


class DescriptorTask(TypedDict):
    function: str
    options: Options
    made_from: str


class LearningTask(TypedDict):
    feature: FeatureSpec
    seed: int
    made_from: str


class FitTask(LearningTask):
    method: MethodSpec
    max_held_out: int
    false_alarm_rate: float | None


class ImportTask(TypedDict):
    scores: ScoresSpec
    dataset: str
    protocol: str
    made_from: str


class ExperimentTask(TypedDict):
    name: str
    function: str
    options: Options
    seed: int
    made_from: str


class CollectTask(TypedDict):
    """The run's settings, and the jobs whose files belong to it."""

    name: str
    version: str
    config: Entry  # with every default filled in
    given_config: Entry
    config_files: list[str]
    titles: dict[str, str]
    reference: str | None
    false_alarm_rate: float | None
    silence: list[str]
    datasets: list[str]
    splittings: list[dict[str, str]]
    experiments: list[ExperimentSpec]
    models: list[str]  # the descriptors that have a pretrained one
    made_from: str
