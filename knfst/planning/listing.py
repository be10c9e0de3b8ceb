"""What the last job needs to write a run's index: its settings, and the list of its files."""

import json

from knfst import __version__
from knfst.planning.digest import code_digest, digest_of
from knfst.planning.plan import Plan
from knfst.planning.tasks import CollectTask, FitFiles
from knfst.results import layout
from knfst.schema import Entry


def collect_task(plan: Plan) -> CollectTask:
    config = plan.config
    return {
        "name": config.name,
        "version": __version__,
        "config": _recorded(config.resolved()),
        "given_config": _recorded(config.given),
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
        "splits": [layout.SPLIT_FACTS.format_map(job) for job in plan.splittings],
        "audits": [layout.FINDINGS.format_map(job) for job in plan.splittings],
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
        "weights": [layout.WEIGHTS.format(descriptor=name) for name in plan.models],
        "made_from": digest_of(code_digest("knfst.jobs.collect"), plan.cells),
    }


def _recorded(config: Entry) -> Entry:
    """An estimator that was given in Python is recorded as it prints."""
    return dict(json.loads(json.dumps(config, default=repr)))


def fit_files(plan: Plan) -> list[FitFiles]:
    return [
        {
            "dataset": job["dataset"],
            "features": job["features"],
            "protocol": job["protocol"],
            "method": job["method"],
            "metrics": layout.METRICS.format_map(job),
            "scores": layout.SCORES.format_map(job),
        }
        for job in plan.all_fits()
    ]
