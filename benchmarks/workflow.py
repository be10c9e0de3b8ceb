"""What the workflow costs beside the fits."""

import resource
import subprocess
import sys
from collections.abc import Iterator
from compileall import compile_dir
from contextlib import chdir
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import NamedTuple

import yaml

from benchmarks.measure import Figure, race, ratio
from knfst.files import read_json
from knfst.methods.registry import DEFAULT_METHODS
from knfst.planning.config import load_config
from knfst.planning.plan import Plan
from knfst.results.layout import METRICS

CHECKOUT = Path(__file__).parents[1]


class Run(NamedTuple):
    cpu: float  # seconds, of all its processes
    seconds: float
    lines: int


def _snakemake(folder: str, config: Path, *options: str) -> Run:
    """Start in `folder`: Snakemake would prefer a profile in the current one to the checkout's."""
    places = ["-s", str(CHECKOUT / "Snakefile"), "--configfile", str(config)]
    command = [sys.executable, "-m", "snakemake", *places, "--cores", "2", *options]
    before, start = _cpu_seconds(), perf_counter()
    done = subprocess.run(command, cwd=folder, check=True, capture_output=True)
    lines = (done.stdout + done.stderr).count(b"\n")
    return Run(_cpu_seconds() - before, perf_counter() - start, lines)


def _cpu_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def default_run() -> Iterator[Figure]:
    compile_dir(CHECKOUT / "knfst", quiet=1)
    with TemporaryDirectory() as folder:
        run = _snakemake(folder, CHECKOUT / "config/config.yaml")
    yield Figure("Seconds for the default run", run.seconds, f"{run.cpu:.0f} s of CPU", at_most=180)
    yield Figure("Lines on its console", run.lines, "", at_most=80)


def one_call() -> Iterator[Figure]:
    program = (
        "import knfst, sklearn.datasets as data\n"
        "knfst.compare(data.load_wine(as_frame=True).frame, label='target')"
    )
    call = partial(subprocess.run, [sys.executable, "-c", program], check=True, capture_output=True)
    (seconds,) = race(call, rounds=2)
    yield Figure("Seconds for `knfst.compare` on wine", seconds, "with the imports", at_most=15)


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
        total = _snakemake(folder, CHECKOUT / "config" / "classic.yaml").cpu
        records = Path(folder).glob("results/classic/stored/fits/**/*.json")
        useful = sum(read_json(record)["cpu_seconds"] for record in records)
    what = "Share of the classic suite's CPU time in fitting and scoring"
    yield Figure(what, useful / total, f"{useful:.0f} s / {total:.0f} s", at_least=0.7)


def estimates() -> Iterator[Figure]:
    """The seconds that a cluster is asked for, beside its fixed minutes, on one split of MNIST."""
    methods = ["knfst", "kpca", "gp_variance", "ocsvm", "knn", "iforest", "mahalanobis"]
    config = {
        "datasets": [{"name": "mnist", "features": ["raw"]}],
        "protocols": [{"name": "multi_class", "repeats": 1, "max_train": 3000}],
        "methods": methods,
    }
    with TemporaryDirectory() as folder, chdir(folder):
        file = Path(folder, "sized.yaml")
        file.write_text(yaml.safe_dump(config))
        _snakemake(folder, file, "results/sized/index.json")
        plan = Plan(load_config(file))
        for job in plan.all_fits():
            taken = read_json(Path(plan.folder, METRICS.format_map(job)))["cpu_seconds"]
            what = f"Requested over measured time, {job['method']} on 3,000 rows"
            yield ratio(what, plan.batches.needs(job).seconds, taken, at_least=1)
