"""What the workflow costs beside the fits."""

import resource
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from benchmarks.measure import Figure, race
from knfst.files import read_json
from knfst.planning.methods import DEFAULT_METHODS

CHECKOUT = Path(__file__).parents[1]


def _snakemake(folder: str, config: Path, *options: str) -> None:
    places = ["-s", str(CHECKOUT / "Snakefile"), "-d", folder, "--configfile", str(config)]
    command = [sys.executable, "-m", "snakemake", *places, "--cores", "2", *options]
    subprocess.run(command, check=True, capture_output=True)


def planning() -> Iterator[Figure]:
    config = {
        "datasets": [{"name": f"d{at}", "dataset": "digits", "anomalies": [0]} for at in range(20)],
        "protocols": ["one_class", "multi_class", "anomaly"],
        "methods": [{"name": f"m{at}", "method": DEFAULT_METHODS[at % 2]} for at in range(12)],
    }
    with TemporaryDirectory() as folder:
        file = Path(folder, "many.yaml")
        file.write_text(yaml.safe_dump(config))
        (seconds,) = race(lambda: _snakemake(folder, file, "--dry-run"), rounds=2)
    what = "Seconds to plan 20 datasets × 3 protocols × 12 methods"
    yield Figure(what, seconds, "`snakemake --dry-run`", at_most=15)


def classic() -> Iterator[Figure]:
    """Selection's refits count as fitting. Features, metrics and the report do not."""
    with TemporaryDirectory() as folder:
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        _snakemake(folder, CHECKOUT / "config" / "classic.yaml")
        total = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        records = Path(folder).glob("results/classic/stored/fits/**/*.json")
        useful = sum(read_json(record)["cpu_seconds"] for record in records)
    what = "Share of the classic suite's CPU time in fitting and scoring"
    yield Figure(what, useful / total, f"{useful:.0f} s / {total:.0f} s", at_least=0.7)
