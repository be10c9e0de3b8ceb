"""The jobs that a config asks for, each with just its own slice of the config and the code."""

import json
from collections.abc import Iterator, Mapping
from hashlib import sha256
from math import ceil
from pathlib import Path
from typing import Any

from knfst import __version__, layout
from knfst.data.specs import fingerprint
from knfst.features.specs import FeatureSpec
from knfst.files import read_json
from knfst.planning import resources
from knfst.planning.config import Config
from knfst.planning.digest import code_digest, digest_of, files_digest
from knfst.planning.protocols import ONE_KNOWN_CLASS, expected_splits
from knfst.planning.tasks import (
    CollectTask,
    DatasetTask,
    DescriptorTask,
    ExperimentTask,
    FitFiles,
    FitTask,
    ImportTask,
    LearningTask,
    WeightsTask,
)

Job = Mapping[str, str]  # its wildcards


class Plan:
    """`fits` are the jobs known before any data is read. The splits may call for more batches."""

    def __init__(self, config: Config) -> None:
        self.config = config
        self.folder = f"results/{config.name}"
        self.seed = int(config.settings["seed"])
        self.splittings = [
            {"dataset": dataset, "protocol": protocol}
            for dataset in config.features
            for protocol, entry in config.protocol_entries.items()
            if dataset in entry["datasets"]
        ]
        self.cells = [cell for splitting in self.splittings for cell in self._cells(splitting)]
        self.fits = [
            cell | {"batch": str(batch)}
            for cell in self.cells
            for batch in range(self._expected_batches(cell))
        ]
        self.imports = [cell for cell in self.cells if config.methods[cell["method"]]["scores"]]
        self.descriptors = {
            _descriptor_name(feature): feature
            for features in config.features.values()
            for feature in features.values()
            if feature["describe"]
        }
        self.models = [name for name, feature in self.descriptors.items() if feature["model"]]
        self._datasets: dict[str, DatasetTask] = {}

    def _cells(self, splitting: dict[str, str]) -> Iterator[dict[str, str]]:
        protocol = splitting["protocol"]
        one_class = self.config.protocols[protocol]["kind"] in ONE_KNOWN_CLASS
        if not self._expected_batches(splitting):
            return
        listed = list(self.config.features[splitting["dataset"]])
        for features in listed:
            for name, method in self.config.methods.items():
                chosen = name in self.config.protocol_entries[protocol]["methods"]
                usual = listed[:1] if method["scores"] else listed  # no feature changes those
                suited = features in self.config.method_entries[name].get("features", usual)
                if chosen and suited and not (one_class and method["needs_classes"]):
                    yield splitting | {"features": features, "method": name}

    def _expected_batches(self, job: Job) -> int:
        classes = self.config.datasets[job["dataset"]]["classes"]
        splits = expected_splits(self.config.protocols[job["protocol"]], classes)
        return ceil(splits / int(self.config.settings["splits_per_job"]))

    def _stored(self, pattern: str, job: Job) -> Any:
        return read_json(Path(self.folder, pattern.format_map(job)))

    def batches(self, job: Job) -> int:
        """How many jobs share a protocol's splits. This and the next four need the splits."""
        splits = self._stored(layout.SPLIT_FACTS, job)["n_splits"]
        by_count = ceil(splits / int(self.config.settings["splits_per_job"]))
        return max(by_count, self._expected_batches(job))

    def split_needs(self, job: Job) -> resources.Needs:
        """What a method takes on one split."""
        return resources.fitting_needs(
            self._stored(layout.SPLIT_FACTS, job),
            self._stored(layout.CARD, job),
            self.config.methods[job["method"]],
            self._max_held_out(job),
            bool(self.config.settings["false_alarm_rate"]),
        )

    def fit_batches(self, job: Job) -> int:
        """A multiple of `batches`, so that a fit's splits lie in one batch of stored features."""
        batches = self.batches(job)
        splits = self._stored(layout.SPLIT_FACTS, job)["n_splits"]
        return batches * resources.parts(ceil(splits / batches), self.split_needs(job).seconds)

    def fit_needs(self, job: Job) -> resources.Needs:
        splits = ceil(self._stored(layout.SPLIT_FACTS, job)["n_splits"] / self.fit_batches(job))
        each, plugin = self.split_needs(job), self.config.methods[job["method"]]["plugin"]
        overtime = 2 * plugin["time_limit"] if plugin else 0
        return resources.Needs(each.size, splits * each.seconds + overtime)

    def all_fits(self) -> list[dict[str, str]]:
        return [
            cell | {"batch": str(batch)}
            for cell in self.cells
            for batch in range(self.fit_batches(cell))
        ]

    def feature_batch(self, job: Job) -> int:
        """The batch of stored features that holds a fit's splits."""
        batch = int(job["batch"])
        return batch if batch < self._expected_batches(job) else batch % self.batches(job)

    def dataset(self, job: Job) -> DatasetTask:
        """The fingerprints notice a file replaced by an older one."""
        name = job["dataset"]
        if name not in self._datasets:
            spec = self.config.datasets[name]
            self._datasets[name] = {
                "spec": {**spec, "features": []},  # a new feature needs no new reading
                "made_from": digest_of(
                    code_digest("knfst.jobs.dataset", spec["reader"]),
                    [fingerprint(Path(path)) for path in spec["paths"]],
                ),
            }
        return self._datasets[name]

    def splits_made_from(self, job: Job) -> str:
        protocol = self.config.protocols[job["protocol"]]
        return digest_of(code_digest("knfst.jobs.splits"), self.dataset(job), protocol, self.seed)

    def feature(self, job: Job) -> FeatureSpec:
        return self.config.features[job["dataset"]][job["features"]]

    def descriptor_name(self, job: Job) -> str | None:
        feature = self.feature(job)
        return _descriptor_name(feature) if feature["describe"] else None

    def weights(self, job: Job) -> WeightsTask:
        feature = self.descriptors[job["descriptor"]]
        model = str(feature["model"])
        return {
            "model": model,
            "revision": feature["revision"],
            "made_from": digest_of(Path(model).is_dir() and fingerprint(Path(model))),
        }

    def descriptor(self, job: Job) -> DescriptorTask:
        feature = self.descriptors[job["descriptor"]]
        describe = feature["describe"]
        assert describe
        return {
            "function": describe["function"],
            "options": describe["options"],
            "made_from": digest_of(
                code_digest("knfst.jobs.descriptors", describe["function"]),
                self.dataset(job),
                feature["model"] and self.weights(job),
            ),
        }

    def learning(self, job: Job) -> LearningTask:
        learn, descriptor = self.feature(job)["learn"], self.descriptor_name(job)
        return {
            "learn": learn,
            "seed": self.seed,
            "made_from": digest_of(
                code_digest("knfst.jobs.features", learn["function"]),
                self.splits_made_from(job),
                descriptor and self.descriptor({**job, "descriptor": descriptor}),
                self.config.settings["splits_per_job"],
            ),
        }

    def importing(self, job: Job) -> ImportTask:
        scores = self.config.methods[job["method"]]["scores"]
        assert scores
        return {
            "scores": scores,
            "dataset": job["dataset"],
            "protocol": job["protocol"],
            "made_from": digest_of(
                code_digest("knfst.jobs.import_scores"), self.splits_made_from(job)
            ),
        }

    def fitting(self, job: Job) -> FitTask:
        method, learning = self.config.methods[job["method"]], self.learning(job)
        plugin = method["plugin"]
        code = code_digest(
            "knfst.jobs.fit",
            method["function"],
            method["shortcut"],
            plugin["path"].rpartition(".")[0] if plugin else None,
            folder=plugin["folder"] if plugin else None,
        )
        return {
            **learning,
            "method": method,
            "max_held_out": self._max_held_out(job),
            "false_alarm_rate": self.config.settings["false_alarm_rate"],
            # The estimates decide which splits each batch holds.
            "made_from": digest_of(code, learning, files_digest(Path(resources.__file__))),
        }

    def _max_held_out(self, job: Job) -> int:
        one_class = self.config.protocols[job["protocol"]]["kind"] in ONE_KNOWN_CLASS
        return 1 if one_class else int(self.config.settings["max_held_out_classes"])

    def experiment(self, job: Job) -> ExperimentTask:
        spec = self.config.experiments[job["experiment"]]
        return {
            "name": spec["name"],
            "function": spec["function"],
            "options": spec["options"],
            "seed": self.seed,
            "made_from": digest_of(
                code_digest("knfst.jobs.experiment", spec["function"]),
                spec["dataset"] and self.dataset({"dataset": spec["dataset"]}),
            ),
        }

    def collection(self) -> CollectTask:
        config = self.config
        return {
            "name": config.name,
            "version": __version__,
            "config": config.resolved(),
            "given_config": config.given,
            "config_files": config.files,
            "titles": config.titles,
            "reference": config.reference,
            "false_alarm_rate": config.settings["false_alarm_rate"],
            "silence": config.settings["silence"],
            "datasets": {
                name: {
                    "card": layout.CARD.format(dataset=name),
                    "thumbnails": layout.THUMBNAILS.format(dataset=name),
                }
                for name in config.datasets
            },
            "splits": [layout.SPLIT_FACTS.format_map(job) for job in self.splittings],
            "experiments": [
                {
                    "name": name,
                    "experiment": spec["experiment"],
                    "dataset": spec["dataset"],
                    "options": spec["options"],
                    "file": layout.EXPERIMENT.format(experiment=name),
                }
                for name, spec in config.experiments.items()
            ],
            "weights": [layout.WEIGHTS.format(descriptor=name) for name in self.models],
            "made_from": digest_of(code_digest("knfst.jobs.collect"), self.cells),
        }

    def fit_files(self) -> list[FitFiles]:
        return [
            {
                "dataset": job["dataset"],
                "features": job["features"],
                "protocol": job["protocol"],
                "method": job["method"],
                "metrics": layout.METRICS.format_map(job),
                "scores": layout.SCORES.format_map(job),
            }
            for job in self.all_fits()
        ]


def _descriptor_name(feature: FeatureSpec) -> str:
    """Features that describe images alike, such as two codebook sizes, share one file."""
    settings = json.dumps([feature["describe"], feature["model"], feature["revision"]])
    return sha256(settings.encode()).hexdigest()[:12]
