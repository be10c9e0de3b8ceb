import os
import sys
from contextlib import contextmanager
from pathlib import Path

# A checkout runs its own code, installed or not.
CHECKOUT = Path(str(workflow.current_basedir)).resolve().parents[1]
if (CHECKOUT / "knfst").is_dir():
    sys.path.insert(0, str(CHECKOUT))
    search_path = filter(None, [str(CHECKOUT), os.getenv("PYTHONPATH")])
    os.environ.update(PYTHONPATH=os.pathsep.join(search_path))

from knfst import layout
from knfst.errors import InputError
from knfst.planning import resources as needs
from knfst.planning.config import read_config
from knfst.planning.digest import code_digest, templates_digest
from knfst.planning.methods import matrices_held
from knfst.planning.plan import Plan


@contextmanager
def user_errors():
    try:
        yield
    except InputError as error:
        sys.exit(f"Error: {error}")


with user_errors():
    PLAN = Plan(read_config(config, workflow.configfiles))
    layout.refuse_newer_format(Path(PLAN.folder))

CONFIG = PLAN.config
OUT = PLAN.folder
WORK = f"{OUT}/work"
LOGS = f"{OUT}/logs"
FIGURE_FORMAT = CONFIG.settings["figures"].get("formats", ["png"])[0]
ENVIRONMENT = "../../environment.yml"


wildcard_constraints:
    dataset=r"[^/]+",
    features=r"[^/]+",
    protocol=r"[^/]+",
    method=r"[^/]+",
    descriptor=r"[^/]+",
    experiment=r"[^/]+",
    batch=r"\d+",


def checked_environment(wildcards):
    with user_errors():
        CONFIG.require_resources()
    return []


def reserve(estimate=lambda wildcards, input: needs.Needs()):
    """A rule's `mem_mb` and `runtime`, from an estimate made once its inputs exist."""
    return {
        "mem_mb": lambda wildcards, input, attempt: estimate(wildcards, input).mem_mb(attempt),
        "runtime": lambda wildcards, input, attempt: estimate(wildcards, input).runtime(attempt),
    }


def for_each(pattern, jobs):
    return [str(pattern).format(**job) for job in jobs]


def downloads_of(wildcards):
    spec = CONFIG.datasets[wildcards.dataset]
    return rules.download.output.listing if spec["files"] and not spec["path"] else []


def weights_of(wildcards):
    return rules.weights.output if PLAN.descriptors[wildcards.descriptor]["model"] else []


def descriptors_of(wildcards):
    name = PLAN.descriptor_name(wildcards)
    job = {"dataset": wildcards.dataset, "descriptor": name}
    return for_each(rules.describe.output.values_file, [job] if name else [])


def fit_features(wildcards):
    if PLAN.feature(wildcards)["stored"]:
        return {"stored": rules.learn_features.output.matrices}
    return {"descriptors": descriptors_of(wildcards)}


def experiment_dataset(wildcards):
    name = CONFIG.experiments[wildcards.experiment]["dataset"]
    return for_each(rules.dataset.output.rows, [{"dataset": name}] if name else [])


def fit_needs(wildcards, input):
    matrices = matrices_held(CONFIG.method_entries[wildcards.method])
    return needs.fitting_needs(
        input.facts, input.card, input.dataset, PLAN.fitting(wildcards), matrices
    )


def report_needs(wildcards, input):
    return needs.Needs(size=2**30 + 2**20 * len(PLAN.fits), seconds=len(PLAN.fits))


def drop_stock_rate_limit():
    """Under a limit, Snakemake 9.27's scheduler wakes once a second for every job that has ended.

    No option turns off its stock limit of 100 jobs a second, which these jobs never reach.
    """
    limit = workflow.scheduling_settings.max_jobs_per_timespan
    if limit and (limit.max_jobs, limit.timespan) == (100, 1):
        workflow.scheduler.job_rate_limiter = None


def print_summary():
    summary = Path(OUT, "tables", "summary.txt")
    if summary.exists():
        print(f"\n{summary.read_text(encoding='utf-8')}")
        print(f"Report:  {OUT}/report.html\nTables:  {OUT}/tables/\nFigures: {OUT}/figures/")
