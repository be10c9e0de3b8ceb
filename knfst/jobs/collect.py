"""The index and provenance of a results folder: the list of what belongs to this run."""

from collections.abc import Iterable
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

from knfst.files import read_json, write_json
from knfst.findings import Finding, split_findings, unsilenced
from knfst.planning.tasks import CollectTask, FitFiles
from knfst.plugins.findings import Observation, message_of
from knfst.results.layout import CELL, FORMAT_VERSION, INDEX, PROVENANCE

PACKAGES = (
    *("matplotlib", "numpy", "pandas", "pillow", "pyod", "scikit-image", "scikit-learn"),
    *("scipy", "snakemake", "torch", "transformers"),
)


def collect(index_file: str, task: CollectTask, files: list[FitFiles]) -> None:
    folder = Path(index_file).parent
    splits = [read_json(folder / file) for file in task["splits"]]
    notices = [notice for facts in splits for notice in facts.pop("notices")]
    findings = split_findings([read_json(folder / file) for file in task["audits"]])
    fits: dict[tuple[object, ...], dict[str, Any]] = {}
    machines = []
    for job in files:
        record = read_json(folder / job["metrics"])
        machines.append(record["machine"])
        findings += [_placed(finding, job) for finding in record.get("findings", [])]
        if faults := record.get("mask_faults"):
            findings.append(
                Finding(id=f"{job['dataset']}/masks", dataset=job["dataset"], message=faults)
            )
        notices += [
            f"Method {job['method']!r} is skipped on dataset {job['dataset']!r}: {reason}."
            for reason in record["skipped"]
        ]
        if record["rows"]:
            cell = {key: value for key, value in job.items() if key in CELL}
            fit = fits.setdefault(tuple(cell.values()), cell | {"metrics": [], "scores": []})
            fit["metrics"].append(job["metrics"])
            fit["scores"].append(job["scores"])
    datasets = {}
    for name, own in task["datasets"].items():
        card = read_json(folder / own["card"])
        pictured = card.pop("pictured")
        datasets[name] = card | {"thumbnails": own["thumbnails"] if pictured else None}
    weights = [read_json(folder / file) for file in task["weights"]]
    installed = {package.name.lower(): package.version for package in distributions()}

    write_json(
        folder / PROVENANCE,
        {
            "format_version": FORMAT_VERSION,
            "config": task["config"],
            "given_config": task["given_config"],
            "config_files": task["config_files"],
            "packages": {"knfst": task["version"]}
            | {name: installed[name] for name in PACKAGES if name in installed},
            "checksums": {name: card["checksums"] for name, card in datasets.items()},
            "models": {model["model"]: model["revision"] for model in weights},
            "machines": _distinct(machines),
        },
    )
    write_json(
        folder / INDEX,
        {
            "format_version": FORMAT_VERSION,
            "name": task["name"],
            "methods": list(task["titles"]),
            "reference": task["reference"],
            "titles": task["titles"],
            "false_alarm_rate": task["false_alarm_rate"],
            "datasets": datasets,
            "splits": splits,
            "fits": list(fits.values()),
            "experiments": task["experiments"],
            "published": [{"note": ""} | figure for figure in task["config"]["published"]],
            "notices": _distinct(notices),
            "findings": unsilenced(_distinct(findings), task["silence"]),
        },
    )


def _placed(seen: Observation, job: FitFiles) -> Finding:
    """A fit knows only what it saw, and not the names in the config."""
    finding: Finding = {
        "id": f"{job['dataset']}/{seen['id']}/{job['method']}",
        "message": message_of(seen),
        "dataset": job["dataset"],
        "protocol": job["protocol"],
        "method": job["method"],
    }
    return {**finding, "unranked": True} if seen.get("unranked") else finding


def _distinct(items: Iterable[Any]) -> list[Any]:
    return list({repr(item): item for item in items}.values())
