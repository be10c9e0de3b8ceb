"""The jobs that a config asks for, each with just its own slice of the config and the code."""

import json
from collections.abc import Iterator
from hashlib import sha256
from math import ceil
from pathlib import Path
from typing import Any

from knfst import layout
from knfst.data.specs import fingerprint
from knfst.planning.config import Config
from knfst.planning.digest import code_digest
from knfst.planning.protocols import ONE_KNOWN_CLASS, expected_splits


class Plan:
    """Jobs are mappings of wildcards; the methods that take `job` also accept Snakemake's."""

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
        self.fits = [fit for splitting in self.splittings for fit in self._fits(splitting)]
        self.descriptors = {
            _descriptor_name(feature): feature
            for features in config.features.values()
            for feature in features.values()
            if feature["describe"]
        }
        self.models = [name for name, feature in self.descriptors.items() if feature["model"]]

    def _fits(self, splitting: dict[str, str]) -> Iterator[dict[str, str]]:
        protocol = splitting["protocol"]
        one_class = self.config.protocols[protocol]["kind"] in ONE_KNOWN_CLASS
        for features in self.config.features[splitting["dataset"]]:
            for name, method in self.config.methods.items():
                chosen = name in self.config.protocol_entries[protocol]["methods"]
                suited = features in self.config.method_entries[name].get("features", [features])
                if chosen and suited and not (one_class and method["needs_classes"]):
                    for batch in range(self.batches(splitting)):
                        yield splitting | {
                            "features": features,
                            "method": name,
                            "batch": str(batch),
                        }

    def batches(self, job: Any) -> int:
        classes = self.config.datasets[job["dataset"]]["classes"]
        splits = expected_splits(self.config.protocols[job["protocol"]], classes)
        return ceil(splits / int(self.config.settings["splits_per_job"]))

    def dataset(self, job: Any) -> dict[str, Any]:
        """What reading depends on. The fingerprint notices a file replaced by an older one."""
        spec = self.config.datasets[job["dataset"]]
        return {
            "spec": {key: value for key, value in spec.items() if key != "features"},
            "fingerprint": spec["path"] and fingerprint(Path(spec["path"])),
            "code": code_digest("knfst.jobs.dataset", spec["reader"]),
        }

    def feature(self, job: Any) -> dict[str, Any]:
        return self.config.features[job["dataset"]][job["features"]]

    def descriptor_name(self, job: Any) -> str | None:
        feature = self.feature(job)
        return _descriptor_name(feature) if feature["describe"] else None

    def weights(self, job: Any) -> dict[str, Any]:
        feature = self.descriptors[job["descriptor"]]
        local = Path(feature["model"])
        return {
            "model": feature["model"],
            "revision": feature.get("revision"),
            "fingerprint": local.is_dir() and fingerprint(local),
        }

    def descriptor(self, job: Any) -> dict[str, Any]:
        describe = self.descriptors[job["descriptor"]]["describe"]
        return {**describe, "code": code_digest("knfst.jobs.descriptors", describe["function"])}

    def learning(self, job: Any) -> dict[str, Any]:
        learn = self.feature(job)["learn"]
        return {
            "learn": learn,
            "batch": [int(job["batch"]), self.batches(job)],
            "seed": self.seed,
            "code": code_digest("knfst.jobs.features", learn["function"]),
        }

    def fitting(self, job: Any) -> dict[str, Any]:
        method = self.config.methods[job["method"]]
        plugin = method["plugin"] or {"path": "", "folder": None}
        one_class = self.config.protocols[job["protocol"]]["kind"] in ONE_KNOWN_CLASS
        return self.learning(job) | {
            "method": method,
            "max_held_out": 1 if one_class else int(self.config.settings["max_held_out_classes"]),
            "false_alarm_rate": self.config.settings["false_alarm_rate"],
            "method_code": code_digest(
                "knfst.jobs.fit",
                method["function"],
                plugin["path"].rpartition(".")[0],
                folder=plugin["folder"],
            ),
        }

    def experiment(self, job: Any) -> dict[str, Any]:
        spec = self.config.experiments[job["experiment"]]
        return spec | {
            "seed": self.seed,
            "code": code_digest("knfst.jobs.experiment", spec["function"]),
        }

    def listing(self) -> dict[str, Any]:
        """The files of the run, relative to its folder, with what each one holds."""
        return {
            "titles": self.config.titles,
            "reference": self.config.reference,
            "datasets": {
                name: {
                    "card": layout.CARD.format(dataset=name),
                    "thumbnails": layout.THUMBNAILS.format(dataset=name),
                }
                for name in self.config.datasets
            },
            "splits": [layout.SPLIT_FACTS.format(**job) for job in self.splittings],
            "fits": [
                job
                | {"metrics": layout.METRICS.format(**job), "scores": layout.SCORES.format(**job)}
                for job in self.fits
            ],
            "experiments": [
                {key: spec[key] for key in ("name", "experiment", "dataset", "options")}
                | {"file": layout.EXPERIMENT.format(experiment=name)}
                for name, spec in self.config.experiments.items()
            ],
            "weights": [layout.WEIGHTS.format(descriptor=name) for name in self.models],
        }


def _descriptor_name(feature: dict[str, Any]) -> str:
    """Features that describe images alike, such as two codebook sizes, share one file."""
    settings = json.dumps([feature["describe"], feature["model"], feature.get("revision")])
    module = feature["describe"]["function"].partition(":")[0].rpartition(".")[2]
    return f"{module}-{sha256(settings.encode()).hexdigest()[:8]}"
