"""The index and provenance of a results folder: the list of what belongs to this run."""

from collections.abc import Iterable
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

from knfst import __version__
from knfst.files import read_json, write_json
from knfst.findings import Finding
from knfst.layout import CELL, FORMAT_VERSION

PACKAGES = (
    *("matplotlib", "numpy", "pandas", "pillow", "pyod", "scikit-image", "scikit-learn"),
    *("scipy", "snakemake", "torch", "transformers"),
)


def collect(folder: Path, listing: dict[str, Any], config: dict[str, Any]) -> None:
    """`listing` names the run's files, relative to `folder`."""
    splits = [read_json(folder / file) for file in listing["splits"]]
    notices = [notice for facts in splits for notice in facts.pop("notices")]
    findings: list[Finding] = [each for facts in splits for each in facts.pop("findings", [])]
    fits: dict[tuple[str, ...], dict[str, Any]] = {}
    machines = []
    for job in listing["fits"]:
        record = read_json(folder / job["metrics"])
        machines.append(record["machine"])
        findings += [_placed(finding, job) for finding in record.get("findings", [])]
        notices += [
            f"Method {job['method']!r} is skipped on dataset {job['dataset']!r}: {reason}."
            for reason in record["skipped"]
        ]
        if record["rows"]:
            cell = {key: job[key] for key in CELL}
            fit = fits.setdefault(tuple(cell.values()), cell | {"metrics": [], "scores": []})
            for key in ("metrics", "scores"):
                fit[key].append(job[key])
    datasets = {}
    for name, files in listing["datasets"].items():
        card = read_json(folder / files["card"])
        pictured = card.pop("pictured")
        datasets[name] = card | {"thumbnails": files["thumbnails"] if pictured else None}
    weights = [read_json(folder / file) for file in listing["weights"]]
    installed = {package.name.lower(): package.version for package in distributions()}

    write_json(
        folder / "provenance.json",
        {
            "format_version": FORMAT_VERSION,
            "config": config,
            "packages": {"knfst": __version__}
            | {name: installed[name] for name in PACKAGES if name in installed},
            "checksums": {name: card["checksums"] for name, card in datasets.items()},
            "models": {model["model"]: model["revision"] for model in weights},
            "machines": _distinct(machines),
        },
    )
    write_json(
        folder / "index.json",
        {
            "format_version": FORMAT_VERSION,
            "name": config["name"],
            "methods": [method["name"] for method in config["methods"]],
            "reference": listing["reference"],
            "titles": listing["titles"],
            "false_alarm_rate": config["false_alarm_rate"],
            "datasets": datasets,
            "splits": splits,
            "fits": list(fits.values()),
            "experiments": listing["experiments"],
            "published": [{"note": ""} | figure for figure in config["published"]],
            "notices": _distinct(notices),
            "findings": [
                finding
                for finding in _distinct(findings)
                if finding.get("unranked") or finding["id"] not in config["silence"]
            ],
        },
    )


def _placed(finding: Finding, job: dict[str, str]) -> Finding:
    """A fit knows only the kind of what it found, and not the names in the config."""
    return {
        **finding,
        "id": f"{job['dataset']}/{finding['id']}/{job['method']}",
        "dataset": job["dataset"],
        "protocol": job["protocol"],
        "method": job["method"],
    }


def _distinct(items: Iterable[Any]) -> list[Any]:
    return list({repr(item): item for item in items}.values())
