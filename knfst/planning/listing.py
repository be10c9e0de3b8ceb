"""What the last job needs to write a run's index."""

import json

from knfst import __version__
from knfst.planning.digest import code_digest, digest_of
from knfst.planning.plan import Plan
from knfst.planning.tasks import CollectTask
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
        "datasets": list(config.datasets),
        "splittings": plan.splittings,
        "experiments": list(config.experiments.values()),
        "models": plan.models,
        "made_from": digest_of(code_digest("knfst.jobs.collect"), plan.cells),
    }


def _recorded(config: Entry) -> Entry:
    """An estimator that was given in Python is recorded as it prints."""
    return dict(json.loads(json.dumps(config, default=repr)))
